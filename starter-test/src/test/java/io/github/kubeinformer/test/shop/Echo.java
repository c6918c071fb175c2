package io.github.kubeinformer.test.shop;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.TerminalReconcileException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.stereotype.Component;

/** Does what a Gadget's spec says, for better or worse. */
@Component
class Echo {
  final List<String> calls = new CopyOnWriteArrayList<>();
  private final KubernetesClient client;
  private final Informer<ConfigMap> configMaps;

  Echo(KubernetesClient client, Informer<ConfigMap> configMaps) {
    this.client = client;
    this.configMaps = configMaps;
  }

  @InformerReconciler
  void reconcile(Gadget gadget, Reconciliation run) {
    String name = gadget.getMetadata().getName();
    Map<String, String> spec = Objects.requireNonNullElse(gadget.getSpec(), Map.of());
    calls.add("run " + name);
    spec.forEach(
        (what, value) -> {
          switch (what) {
            case "child" -> run.apply(Ledger.configMap(name, "v", value));
            case "again" -> run.againAfter(Duration.parse(value));
            case "refuse" -> throw new TerminalReconcileException("as asked");
            case "from" -> count(value, name, Integer.parseInt(spec.getOrDefault("until", "-1")));
            default -> {}
          }
        });
  }

  @InformerFinalizer("acme.test/echo")
  void cleanUp(Gadget gadget) {
    calls.add("clean " + gadget.getMetadata().getName());
  }

  /** Writes one more than it reads. */
  private void count(String from, String to, int until) {
    int read =
        configMaps
            .get(client.getNamespace(), from)
            .map(found -> Integer.parseInt(found.getData().get("v")))
            .orElse(0);
    if (read != until) {
      client.resource(Ledger.configMap(to, "v", read + 1)).forceConflicts().serverSideApply();
    }
  }
}
