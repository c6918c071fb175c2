package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.awaitProblem;
import static io.github.kubeinformer.testing.Waits.awaitState;
import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import io.github.kubeinformer.testing.Widget;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

@SideBySide
@Order(1)
@ResourceLock("RestartsIT.CLUSTER")
@Patient
class RestartsIT {

  @RegisterExtension static final RealCluster CLUSTER = new RealCluster();

  private final String ns = CLUSTER.namespace();

  @Test
  void serverThatIsDownAtStartLeavesTheApplicationAliveButNotReady() throws Exception {
    CLUSTER.put(ns, "a", "1");
    CLUSTER.stopApi();
    try (WebApp app =
        new WebApp(CLUSTER.connection(ns), List.of(), "informers.watch.configmaps=")) {
      Informer<ConfigMap> informer = app.context.getBean(Informer.class);
      awaitProblem(informer, "the connection failed");
      assertThat(List.of(app.probe("readiness"), app.probe("liveness"))).containsExactly(503, 200);

      CLUSTER.startApi();
      eventually(() -> assertThat(app.probe("readiness")).isEqualTo(200));
      CLUSTER.awaitEqual(ns, informer);
    }
  }

  @Test
  void restartIsStaleAndThenCaughtUpAndEmptiesNoOptionalCache() throws Exception {
    CLUSTER.put(ns, "a", "1");
    CLUSTER.install(Samples.crd("Widget", "acme.test", "v1"), Widget.of(ns, "w", 1));
    try (App app =
        App.start(
            CLUSTER.connection(ns),
            "informers.watch.configmaps=",
            "informers.watch.widgets.resource=widgets.acme.test",
            "informers.watch.widgets.optional=true")) {
      Informer<ConfigMap> informer = app.informer("configmaps");
      Recorder<ConfigMap> handler = Recorder.on(informer);
      Recorder<HasMetadata> widgets = Recorder.on(app.informer("widgets"));
      CLUSTER.stopApi();
      awaitState(informer, InformerState.STALE);
      assertThat(informer.get(ns, "a")).isPresent();
      assertThat(app.isReady()).isTrue();

      CLUSTER.startApi();
      CLUSTER.put(ns, "b", "1");
      CLUSTER.awaitEqual(ns, informer, handler);
      awaitState(app.informer("widgets"), InformerState.SYNCED);
      assertThat(widgets.seen()).containsExactly("ADDED w INITIAL");
    }
  }

  @Test
  void restoredEtcdThatHasPassedTheInformersVersionIsRelisted() throws Exception {
    CLUSTER.put(ns, "kept", "before");
    CLUSTER.save();
    try (Relay relay = new Relay(CLUSTER.port());
        App app =
            App.start(
                CLUSTER.connection(relay.port(), "admin", ns), "informers.watch.configmaps=")) {
      Informer<ConfigMap> informer = app.informer("configmaps");
      Recorder<ConfigMap> handler = Recorder.on(informer);
      // The restarted server's own writes must not get there first, or it would answer 410.
      IntStream.range(0, 60).forEach(i -> CLUSTER.put(ns, "lost", "before " + i));
      CLUSTER.awaitEqual(ns, informer, handler);
      relay.setDown(true);
      CLUSTER.restore();
      IntStream.range(0, 120).forEach(i -> CLUSTER.put(ns, "kept", "after " + i));
      relay.setDown(false);

      awaitState(informer, InformerState.SYNCED);
      assertThat(informer.get(ns, "lost")).isEmpty();
      CLUSTER.awaitEqual(ns, informer, handler);
    }
  }

  @Test
  void restoredEtcdIsNoticedWithinTwoMinutesAndRelisted() throws Exception {
    CLUSTER.put(ns, "kept", "before");
    CLUSTER.save();
    try (App app = App.start(CLUSTER.connection(ns), "informers.watch.configmaps=")) {
      Informer<ConfigMap> informer = app.informer("configmaps");
      Recorder<ConfigMap> handler = Recorder.on(informer);
      IntStream.range(0, 200).forEach(i -> CLUSTER.put(ns, "kept", "after " + i));
      CLUSTER.put(ns, "lost", "1");
      CLUSTER.awaitEqual(ns, informer, handler);

      CLUSTER.restore();
      Waits.within(Duration.ofMinutes(2)).until(() -> informer.keys().size() == 1);
      CLUSTER.awaitEqual(ns, informer, handler);
      assertThat(handler.seen()).contains("DELETED lost RELIST", "UPDATED kept RELIST");
    }
  }
}
