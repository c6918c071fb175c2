package io.github.kubeinformer.test.controllers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFilter;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import java.util.TreeMap;
import java.util.UUID;

/** Rolls a Deployment out again when the ConfigMap that it names changes. */
record Reloader(Informer<ConfigMap> configMaps) {

  static final String FOLLOWS = "acme.test/follows";
  static final String DIGEST = "acme.test/digest";

  @InformerFilter
  boolean hasOptedIn(Deployment deployment) {
    return deployment.getMetadata().getAnnotations().containsKey(FOLLOWS);
  }

  @InformerReconciler(skipStatusUpdates = true)
  void reconcile(Deployment deployment, Reconciliation run) {
    var metadata = deployment.getMetadata();
    configMaps
        .get(metadata.getNamespace(), metadata.getAnnotations().get(FOLLOWS))
        .map(Reloader::digestOf)
        .ifPresent(
            digest ->
                run.edit(
                    deployment,
                    copy ->
                        copy.getSpec()
                            .getTemplate()
                            .getMetadata()
                            .getAnnotations()
                            .put(DIGEST, digest)));
  }

  private static String digestOf(ConfigMap settings) {
    String content =
        new TreeMap<>(settings.getData()) + " " + new TreeMap<>(settings.getBinaryData());
    return UUID.nameUUIDFromBytes(content.getBytes(UTF_8)).toString();
  }
}
