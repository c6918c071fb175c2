package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Footprint;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Writes, mixed with restarts, cuts, silences and compactions, for {@code -Dsoak.minutes}. A second
 * application meanwhile suffers a proxy that mistreats its requests, and a projection that blocks.
 * A third is a {@link SoakedOperator}. The first also has {@link SoakedViews}.
 */
@Patient
class SoakIT {

  @RegisterExtension static final RealCluster CLUSTER = new RealCluster();

  /** The short soak saves a server, and has the operator's second cluster in the first. */
  @RegisterExtension
  static final RealCluster EAST = Long.getLong("soak.minutes", 1) > 1 ? new RealCluster() : CLUSTER;

  @AutoClose private final SoakedOperator operator = new SoakedOperator(CLUSTER, EAST);
  private final String ns = CLUSTER.namespace();
  private final Random random = new Random(Long.getLong("soak.seed", 1));
  private final Map<String, Integer> faults = new TreeMap<>();
  private final AtomicLong writes = new AtomicLong();
  private final Deque<String> comingFaults = new ArrayDeque<>();

  @AutoClose private final Relay relay = new Relay(CLUSTER.port());

  @AutoClose
  private final App app =
      App.start(
          CLUSTER.connection(relay.port(), "admin", ns),
          "informers.watch.configmaps.indexes.value=data.value",
          "informers.watch.serviceaccounts=");

  private final Informer<ConfigMap> informer = app.synced("configmaps");
  private final Map<String, Integer> mistreatments = new TreeMap<>();
  private final Random mistreatmentRandom = new Random(Long.getLong("soak.seed", 1));
  private final Deque<String> comingMistreatments = new ArrayDeque<>();
  private volatile CompletableFuture<Void> projectionMayGoOn =
      CompletableFuture.completedFuture(null);

  @AutoClose private final Gateway gateway = new Gateway(CLUSTER);

  @AutoClose
  private final App second = App.start(gateway.connection(ns), "informers.watch.configmaps=");

  private final Informer<ConfigMap> mistreated = second.synced("configmaps");
  private final Recorder<ConfigMap> mistreatedHandler = new Recorder<>(false);
  private final List<CompletionStage<Void>> relists = new ArrayList<>();
  private final Recorder<?>[] handlers = {
    subscribe(HandlerOptions.defaults(), 0),
    subscribe(HandlerOptions.defaults().withConcurrency(3).withResync(Duration.ofSeconds(2)), 0),
    subscribe(HandlerOptions.defaults(), 4)
  };

  @AutoClose private final SoakedViews views = new SoakedViews(CLUSTER, ns, app);

  SoakIT() throws Exception {
    mistreated.subscribe(mistreatedHandler);
    mistreated.view(one -> projectionMayGoOn.join());
  }

  /** With a period, one call in so many fails. */
  private Recorder<ConfigMap> subscribe(HandlerOptions options, int failurePeriod) {
    Recorder<ConfigMap> recorder = new Recorder<>(false);
    AtomicLong calls = new AtomicLong();
    informer.subscribe(
        options,
        event -> {
          // A deletion may follow a failed addition, which this picture would then lack.
          if (failurePeriod > 0
              && event.type() != EventType.ADDED
              && calls.incrementAndGet() % failurePeriod == 0) {
            throw new IOException("failing on purpose");
          }
          recorder.onEvent(event);
        });
    return recorder;
  }

  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void cacheAndHandlersEndEqualToTheServerWithAFlatFootprint() throws Exception {
    Duration length = Duration.ofMinutes(Long.getLong("soak.minutes", 1));
    InformerView<String> view = informer.view(one -> one.getMetadata().getResourceVersion());
    Footprint early = soak(length.dividedBy(4));
    int earlySockets = relay.connections();
    int earlyToEast = operator.sockets();
    Footprint late = soak(length.multipliedBy(3).dividedBy(4));
    System.out.printf(
        "Soak: %s writes, faults %s and %s, from %s with %d sockets to %s with %d%n",
        writes, faults, mistreatments, early, earlySockets, late, relay.connections());

    int others = operator.assertOthersObjectsUntouched();
    System.out.printf(
        "Operator: %s runs among %d objects of others, from %d sockets to %d%n",
        operator.runs, others, earlyToEast, operator.sockets());
    System.out.println("Views: " + views);
    assertThat(others).isGreaterThan(2);
    assertThat(view).isEqualTo(CLUSTER.versions(ns));
    assertThat(faults).hasSize(4);
    assertThat(mistreatments).hasSize(4);
    assertThat(late.heap() - early.heap()).isLessThan(5_000_000);
    eventually(
        () ->
            assertThat(Footprint.threadsNamed("informer-"))
                .isLessThanOrEqualTo(early.threads() + 8));
    // Each replica has two watches there, and a pooled connection for each of four runs.
    eventually(() -> assertThat(operator.sockets()).isLessThanOrEqualTo(earlyToEast + 18));
    eventually(() -> assertThat(relay.connections()).isLessThanOrEqualTo(earlySockets + 9));
  }

  private Footprint soak(Duration length) throws Exception {
    Instant end = Instant.now().plus(length);
    do {
      String fault = next(comingFaults, random, "restart", "cut", "silence", "compaction");
      faults.merge(fault, 1, Integer::sum);
      mistreat();
      operator.churn();
      views.beginWaits();
      write(2 + random.nextInt(4));
      switch (fault) {
        case "restart" -> {
          CLUSTER.stopApi();
          CLUSTER.startApi();
        }
        case "cut" -> relay.after(random.nextInt(20_000), relay::cut);
        case "silence" -> relay.after(random.nextInt(20_000), relay::silence);
        default -> {
          relay.setDown(true);
          write(1);
          CLUSTER.compact();
          relay.setDown(false);
        }
      }
      write(1 + random.nextInt(3));
      views.fulfilWaits();
      gateway.heal();
      projectionMayGoOn.complete(null);
      // Half of the faults strike while the last one is still being recovered from.
      if (random.nextBoolean()) {
        CLUSTER.awaitEqual(ns, informer, handlers);
      }
    } while (Instant.now().isBefore(end) || (length.toSeconds() > 15 && faults.size() < 4));
    CLUSTER.awaitEqual(ns, informer, handlers);
    Waits.within(Duration.ofMinutes(2))
        .until(() -> relists.stream().allMatch(stage -> stage.toCompletableFuture().isDone()));
    relists.clear();
    CLUSTER.awaitEqual(ns, mistreated, mistreatedHandler);
    views.awaitConverged();
    operator.awaitConverged();
    return Footprint.measure();
  }

  /** The relist ends the open watch, so that the next requests meet the fault. */
  private void mistreat() {
    String fault =
        next(
            comingMistreatments,
            mistreatmentRandom,
            "lost body",
            "failing list",
            "hanging list",
            "blocked projection");
    mistreatments.merge(fault, 1, Integer::sum);
    switch (fault) {
      case "lost body" -> gateway.treat("watch=true", Gateway.Treatment.DROP_BODY);
      case "failing list" -> gateway.treat("limit=", Gateway.Treatment.FAIL);
      case "hanging list" -> gateway.treat("limit=", Gateway.Treatment.HANG);
      default -> projectionMayGoOn = new CompletableFuture<>();
    }
    relists.add(mistreated.relist());
  }

  /** Goes through all the faults in a random order, again and again. */
  private static String next(Deque<String> coming, Random order, String... all) {
    if (coming.isEmpty()) {
      List<String> round = new ArrayList<>(List.of(all));
      Collections.shuffle(round, order);
      coming.addAll(round);
    }
    return coming.poll();
  }

  private void write(int bursts) {
    for (int i = 0; i < bursts * 40; i++) {
      String name = "c" + random.nextInt(200);
      if (random.nextInt(4) == 0) {
        CLUSTER.delete(ns, name);
      } else {
        CLUSTER.put(ns, name, Long.toString(random.nextLong()).repeat(1 + random.nextInt(50)));
      }
      writes.incrementAndGet();
    }
  }
}
