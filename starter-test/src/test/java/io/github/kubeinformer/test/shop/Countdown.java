package io.github.kubeinformer.test.shop;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.InformerHandler;
import org.springframework.stereotype.Component;

/** A leader-only controller whose own writes call it again. */
@Component
record Countdown(KubernetesClient client) {
  @InformerHandler(
      leaderOnly = true,
      on = {EventType.ADDED, EventType.UPDATED})
  void step(ConfigMap counter) {
    int left = Integer.parseInt(counter.getData().getOrDefault("left", "0"));
    if (left > 0) {
      counter.getData().put("left", Integer.toString(left - 1));
      client.resource(counter).update();
    }
  }
}
