package io.github.kubeinformer.test.others;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import io.github.kubeinformer.test.Wiretap;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An application with two clusters, whose reconcilers each test registers from code. */
@InformerTest(value = Doorkeeper.class, properties = "spring.config.name=others")
abstract class OthersCase {

  static final String FINALIZER = "acme.test/shelves";
  static final ReconcilerOptions SHARDED = ReconcilerOptions.defaults().sharded();

  @Autowired EmbeddedCluster cluster;
  @Autowired InformerFleet<Shelf> shelves;
  @Autowired InformerFleet<ConfigMap> configMaps;
  @Autowired Informer<ServiceAccount> accounts;

  final List<Subscription> subscriptions = new ArrayList<>();
  Wiretap wire;

  @BeforeEach
  void listen(@Autowired BeanFactory beans) {
    wire = new Wiretap(beans);
  }

  @AfterEach
  void stop() {
    subscriptions.forEach(Subscription::close);
    wire.close();
  }

  void reconcile(Reconciler<Shelf> reconciler) {
    subscriptions.add(shelves.reconcile(SHARDED, reconciler));
    cluster.awaitIdle();
  }

  void reconcile(ReconcilerOptions options, Reconciler<Shelf> reconciler, Reconciler<Shelf> end) {
    subscriptions.add(shelves.reconcile(options, reconciler, FINALIZER, end));
    cluster.awaitIdle();
  }

  HasMetadata put(String kind, String name, String rest) {
    return put(cluster, kind, name, rest);
  }

  static HasMetadata put(EmbeddedCluster in, String kind, String name, String rest) {
    return in.applyManifest(
            "apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s"
                .formatted(kind.equals("Shelf") ? "acme.test/v1" : "v1", kind, name, rest))
        .get(0);
  }

  /** Changes an object as another controller would, and does not wait for the application. */
  void patch(HasMetadata object, String yaml) {
    cluster
        .client()
        .genericKubernetesResources(object.getApiVersion(), object.getKind())
        .withName(object.getMetadata().getName())
        .patch(PatchContext.of(PatchType.JSON_MERGE), json(yaml).toString());
  }

  /** Returns a part of a shelf with all of its fields, or a missing node. */
  JsonNode stored(String name, String pointer) {
    String text = cluster.client().raw("/apis/acme.test/v1/namespaces/shop/shelves/" + name);
    return JsonMapper.shared().readTree(text == null ? "{}" : text).at(pointer);
  }

  ConfigMap target() {
    return configMaps.in("local").get("shop", "target").orElseThrow();
  }

  static JsonNode json(String yaml) {
    return JsonMapper.shared().valueToTree(new Yaml().load(yaml));
  }
}
