package io.github.kubeinformer.test.faults;

import static io.github.kubeinformer.EventType.ADDED;
import static io.github.kubeinformer.EventType.UPDATED;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.test.InformerTest;
import java.util.List;

/**
 * Handlers with one bug each, which {@link Scenario#mended} cures. They write through the client.
 */
final class BuggyHandlers {
  private BuggyHandlers() {}

  /** It returns normally after a failed write, so nothing is retried. */
  @InformerTest(SwallowsAWriteError.Operator.class)
  static class SwallowsAWriteError extends Scenario {
    record Operator(KubernetesClient client) {
      @InformerHandler(on = {ADDED, UPDATED})
      void copy(Order order) {
        try {
          client.resource(order.configMap(order.size())).serverSideApply();
        } catch (KubernetesClientException refused) {
          if (mended) {
            throw refused;
          }
        }
      }
    }
  }

  /** It deletes a Secret whose order its cache does not have yet. */
  @InformerTest(DeletesOnASecondInformersMiss.Operator.class)
  static class DeletesOnASecondInformersMiss extends Scenario {
    record Operator(Informer<Order> orders, KubernetesClient client) {
      @InformerHandler(on = {ADDED, UPDATED})
      void sweep(Secret secret) {
        String name = secret.getMetadata().getName();
        if (orders.get("shop", name).isEmpty()
            && (!mended || client.resources(Order.class).withName(name).get() == null)) {
          client.resource(secret).delete();
        }
      }
    }

    @Override
    void play() {
      cluster.applyManifest(
          """
          {apiVersion: acme.test/v1, kind: Order, metadata: {name: cart}}
          ---
          {apiVersion: v1, kind: Secret, metadata: {name: cart}}
          """);
    }
  }

  /** Nothing stops a second creation, since each has a new name. */
  @InformerTest(GeneratesANameOnEachTry.Operator.class)
  static class GeneratesANameOnEachTry extends Scenario {
    record Operator(KubernetesClient client) {
      @InformerHandler(on = ADDED)
      void start(Order order) {
        if (!mended
            || client.configMaps().withLabel("order", order.name()).list().getItems().isEmpty()) {
          client
              .resource(
                  new ConfigMapBuilder()
                      .withNewMetadata()
                      .withGenerateName("job-")
                      .addToLabels("order", order.name())
                      .endMetadata()
                      .build())
              .create();
        }
      }
    }
  }

  /** It cannot create what an earlier try has created. */
  @InformerTest(TripsOverItsOwnChild.Operator.class)
  static class TripsOverItsOwnChild extends Scenario {
    record Operator(KubernetesClient client) {
      @InformerHandler(on = ADDED)
      void start(Order order) {
        var child = client.resource(order.configMap("settings"));
        if (!mended || child.get() == null) {
          child.create();
        }
      }
    }
  }

  /** A deletion is not delivered again after a restart. */
  @InformerTest(CleansUpOnlyOnAnEvent.Operator.class)
  static class CleansUpOnlyOnAnEvent extends Scenario {
    record Operator(KubernetesClient client) {
      @InformerHandler
      void changed(InformerEvent<Order> event) {
        Order order = event.resource();
        for (HasMetadata child : List.of(order.configMap("settings"), order.secret("key"))) {
          if (event.type() == EventType.DELETED) {
            client.resource(child).delete();
          } else {
            if (mended) {
              child.getMetadata().setNamespace("shop");
              child.addOwnerReference(order);
            }
            client.resource(child).serverSideApply();
          }
        }
      }
    }

    @Override
    void play() {
      cluster.delete(cluster.apply(Order.named("cart", "1")));
    }
  }

  /** It takes each added event for a new object, and replaces a working child. */
  @InformerTest(RecreatesOnEachStart.Operator.class)
  static class RecreatesOnEachStart extends Scenario {
    record Operator(KubernetesClient client) {
      @InformerHandler(on = ADDED)
      void start(Order order) {
        var child = client.resource(order.configMap("settings"));
        if (!mended) {
          child.delete();
        }
        child.serverSideApply();
      }
    }
  }

  /** It adds to a total, which is not safe to repeat. */
  @InformerTest(CountsTwice.Operator.class)
  static class CountsTwice extends Scenario {
    record Operator(Informer<Order> orders, KubernetesClient client) {
      @InformerHandler(on = ADDED)
      void count(Order order) {
        client
            .configMaps()
            .withName("total")
            .edit(
                total -> {
                  int sum =
                      mended
                          ? orders.keys().size()
                          : Integer.parseInt(total.getData().get("v")) + 1;
                  return total.edit().addToData("v", Integer.toString(sum)).build();
                });
      }
    }

    @Override
    void play() {
      cluster.apply(Order.named("total", "0").configMap("0"));
      cluster.apply(Order.named("cart", "1"));
    }
  }
}
