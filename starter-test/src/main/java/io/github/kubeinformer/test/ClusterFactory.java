package io.github.kubeinformer.test;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.internal.binding.Mappers;
import io.github.kubeinformer.internal.embedded.EmbeddedServer;
import io.github.kubeinformer.internal.manifest.Manifest;
import io.github.kubeinformer.internal.realserver.RealServer;
import io.github.kubeinformer.internal.requests.ApplicationRequests;
import io.github.kubeinformer.internal.requests.RoleCheck;
import io.github.kubeinformer.internal.requests.Roles;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.testcluster.Catalog;
import io.github.kubeinformer.internal.testcluster.TestCluster;
import io.github.kubeinformer.internal.testcluster.TestServer;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.io.support.ResourcePatternResolver;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes each cluster of a test, on the server and with the CRDs that its settings ask for. */
final class ClusterFactory {
  /** Not under {@code informers}, where the application refuses keys that it does not know. */
  static final String SETTINGS = "informer-test";

  private final Binder settings;
  private final ResourcePatternResolver files;
  private final InstantSource time;
  private final List<ObjectNode> crds;
  private final ApplicationRequests requests;
  private final KubernetesSerialization serialization;

  ClusterFactory(ApplicationContext context, InstantSource time) throws IOException {
    this.time = time;
    settings = Binder.get(context.getEnvironment());
    serialization =
        Mappers.forClient(context.getBeanProvider(KubernetesSerialization.class).getIfAvailable());
    // A web application's context would look among its pages.
    files = new PathMatchingResourcePatternResolver(context.getClassLoader());

    Predicate<JsonNode> isCrd =
        object -> object.path("kind").asString().equals(Catalog.CRDS.kind());
    crds = read("crds", "CRD", isCrd).stream().filter(isCrd).toList();
    // A pattern may name a file that has only the bindings.
    List<ObjectNode> rbac =
        read(
            "roles",
            "Role or ClusterRole",
            object -> object.path("apiVersion").asString("").startsWith("rbac."));
    requests = new ApplicationRequests(new RoleCheck(rbac.isEmpty() ? null : new Roles(rbac)));
  }

  ApplicationRequests requests() {
    return requests;
  }

  KubernetesSerialization serialization() {
    return serialization;
  }

  TestCluster create(String name) {
    String namespace =
        text("informers.clusters." + name + ".namespace")
            // A name with a dot is written in brackets.
            .or(() -> text("informers.clusters[" + name + "].namespace"))
            .or(() -> text("informers.client.namespace"))
            .orElse("default");
    TestServer server =
        settings.bind(SETTINGS + ".real-server", Boolean.class).orElse(false)
            ? new RealServer(
                namespace, text("informers.leader-election.namespace").orElse(namespace))
            : new EmbeddedServer(namespace, time);
    TestCluster cluster =
        new TestCluster(server, namespace, serialization, plain -> requests.observe(name, plain));
    try {
      cluster.clear(List.of());
      crds.forEach(cluster::install);
      return cluster;
    } catch (RuntimeException failure) {
      cluster.close();
      throw failure;
    }
  }

  private Optional<String> text(String key) {
    String text =
        settings
            .bind(ConfigurationPropertyName.adapt(key, '.'), Bindable.of(String.class))
            .orElse("");
    return text.isBlank() ? Optional.empty() : Optional.of(text.strip());
  }

  /** Returns all objects in the files that a setting names. Each pattern must find a wanted one. */
  private List<ObjectNode> read(String setting, String what, Predicate<JsonNode> wanted)
      throws IOException {
    List<ObjectNode> all = new ArrayList<>();
    for (String pattern :
        settings.bind(SETTINGS + "." + setting, String[].class).orElse(new String[0])) {
      List<ObjectNode> found =
          objectsAt(pattern, what, wanted).stream().map(Manifest.Item::json).toList();
      all.addAll(found);
    }
    return all;
  }

  /** Returns all objects in the files. Each pattern must find some. */
  List<Manifest.Item> manifests(List<String> patterns) throws IOException {
    List<Manifest.Item> all = new ArrayList<>();
    for (String pattern : patterns) {
      all.addAll(objectsAt(pattern, "manifest", any -> true));
    }
    return all;
  }

  private List<Manifest.Item> objectsAt(String pattern, String what, Predicate<JsonNode> wanted)
      throws IOException {
    List<Manifest.Item> found =
        matches(pattern.strip()).flatMap(file -> Manifest.read(file).stream()).toList();
    if (found.stream().map(Manifest.Item::json).noneMatch(wanted)) {
      throw new ConfigurationException(
          "There is no " + what + " at " + Text.quoted(pattern) + ".",
          "Name a manifest on the class path, or put 'file:' before the path of one.");
    }
    return found;
  }

  private Stream<Resource> matches(String pattern) throws IOException {
    try {
      return Stream.of(files.getResources(pattern)).filter(Resource::isReadable);
    } catch (FileNotFoundException noSuchFolder) {
      return Stream.empty();
    }
  }
}
