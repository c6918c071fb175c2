package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Footprint;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Patient
class OpenAndCloseIT {

  @RegisterExtension static final RealCluster CLUSTER = new RealCluster();

  private final String ns = CLUSTER.namespace();
  private final InformerSpec<ServiceAccount> accounts = InformerSpec.of(ServiceAccount.class);

  @Test
  void aThousandRoundsFromSeveralThreadsLeaveNothingBehindAndDisturbNobody() throws IOException {
    try (Relay relay = new Relay(CLUSTER.port());
        App app =
            App.start(
                CLUSTER.connection(relay.port(), "admin", ns),
                "informers.watch.serviceaccounts=")) {
      Informer<ServiceAccount> declared = app.informer("serviceaccounts");
      Recorder<ServiceAccount> handler = Recorder.on(declared);
      rounds(app, 0, 200);
      Footprint before = settled();
      rounds(app, 200, 1200);
      // A request that was cancelled before its answer is held until that comes, or times out.
      eventually(() -> assertThat(settled().heap() - before.heap()).isLessThan(2_000_000));
      assertThat(relay.connections()).isLessThan(20);
      assertThat(handler.seen()).hasSize(120);
      assertThat(handler.picture())
          .isEqualTo(
              Recorder.versions(CLUSTER.admin.serviceAccounts().inNamespace(ns).list().getItems()));
      assertThat(app.getBean(Engine.class).caches()).hasSize(1);
    }
  }

  @Test
  void addingAndRemovingAClusterTwoHundredTimesLeavesNothingBehind() throws IOException {
    CLUSTER.put(ns, "a", "1");
    try (Relay relay = new Relay(CLUSTER.port());
        WebApp web =
            new WebApp(
                CLUSTER.connection(ns),
                List.of(FleetCase.Seen.class),
                "informers.cluster-secrets.label-selector=cluster",
                "informers.watch.configmaps.all-clusters=true")) {
      String kubeconfig = CLUSTER.inlineKubeconfig(relay.port(), "admin", ns);
      FleetCase.Seen seen = web.context.getBean(FleetCase.Seen.class);
      MeterRegistry registry = web.context.getBean(MeterRegistry.class);
      seen.await("ADDED local a 1 INITIAL");
      IntConsumer round =
          i -> {
            Secret secret = CLUSTER.put(Samples.clusterSecret(ns, "c" + i, kubeconfig));
            seen.await("ADDED c" + i + " a 1 SCOPE_CHANGE");
            byte[] ballast = new byte[50_000];
            FleetCase.fleet(web.context).in("c" + i).view(object -> ballast);
            CLUSTER.admin.resource(secret).delete();
            seen.await("DELETED c" + i + " a 1 SCOPE_CHANGE");
          };
      IntStream.range(0, 30).forEach(round);
      Footprint before = Footprint.measure();
      long threads = Footprint.threadsNamed("vert");

      IntStream.range(30, 230).forEach(round);

      eventually(() -> assertThat(relay.connections()).isZero());
      eventually(
          () ->
              assertThat(registry.getMeters())
                  .map(meter -> meter.getId().getTag("watched.cluster"))
                  .containsOnly(null, "local", "*"));
      eventually(
          () -> assertThat(Footprint.measure().heap() - before.heap()).isLessThan(2_000_000));
      assertThat(Footprint.threadsNamed("vert")).isLessThan(threads + 10);
    }
  }

  private Footprint settled() {
    eventually(() -> assertThat(CLUSTER.openWatches("serviceaccounts")).isEqualTo(1));
    eventually(() -> assertThat(Footprint.threadsNamed("informer-handler")).isZero());
    return Footprint.measure();
  }

  private void rounds(App app, int from, int to) {
    ExecutorService threads = Executors.newFixedThreadPool(4);
    IntStream.range(from, to)
        .mapToObj(i -> CompletableFuture.runAsync(() -> round(app, i), threads))
        .toList()
        .forEach(CompletableFuture::join);
    threads.shutdown();
  }

  /**
   * Shares the declared watch, shares one with other rounds, or has its own; and may not wait for
   * it.
   */
  private void round(App app, int i) {
    try (CloseableInformer<ServiceAccount> informer =
        app.open(
            accounts
                .withLabelSelector(List.of("", "!shared", "!own" + i).get(i % 3))
                .withResync(Duration.ofMinutes(1)))) {
      byte[] ballast = new byte[20_000];
      informer.view(account -> ballast.length);
      Subscription subscription = informer.subscribe(event -> assertThat(ballast).isNotEmpty());
      if (i % 10 == 0) {
        CLUSTER.put(Samples.account(ns, "a" + i));
      }
      if (i % 4 != 0) {
        Waits.join(subscription.whenCaughtUp());
      }
    }
  }
}
