package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.support.Wait;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Wire;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A namespace with an operator of sites, and an administrator's hand in it. */
abstract class OperatorCase {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  final String ns = CLUSTER.namespace();
  @AutoClose final Logs logs = new Logs();
  @AutoClose Operator operator = new Operator(CLUSTER, ns);

  void restart(String... settings) {
    operator.close();
    operator = new Operator(CLUSTER, ns, settings);
  }

  void restartBehind(Gateway gateway, String... settings) {
    operator.close();
    operator = new Operator(gateway.url(), CLUSTER, ns, settings);
  }

  /** Applies a ConfigMap for each word of a site's text, and prunes the rest. */
  static void applyWords(Site site, Reconciliation run) {
    wordsOf(site).forEach(name -> run.apply(Samples.configMap(null, name, site.name())));
    run.prune(ConfigMap.class);
  }

  /** The same with children that are tied by a label. */
  void copyWords(Site site, Reconciliation run) {
    wordsOf(site).forEach(name -> run.applyIn("local", Samples.configMap(ns, name, site.name())));
    pruneCopies(site, run);
  }

  static void pruneCopies(Site site, Reconciliation run) {
    run.pruneIn("local", ConfigMap.class);
  }

  static List<String> wordsOf(Site site) {
    return Stream.of(site.getSpec().text().split(" ")).filter(word -> !word.isEmpty()).toList();
  }

  List<String> configMaps() {
    return CLUSTER.versions(ns).keySet().stream().map(ResourceKey::name).sorted().toList();
  }

  void awaitConfigMaps(String... names) {
    eventually(() -> assertThat(configMaps()).containsExactlyInAnyOrder(names));
  }

  Map<String, String> dataOf(String name) {
    return Optional.ofNullable(live(ConfigMap.class, name).get())
        .map(ConfigMap::getData)
        .orElse(null);
  }

  ObjectMeta metadataOf(String configMap) {
    return live(ConfigMap.class, configMap).require().getMetadata();
  }

  void awaitGone(String site) {
    eventually(() -> assertThat(live(Site.class, site).get()).isNull());
  }

  void awaitLogged(String... parts) {
    eventually(
        () ->
            assertThat(logs.with(ns + "/"))
                .anyMatch(line -> Stream.of(parts).allMatch(line::contains)));
  }

  Site create(String name, String text) {
    return CLUSTER.admin.resource(Site.of(ns, name, text)).create();
  }

  <T extends HasMetadata> Resource<T> live(Class<T> type, String name) {
    return CLUSTER.admin.resources(type).inNamespace(ns).withName(name);
  }

  <T extends HasMetadata> T patch(Class<T> type, String name, String json) {
    return live(type, name).patch(PatchContext.of(PatchType.JSON_MERGE), Wire.json(json));
  }

  void setText(String name, String text) {
    patch(Site.class, name, "{'spec':{'text':'" + text + "'}}");
  }

  void putSecret(String name, String value) {
    CLUSTER.put(Samples.secret(ns, name, "value", value));
  }

  /** Returns what the health details say is held back, for the sites' first reconciler. */
  List<String> heldBack() {
    return heldBack(operator.sites);
  }

  static List<String> heldBack(Informer<?> informer) {
    return ((CachedInformer<?>) informer)
        .slice().handlers().get(0).waits().stream().map(Wait::words).toList();
  }

  static HasMetadata parse(String yaml) {
    return new KubernetesSerialization().unmarshal(yaml.startsWith("{a") ? "---\n" + yaml : yaml);
  }

  static ConfigMap childOf(Site site) {
    return Samples.configMap(null, site.name(), site.getSpec().text());
  }

  static Deployment serverOf(Site site) {
    return new KubernetesSerialization()
        .unmarshal(
            """
            metadata: {name: %1$s}
            spec:
              selector: {matchLabels: {app: %1$s}}
              template:
                metadata: {labels: {app: %1$s}}
                spec:
                  containers: [{name: web, image: web, resources: {limits: {cpu: "0.5"}}, ports: [{containerPort: 80}]}]
            """
                .formatted(site.name()),
            Deployment.class);
  }

  /** Returns the log's lines about one of this namespace's objects. */
  List<String> loggedOf(String name) {
    return logs.with("'" + ns + "/" + name + "'");
  }
}
