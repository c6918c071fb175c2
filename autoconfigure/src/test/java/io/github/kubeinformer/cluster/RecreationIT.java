package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Webhook;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The children for which a dry run alone does not tell whether they can be made again. */
@SideBySide
class RecreationIT extends OperatorCase {
  private static final String SERVICE =
      "{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {%s}}";
  private static final String JOB =
      "{apiVersion: batch/v1, kind: Job, metadata: {name: a, labels: {version: %s}}, spec:"
          + " {template: {spec: {restartPolicy: Never, containers: [{name: c, image: %s}]}}}}";
  private static final String SET =
      """
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: a}
      spec:
        persistentVolumeClaimRetentionPolicy: {whenDeleted: %s}
        selector: {matchLabels: {app: %s}}
        template:
          metadata: {labels: {app: %2$s}}
          spec: {containers: [{name: c, image: i}]}
        volumeClaimTemplates:
          - metadata: {name: %s}
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}
        %s
      """;

  private final List<String> failures = new CopyOnWriteArrayList<>();

  /** Has each site's text applied as its child. */
  private void operate(Class<? extends HasMetadata> type) {
    Waits.join(operator.app.open(InformerSpec.of(type)).whenSynced());
    operator.reconcile(
        (site, run) -> {
          try {
            run.apply(parse(site.getSpec().text()), ApplyOption.RECREATE);
          } catch (RuntimeException failure) {
            failures.add(String.valueOf(failure.getMessage()));
            throw failure;
          }
        });
  }

  private <T extends HasMetadata> T start(Class<T> type, String child) {
    operate(type);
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

    assertRefusedAndKept(service, spec.contains("None") ? "node port" : "duplicate nodePort");
  }

  @Test
  void serviceIsRecreatedOnlyIfTheServerChoosesItsPorts() {
    String spec = "type: LoadBalancer, loadBalancerClass: acme.test/%s, ports: [{port: 80, %s}]";
    Service service =
        start(Service.class, SERVICE.formatted("a", spec.formatted("one", "name: a")));
    int port = service.getSpec().getPorts().get(0).getNodePort();

    setText("a", SERVICE.formatted("a", spec.formatted("two", "nodePort: " + port)));
    assertRefusedAndKept(service, "fixed cluster IP or node port");

    setText("a", SERVICE.formatted("a", spec.formatted("two", "name: a")));
    eventually(
        () ->
            assertThat(live(Service.class, "a").get())
                .isNotNull()
                .returns("acme.test/two", live -> live.getSpec().getLoadBalancerClass()));
  }

  /** The garbage collector, which no process here is, would act on that finalizer. */
  private void awaitDeletionWith(Class<? extends HasMetadata> type, String finalizer) {
    eventually(
        () ->
            assertThat(live(type, "a").get())
                .isNotNull()
                .returns(List.of(finalizer), HasMetadata::getFinalizers));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Delete | replicas: 2 | a     | data  | orphan
          Retain | replicas: 2 | a     | data  | orphan
          Retain | replicas: 2 | other | data  | foregroundDeletion
          Delete | replicas: 2 | other | data  |
          Delete | replicas: 2 | a     | other |
          Delete |             | a     | data  |
          """)
  void statefulSetNeverTakesItsClaimsWithIt(
      String whenDeleted, String replicas, String app, String claim, String finalizer) {
    StatefulSet set =
        start(StatefulSet.class, SET.formatted(whenDeleted, "a", "data", "1Gi", "replicas: 2"));

    CLUSTER.put(
        Site.of(
            ns,
            "a",
            SET.formatted(whenDeleted, app, claim, "2Gi", Objects.toString(replicas, ""))));

    if (finalizer == null) {
      assertRefusedAndKept(set, "claims");
      assertThat(live(StatefulSet.class, "a").get().isMarkedForDeletion()).isFalse();
    } else {
      awaitDeletionWith(StatefulSet.class, finalizer);
      patch(StatefulSet.class, "a", "{'metadata':{'finalizers':null}}");
      eventually(
          () -> assertThat(String.valueOf(live(StatefulSet.class, "a").get())).contains("2Gi"));
    }
  }

  @Test
  void changedJobIsCreatedOnlyOnceItsPodsHaveGone() {
    start(Job.class, JOB.formatted("v1", "one"));

    setText("a", JOB.formatted("v1", "two"));
    awaitDeletionWith(Job.class, "foregroundDeletion");
    patch(Job.class, "a", "{'metadata':{'finalizers':null}}");

    eventually(
        () ->
            assertThat(live(Job.class, "a").get())
                .isNotNull()
                .returns(
                    "two",
                    job ->
                        job.getSpec().getTemplate().getSpec().getContainers().get(0).getImage()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void jobThatAdmissionHasCompletedStaysAndGetsItsLabels(boolean suspendedOnce) throws IOException {
    String job =
        JOB.replace(
            "restartPolicy", "tolerations: [{key: batch, operator: Exists}], restartPolicy");
    HasMetadata probe = parse(job.formatted("v1", "one"));
    probe.getMetadata().setNamespace(ns);
    String patch =
        Webhook.patching(
            "[{'op':'add','path':'/spec/template/spec/tolerations/-','value':{'key':'more','operator':'Exists'}}]");
    try (Webhook ignored = new Webhook(CLUSTER, probe, name -> patch)) {
      String uid =
          start(Job.class, job.formatted("v1", "one").replace("labels: {", "labels: {old: x, "))
              .getMetadata()
              .getUid();
      if (suspendedOnce) {
        patch(Job.class, "a", "{'spec':{'suspend':true}}");
        patch(Job.class, "a", "{'spec':{'suspend':false}}");
      }
      restart();
      operate(Job.class);
      operator.settle();

      setText("a", job.formatted("v2", "one"));

      eventually(
          () ->
              assertThat(live(Job.class, "a").get().getMetadata().getLabels())
                  .containsEntry("version", "v2")
                  .doesNotContainKey("old"));
      assertThat(live(Job.class, "a").get().getMetadata().getUid()).isEqualTo(uid);
      assertThat(operator.requests.writes).noneMatch(write -> write.startsWith("DELETE"));
    }
  }

  @Test
  void jobThatKubernetesWouldRemoveIsRefused() {
    operate(Job.class);

    create(
        "a",
        JOB.formatted("v1", "one").replace("{template", "{ttlSecondsAfterFinished: 2, template"));

    awaitLogged("ttlSecondsAfterFinished", "prune or delete");
    assertThat(operator.requests.writes).isEmpty();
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
    assertThat(failures).anyMatch(message -> message.contains("The old child still counts"));
  }
}
