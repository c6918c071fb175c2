package io.github.kubeinformer.test.shop;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.InformerHandler;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Notes the ConfigMaps that arrive in this replica's shards. */
class Porter {
  final List<String> arrived = new CopyOnWriteArrayList<>();

  @InformerHandler(sharded = true, on = EventType.ADDED)
  void added(ConfigMap map) {
    arrived.add(map.getMetadata().getName());
  }
}
