package io.github.kubeinformer.cluster;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.BeanFactory;

/** Replicas of one application in this JVM, with Leases that are quick to change hands. */
abstract class ReplicasCase {
  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  final String ns = CLUSTER.namespace();
  @AutoClose final Logs logs = new Logs();
  @AutoClose final Relay relay = new Relay(CLUSTER.port());

  /** The two ways to have one replica do some work. */
  enum Election {
    LEADER("lease"),
    SHARDS("shards");

    final String healthDetail;

    Election(String healthDetail) {
      this.healthDetail = healthDetail;
    }

    HandlerOptions options() {
      return this == LEADER
          ? HandlerOptions.defaults().leaderOnly()
          : HandlerOptions.defaults().sharded();
    }

    Election other() {
      return this == LEADER ? SHARDS : LEADER;
    }
  }

  ReplicasCase() throws IOException {}

  List<String> settings(int port, String user, String... more) {
    return Stream.of(
            CLUSTER.connection(port, user, ns),
            List.of(
                "spring.application.name=shop",
                "informers.watch.configmaps=",
                "informers.sharding.shards=1",
                "informers.leader-election.lease-duration=12s",
                "informers.leader-election.renew-deadline=9s",
                "informers.leader-election.retry-period=500ms"),
            List.of(more))
        .flatMap(List::stream)
        .toList();
  }

  App start(String... more) {
    return App.start(settings(CLUSTER.port(), "admin", more));
  }

  /** Subscribes a handler that notes each call as "TYPE name=value". */
  static List<String> handle(BeanFactory app, String informer, HandlerOptions options) {
    List<String> calls = new CopyOnWriteArrayList<>();
    Informer<ConfigMap> configMaps = informer(app, informer);
    Waits.join(configMaps.whenSynced());
    configMaps.subscribe(options, event -> calls.add(describe(event)));
    return calls;
  }

  static List<String> handle(BeanFactory app, Election mode) {
    return handle(app, "configmaps", mode.options());
  }

  @SuppressWarnings("unchecked")
  static Informer<ConfigMap> informer(BeanFactory app, String name) {
    return app.getBean(name, Informer.class);
  }

  static String describe(InformerEvent<ConfigMap> event) {
    return event.type() + " " + event.key().name() + "=" + event.resource().getData().get("value");
  }

  static String health(WebApp app) throws IOException, InterruptedException {
    return app.get("/actuator/health/informers").body();
  }
}
