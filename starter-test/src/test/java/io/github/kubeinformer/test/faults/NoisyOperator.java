package io.github.kubeinformer.test.faults;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.test.InformerTest;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;

/** A correct operator whose objects are full of values that differ between runs. */
@InformerTest(NoisyOperator.Operator.class)
class NoisyOperator extends Scenario {
  record Operator(Informer<Secret> secrets, KubernetesClient client) {
    @InformerReconciler
    void reconcile(Order order, Reconciliation run) {
      client
          .resource(
              new EventBuilder()
                  .withNewMetadata()
                  .withGenerateName("ran-")
                  .endMetadata()
                  .withNewInvolvedObject()
                  .withNamespace("shop")
                  .withName(order.name())
                  .endInvolvedObject()
                  .withReason("Ran")
                  .build())
          .create();
      client.resource(order.configMap("only asking")).dryRun().serverSideApply();
      String uid = order.getMetadata().getUid();
      Secret password =
          secrets
              .get("shop", order.name())
              .orElseGet(() -> run.apply(order.secret(UUID.randomUUID().toString())));
      run.apply(
          new ConfigMapBuilder()
              .withNewMetadata()
              .withName("of-" + uid)
              .endMetadata()
              .addToData(uid, order.size())
              .addToData("checksum", Integer.toHexString(password.getData().hashCode()))
              .build());
      if (client.configMaps().withLabel("job").list().getItems().isEmpty()) {
        client
            .resource(
                new ConfigMapBuilder()
                    .withNewMetadata()
                    .withGenerateName("job-")
                    .addToLabels("job", "1")
                    .endMetadata()
                    .build())
            .create();
      }
      if (!order.reports("since")) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        order.report(run, "since", now + " " + now.getEpochSecond());
      }
    }
  }
}
