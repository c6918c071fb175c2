package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The children for which a dry run alone does not tell whether they can be made again. */
@SideBySide
class RecreationIT extends OperatorCase {
  private static final String SERVICE =
      "{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {%s}}";
  private static final String JOB =
      "{apiVersion: batch/v1, kind: Job, metadata: {name: a, labels: {version: %s}}, spec:"
          + " {template: {spec: {restartPolicy: Never, containers: [{name: c, image: %s}]}}}}";

  private final List<String> failures = new CopyOnWriteArrayList<>();
  private boolean metadataOnly;

  private static HasMetadata parse(String yaml) {
    return new KubernetesSerialization().unmarshal("---\n" + yaml);
  }

  /** Has a site whose text is its child, and returns that child. */
  private <T extends HasMetadata> T start(Class<T> type, String child) {
    if (!metadataOnly) {
      Waits.join(operator.app.open(InformerSpec.of(type)).whenSynced());
    }
    operator.reconcile(
        (site, run) -> {
          try {
            run.apply(parse(site.getSpec().text()), ApplyOption.RECREATE);
          } catch (RuntimeException failure) {
            failures.add(String.valueOf(failure.getMessage()));
            throw failure;
          }
        });
    create("a", child);
    operator.settle();
    return live(type, "a").require();
  }

  private void assertRefusedAndKept(HasMetadata child, String why) {
    eventually(() -> assertThat(failures).anyMatch(message -> message.contains(why)));
    assertThat(CLUSTER.admin.resource(child).require().getMetadata().getUid())
        .isEqualTo(child.getMetadata().getUid());
  }

  @Test
  void serviceIsNotDeletedForAnAddressThatMayBeTaken() {
    Service other =
        (Service)
            CLUSTER
                .admin
                .resource(parse(SERVICE.formatted("other", "ports: [{port: 80}]")))
                .inNamespace(ns)
                .create();
    Service service = start(Service.class, SERVICE.formatted("a", "ports: [{port: 80}]"));

    setText(
        "a",
        SERVICE.formatted(
            "a", "ports: [{port: 80}], clusterIP: " + other.getSpec().getClusterIP()));

    assertRefusedAndKept(service, "cluster IP");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "type: NodePort, ports: [{name: a, port: 80, nodePort: %1$d}, {name: b, port: 81, nodePort:"
            + " %1$d}]",
        "clusterIP: None, ports: [{name: a, port: 80, nodePort: %d}]"
      })
  void serviceIsNotDeletedForAMistakeWithTheNodePortThatItHolds(String spec) {
    Service service =
        start(
            Service.class, SERVICE.formatted("a", "type: NodePort, ports: [{name: a, port: 80}]"));

    setText(
        "a",
        SERVICE.formatted("a", spec.formatted(service.getSpec().getPorts().get(0).getNodePort())));

    assertRefusedAndKept(service, "nodePort");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void serviceIsRecreatedWithTheNodePortThatItHolds(boolean cachesOnlyMetadata) {
    metadataOnly = cachesOnlyMetadata;
    if (metadataOnly) {
      restart("informers.watch.services.metadata-only=true");
    }
    String spec = "type: LoadBalancer, loadBalancerClass: acme.test/%s, ports: [{port: 80, %s}]";
    Service service =
        start(Service.class, SERVICE.formatted("a", spec.formatted("one", "name: a")));
    int port = service.getSpec().getPorts().get(0).getNodePort();

    setText("a", SERVICE.formatted("a", spec.formatted("two", "nodePort: " + port)));

    eventually(
        () ->
            assertThat(live(Service.class, "a").get())
                .isNotNull()
                .returns("acme.test/two", live -> live.getSpec().getLoadBalancerClass())
                .returns(port, live -> live.getSpec().getPorts().get(0).getNodePort()));
  }

  @Test
  void invalidLabelFailsTheRun() {
    Job job = start(Job.class, JOB.formatted("v1", "one"));

    setText("a", JOB.formatted("v1+b7", "one"));

    assertRefusedAndKept(job, "metadata.labels");
  }

  @Test
  void fullQuotaIsNamedAsTheReason() {
    Job job = start(Job.class, JOB.formatted("v1", "one"));
    String quota =
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {%1$s}},"
            + " status: {hard: {%1$s}, used: {%1$s}}}";
    var resource =
        CLUSTER.admin.resource(parse(quota.formatted("count/jobs.batch: 1"))).inNamespace(ns);
    resource.create();
    resource.patchStatus();
    eventually(
        () ->
            assertThatThrownBy(
                    () ->
                        CLUSTER
                            .admin
                            .resource(parse(JOB.formatted("v1", "one")))
                            .inNamespace(ns)
                            .dryRun()
                            .create())
                .hasMessageContaining("exceeded quota"));

    setText("a", JOB.formatted("v1", "two"));

    assertRefusedAndKept(job, "exceeded quota");
  }
}
