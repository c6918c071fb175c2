package io.github.kubeinformer.sample;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Keeps a web server for each {@link Site}, and its host name published until it is deleted. */
@Component
record SiteOperator(Informer<Secret> secrets, Dns dns) {

  @InformerReconciler(condition = "Ready")
  void reconcile(Site site, Reconciliation run) {
    // Having read the Secret, this runs again when it appears, changes or goes.
    Optional<String> certificate =
        secrets
            .get(site.getMetadata().getNamespace(), site.getSpec().tlsSecret())
            .map(secret -> secret.getData().get("tls.crt"));
    // New pods could not start without it, so those that run are left as they are.
    if (certificate.isEmpty()) {
      run.notReady("WaitingForSecret", "The Secret that spec.tlsSecret names has no certificate.");
      return;
    }
    run.apply(WebServer.files(site));
    Deployment server = run.apply(WebServer.deployment(site, certificate.get()));
    dns.publish(ResourceKey.of(site), site.getSpec().host());
    run.ready(server);
  }

  /** Kubernetes deletes the children. It knows nothing of the host name. */
  @InformerFinalizer("sample.kubeinformer.github.io/dns")
  void cleanUp(Site site) {
    dns.withdraw(ResourceKey.of(site));
  }
}
