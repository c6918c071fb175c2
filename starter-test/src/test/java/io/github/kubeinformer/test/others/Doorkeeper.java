package io.github.kubeinformer.test.others;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.github.kubeinformer.InformerFilter;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;

/** Greets the service accounts that have a ConfigMap of their name, and deletes it after them. */
record Doorkeeper(InformerFleet<ConfigMap> configMaps) {

  @InformerFilter
  boolean isOurs(ServiceAccount account) {
    return configMaps.in("local").get(ResourceKey.of(account)).isPresent();
  }

  @InformerReconciler(sharded = true)
  void greet(ServiceAccount account, Reconciliation run) {
    run.edit(account, copy -> copy.getMetadata().getAnnotations().put("greeted", "yes"));
  }

  @InformerFinalizer("acme.test/door")
  void seeOff(ServiceAccount account, Reconciliation run) {
    configMaps.in("local").get(ResourceKey.of(account)).ifPresent(run::delete);
  }
}
