package io.github.kubeinformer.internal.testcluster;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.binding.Mappers;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.support.Text;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.springframework.util.Assert;
import tools.jackson.databind.node.ObjectNode;

/**
 * One cluster of a test, with all that is the same on either server. Clients may be made on any
 * thread; the rest is confined to the test's.
 */
public final class TestCluster implements AutoCloseable {
  private static final ResourceType LEASES = ResourceType.of(Lease.class);

  private final TestServer server;
  private final String namespace;
  private final KubernetesClient client;
  private final Calls calls;
  private final UnaryOperator<KubernetesClient> observed;
  private final List<KubernetesClient> clients = new CopyOnWriteArrayList<>();
  private final Collector collector;

  /** The CRDs that each test begins with, by name. */
  private final Map<ResourceKey, Installed> installed = new LinkedHashMap<>();

  private record Installed(ObjectNode manifest, Entry written) {
    boolean isUnchangedIn(Entry live) {
      return live.uid().equals(written.uid())
          && live.metadata("generation").equals(written.metadata("generation"))
          && !live.isDeleting();
    }
  }

  /** Objects with no namespace go into the one that is given. */
  public TestCluster(TestServer server, String namespace) {
    this(server, namespace, Mappers.defaultSerialization(), UnaryOperator.identity());
  }

  /**
   * The same, with the application's serialization, and a function that each of its clients is
   * passed through.
   */
  public TestCluster(
      TestServer server,
      String namespace,
      KubernetesSerialization serialization,
      UnaryOperator<KubernetesClient> observed) {
    this.observed = observed;
    this.server = server;
    this.namespace = namespace;
    this.client = server.newClient(serialization);
    this.calls = new Calls(client);
    this.collector = new Collector(server, calls);
  }

  public TestServer server() {
    return server;
  }

  public KubernetesClient client() {
    return client;
  }

  /** Returns a client for the application, which is closed with this cluster at the latest. */
  public KubernetesClient newClient() {
    KubernetesClient another =
        observed.apply(server.newClient(client.getKubernetesSerialization()));
    clients.removeIf(earlier -> earlier.getHttpClient().isClosed());
    clients.add(another);
    return another;
  }

  /** Applies a CRD in place of any of its name, now and whenever a test has changed it. */
  public void install(ObjectNode crd) {
    Entry written = put(crd, GenericKubernetesResource.class);
    installed.put(written.key(), new Installed(crd, written));
  }

  public void expect(List<Definition> informers) {
    informers.forEach(server.catalog()::expect);
    server.followCatalog();
  }

  /** Creates or replaces an object, and returns it as it was written. */
  public Entry put(ObjectNode object, Class<? extends HasMetadata> model) {
    String apiVersion = object.path("apiVersion").asString("");
    String kind = object.path("kind").asString("");
    Assert.isTrue(
        !apiVersion.isBlank() && !kind.isBlank(), "The object needs an apiVersion and a kind.");
    ObjectNode copy = object.deepCopy();
    ObjectNode metadata = copy.withObjectProperty("metadata");
    Assert.isTrue(
        !metadata.path("name").asString("").isEmpty() || metadata.has("generateName"),
        "The object needs a name.");
    ResourceType type = server.catalog().include(apiVersion, kind, model);
    String where = namespaceOf(type, metadata.path("namespace").asString(""));
    metadata.remove(List.of("namespace", "resourceVersion", "uid", "managedFields"));
    if (type.namespaced()) {
      metadata.put("namespace", where);
    }
    Entry wanted = Entry.of(type, copy);
    collector.imagineOwnersOf(wanted);
    try {
      return server.put(wanted);
    } catch (KubernetesClientException refusal) {
      throw new IllegalArgumentException(refusal.getMessage(), refusal);
    }
  }

  public void delete(HasMetadata object) {
    ResourceKey key = ResourceKey.of(object);
    boolean found =
        server
            .catalog()
            .typeOf(object.getApiVersion(), object.getKind())
            .map(
                it ->
                    Entry.named(it, new ResourceKey(namespaceOf(it, key.namespace()), key.name())))
            .filter(named -> !key.name().isEmpty() && calls.delete(named, "Background"))
            .isPresent();
    Assert.isTrue(
        found,
        () -> "The cluster has no " + printable(object.getKind()) + " " + Text.quoted(key) + ".");
  }

  /**
   * Returns all of an object of which the server has listed at least the metadata, unless it has
   * gone.
   */
  public Optional<Entry> whole(Entry listed) {
    return listed.json().path("kind").asString("").equals(listed.type().kind())
        ? Optional.of(listed)
        : calls.get(listed);
  }

  /** Takes the next step of each deletion. Returns the version that the server had before. */
  public long collect() {
    long version = server.version();
    collector.collect(version);
    return version;
  }

  /**
   * Removes all that tests have made, but the Leases that the application holds. Returns whether
   * there was anything.
   */
  public boolean clear(List<ResourceKey> leases) {
    List<Entry> objects = server.objects();
    List<Entry> going =
        objects.stream()
            .filter(it -> !(it.type().equals(LEASES) && leases.contains(it.key())))
            .filter(it -> installed.values().stream().noneMatch(crd -> crd.isUnchangedIn(it)))
            .sorted(Comparator.comparing(it -> it.isCrd() || it.isNamespace()))
            .toList();
    going.forEach(server::remove);
    boolean served = server.catalog().reset();
    List.copyOf(installed.values()).stream()
        .filter(crd -> objects.stream().noneMatch(crd::isUnchangedIn))
        .forEach(crd -> install(crd.manifest()));
    server.followCatalog();
    collector.forget();
    return served || !going.isEmpty();
  }

  @Override
  public void close() {
    clients.forEach(KubernetesClient::close);
    client.close();
    server.close();
  }

  private String namespaceOf(ResourceType type, String given) {
    return !type.namespaced() ? "" : given.isEmpty() ? namespace : given;
  }
}
