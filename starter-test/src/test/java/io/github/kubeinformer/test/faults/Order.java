package io.github.kubeinformer.test.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.Reconciliation;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** What the operators of these tests work on. */
@Group("acme.test")
@Version("v1")
public class Order extends CustomResource<Map<String, String>, Map<String, String>>
    implements Namespaced {
  static Order named(String name, String size) {
    Order order = new Order();
    order.setMetadata(new ObjectMetaBuilder().withName(name).build());
    order.setSpec(Map.of("size", size));
    return order;
  }

  String name() {
    return getMetadata().getName();
  }

  String size() {
    return getSpec().get("size");
  }

  boolean reports(String field) {
    return getStatus() != null && getStatus().containsKey(field);
  }

  void report(Reconciliation run, String field, String value) {
    Map<String, String> status = new HashMap<>(Objects.requireNonNullElse(getStatus(), Map.of()));
    status.put(field, value);
    setStatus(status);
    run.updateStatus(this);
  }

  ConfigMap configMap(String value) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withName(name())
        .endMetadata()
        .addToData("v", value)
        .build();
  }

  Secret secret(String value) {
    return new SecretBuilder()
        .withNewMetadata()
        .withName(name())
        .endMetadata()
        .addToData("v", Base64.getEncoder().encodeToString(value.getBytes(UTF_8)))
        .build();
  }
}
