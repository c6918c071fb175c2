package io.github.kubeinformer.test.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerClusters;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.test.InformerTest;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.annotation.Autowired;

/** Reconcilers with one bug each, which {@link Scenario#mended} cures. */
final class BuggyReconcilers {
  private BuggyReconcilers() {}

  /** It takes its first child as proof of all of them. */
  @InformerTest(SkipsLaterWrites.Operator.class)
  static class SkipsLaterWrites extends Scenario {
    record Operator(Informer<ConfigMap> configMaps) {
      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        if (mended || configMaps.get("shop", order.name()).isEmpty()) {
          run.apply(order.configMap("settings"));
          run.apply(order.secret("key"));
        }
      }
    }
  }

  /** Only the status says that the database exists. */
  @InformerTest(MakesOutsideResourceTwice.Operator.class)
  static class MakesOutsideResourceTwice extends Scenario {
    record Operator(Cloud cloud) {
      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        if (mended ? !cloud.has(order.name()) : !order.reports("database")) {
          cloud.create(order.name());
        }
        order.report(run, "database", "made");
      }
    }

    @Override
    void play() {
      cluster.apply(Order.named("cart", "1"));
      assertThat(cloud.databases).containsExactly("cart");
    }
  }

  /** Only the bean knows which ports are taken. */
  @InformerTest(KeepsProgressInAField.Operator.class)
  static class KeepsProgressInAField extends Scenario {
    static class Operator {
      @Autowired Informer<Order> orders;
      private int lastPort = 8000;

      @InformerReconciler(concurrency = "1")
      void reconcile(Order order, Reconciliation run) {
        if (!order.reports("port")) {
          long port =
              mended ? 8001 + orders.stream().filter(it -> it.reports("port")).count() : ++lastPort;
          order.report(run, "port", Long.toString(port));
        }
      }
    }

    @Override
    void play() {
      cluster.apply(Order.named("cart", "1"));
      cluster.apply(Order.named("mail", "1"));
    }
  }

  /** Only a component of the record remembers each order's token. */
  @InformerTest(KeepsATokenInARecord.Operator.class)
  static class KeepsATokenInARecord extends Scenario {
    record Operator(Informer<Secret> secrets, Map<String, String> tokens) {
      @Autowired
      Operator(Informer<Secret> secrets) {
        this(secrets, new ConcurrentHashMap<>());
      }

      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        if (!mended || secrets.get("shop", order.name()).isEmpty()) {
          run.apply(
              order.secret(
                  tokens.computeIfAbsent(order.name(), none -> UUID.randomUUID().toString())));
        }
      }
    }
  }

  /** A second clean-up throws for ever. */
  @InformerTest(CannotRepeatItsFinalizer.Operator.class)
  static class CannotRepeatItsFinalizer extends Scenario {
    record Operator(Cloud cloud) {
      @InformerReconciler
      void reconcile(Order order) {
        if (!cloud.has(order.name())) {
          cloud.create(order.name());
        }
      }

      @InformerFinalizer("acme.test/database")
      void cleanUp(Order order) {
        if (!mended || cloud.has(order.name())) {
          cloud.delete(order.name());
        }
      }
    }

    @Override
    void play() {
      cluster.delete(cluster.apply(Order.named("cart", "1")));
    }
  }

  /** It makes a password until its status says that there is one. */
  @InformerTest(RemakesItsPassword.Operator.class)
  static class RemakesItsPassword extends Scenario {
    record Operator(Informer<Secret> secrets) {
      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        if (mended ? secrets.get("shop", order.name()).isEmpty() : !order.reports("password")) {
          run.apply(order.secret("hush-" + UUID.randomUUID()));
        }
        order.report(run, "password", "made");
      }
    }
  }

  /** It notes a size as done, and then does it. */
  @InformerTest(ReportsBeforeItActs.Operator.class)
  static class ReportsBeforeItActs extends Scenario {
    static class Operator {
      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        if (mended
            || !order.reports("size")
            || !order.getStatus().get("size").equals(order.size())) {
          order.report(run, "size", order.size());
          run.apply(order.configMap(order.size()));
        }
      }
    }

    @Override
    void play() {
      cluster.apply(Order.named("cart", "1"));
      cluster.apply(Order.named("cart", "2"));
    }
  }

  /** It takes a miss in the cache for "not configured", and never looks again. */
  @InformerTest(FreezesADefault.Operator.class)
  static class FreezesADefault extends Scenario {
    record Operator(Informer<ConfigMap> configMaps, KubernetesClient client) {
      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        if (!order.reports("class")) {
          ConfigMap settings =
              mended
                  ? client.configMaps().withName("settings").get()
                  : configMaps.get("shop", "settings").orElse(null);
          order.report(run, "class", settings == null ? "slow" : settings.getData().get("class"));
        }
      }
    }

    @Override
    void play() {
      cluster.applyManifest(
          """
          {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {class: fast}}
          ---
          {apiVersion: acme.test/v1, kind: Order, metadata: {name: cart}}
          """);
    }
  }

  /** Between two clusters, the only copy is in its memory. */
  @InformerTest(
      value = MovesByDeletingFirst.Operator.class,
      properties = {"informers.clusters.east.kubeconfig=/nowhere"})
  static class MovesByDeletingFirst extends Scenario {
    record Operator(InformerClusters clusters) {
      @InformerReconciler
      void reconcile(Order order) {
        var here = clusters.client("local").configMaps().withName(order.name());
        ConfigMap data = here.get();
        if (data != null) {
          if (!mended) {
            here.delete();
          }
          clusters
              .client("east")
              .resource(order.configMap(data.getData().get("v")))
              .serverSideApply();
          here.delete();
        }
      }
    }

    @Override
    void play() {
      Order order = Order.named("cart", "1");
      cluster.apply(order.configMap("precious"));
      cluster.apply(order);
    }
  }

  /** Each child's event causes a run, which does not see the children after it yet. */
  @InformerTest(CountsItsChildrenInTheCache.Operator.class)
  static class CountsItsChildrenInTheCache extends Scenario {
    record Operator(Informer<ConfigMap> configMaps, KubernetesClient client) {
      @InformerReconciler
      void reconcile(Order order) {
        int cached = configMaps.list().size();
        int present = mended ? client.configMaps().list().getItems().size() : cached;
        for (int i = present; i < 2; i++) {
          ConfigMap worker = order.configMap("idle");
          worker.getMetadata().setName(null);
          worker.getMetadata().setGenerateName("worker-");
          client.resource(worker).create();
        }
      }
    }
  }

  @InformerTest(MarksAndDeletes.Operator.class)
  static class MarksAndDeletes extends Scenario {
    record Operator(Informer<ConfigMap> configMaps) {
      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        Runnable mark =
            () -> run.edit(order, it -> it.getMetadata().getLabels().put("tidy", "yes"));
        if (order.getMetadata().getLabels().isEmpty()) {
          if (!mended) {
            mark.run();
          }
          configMaps.list().forEach(run::delete);
          mark.run();
        }
      }
    }

    @Override
    void play() {
      cluster.apply(Order.named("cart", "1").configMap("old"));
      super.play();
    }
  }
}
