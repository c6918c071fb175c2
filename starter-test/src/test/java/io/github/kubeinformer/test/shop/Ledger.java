package io.github.kubeinformer.test.shop;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.stereotype.Component;

/** Notes each call, and fails while the ConfigMap says so. */
@Component
class Ledger {
  final List<String> calls = new CopyOnWriteArrayList<>();

  @InformerHandler(resync = "10m")
  void changed(InformerEvent<ConfigMap> event) {
    calls.add(event.type() + " " + event.key().name() + " " + event.attempt());
    if (event.attempt()
        <= Integer.parseInt(event.resource().getData().getOrDefault("failures", "0"))) {
      throw new IllegalStateException("as asked");
    }
  }

  static ConfigMap configMap(String name, String key, Object value) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .addToData(key, value.toString())
        .build();
  }
}
