package io.github.kubeinformer.internal.reconcile.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

/** The rules of kstatus, with ours for Jobs and failed Pods. */
class ChildReadinessTest {

  private static final String ROLLED_OUT =
      "replicas: 2, updatedReplicas: 2, availableReplicas: 2, readyReplicas: 2";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          apps/v1 | Deployment  | replicas: 2 | ROLLED_OUT, conditions: [Available]                        |
          apps/v1 | Deployment  | replicas: 2 | ROLLED_OUT, conditions: [Available], observedGeneration: 1 | latest generation
          apps/v1 | Deployment  | replicas: 3 | ROLLED_OUT, conditions: [Available]                        | updatedReplicas
          apps/v1 | Deployment  |             | ROLLED_OUT, conditions: [Available]                        | old pods
          apps/v1 | Deployment  | replicas: 2 | ROLLED_OUT                                                 | not available
          apps/v1 | Deployment  | replicas: 2, progressDeadlineSeconds: 600 | ROLLED_OUT, conditions: [Available] | new ReplicaSet
          apps/v1 | Deployment  | replicas: 2 | conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}] | deadline
          apps/v1 | StatefulSet | replicas: 2 | ROLLED_OUT, currentReplicas: 2, currentRevision: a, updateRevision: a |
          apps/v1 | StatefulSet | replicas: 2 | ROLLED_OUT, currentReplicas: 2, currentRevision: a, updateRevision: b | under way
          apps/v1 | StatefulSet | updateStrategy: {rollingUpdate: {partition: 1}} | replicas: 1, readyReplicas: 1 |
          apps/v1 | StatefulSet | updateStrategy: {rollingUpdate: {partition: 0}} | replicas: 1, readyReplicas: 1 | updatedReplicas
          apps/v1 | StatefulSet | updateStrategy: {type: OnDelete}                | replicas: 1, readyReplicas: 1 |
          apps/v1 | ReplicaSet  | replicas: 2 | ROLLED_OUT, fullyLabeledReplicas: 2                        |
          apps/v1 | ReplicaSet  | replicas: 0 | conditions: [ReplicaFailure]                               | cannot create
          apps/v1 | DaemonSet   |             | desiredNumberScheduled: 0                                  | no status
          apps/v1 | DaemonSet   |             | desiredNumberScheduled: 0, observedGeneration: 2           |
          apps/v1 | DaemonSet   |             | desiredNumberScheduled: 1, observedGeneration: 2           | too low
          batch/v1 | Job        |             | conditions: [Complete]                                     |
          batch/v1 | Job        |             | startTime: now, active: 1                                  | not completed
          batch/v1 | Job        |             | conditions: [Failed]                                       | has failed
          v1      | Pod         |             | phase: Running, conditions: [Ready]                        |
          v1      | Pod         |             | phase: Running                                             | not true
          v1      | Pod         |             | phase: Succeeded                                           |
          v1      | Pod         |             | phase: Failed                                              | has failed
          v1      | PersistentVolumeClaim |   | phase: Bound                                               |
          v1      | PersistentVolumeClaim |   | phase: Pending                                             | not bound
          v1      | Service     | type: LoadBalancer |                                                     | cluster IP
          v1      | Service     |             |                                                            |
          v1      | ConfigMap   |             |                                                            |
          acme.test/v1 | Job    |             | conditions: [Ready]                                        |
          acme.test/v1 | Gear   |             | conditions: [{type: Ready, status: Unknown}]               | not true
          acme.test/v1 | Gear   |             | conditions: [{type: Ready, status: "True", observedGeneration: 1}] | older generation
          acme.test/v1 | Gear   |             | conditions: [Available]                                    |
          acme.test/v1 | Gear   |             | conditions: [{type: Ready, status: "False"}, {type: Available, status: "True"}] | Ready condition is not
          acme.test/v1 | Gear   |             | observedGeneration: 2, conditions: [NotReady]              | call notReady
          acme.test/v1 | Gear   |             |                                                            | call notReady
          acme.test/v1 | Config |             |                                                            |
          acme.test/v1 | Gear   |             | conditions: [Stalled]                                      | stalled
          acme.test/v1 | Gear   |             | conditions: [Reconciling]                                  | being reconciled
          """)
  void rule(String apiVersion, String kind, String spec, String status, String obstacle) {
    String fields =
        Objects.toString(status, "")
            .replace("ROLLED_OUT", ROLLED_OUT)
            .replaceAll("\\[(\\w+)]", "[{type: $1, status: \"True\"}]");
    Map<?, ?> object =
        new KubernetesSerialization()
            .unmarshal(
                "apiVersion: %s\nkind: %s\nmetadata: {generation: 2}\nspec: {%s}\nstatus: {%s}"
                    .formatted(apiVersion, kind, Objects.toString(spec, ""), fields),
                Map.class);

    assertThat(
            ChildReadiness.obstacleTo(
                    JsonMapper.shared().valueToTree(object), () -> "Config".equals(kind))
                .orElse("none"))
        .contains(Objects.toString(obstacle, "none"));
  }
}
