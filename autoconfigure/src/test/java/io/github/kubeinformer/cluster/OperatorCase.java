package io.github.kubeinformer.cluster;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Wire;
import java.util.List;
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
