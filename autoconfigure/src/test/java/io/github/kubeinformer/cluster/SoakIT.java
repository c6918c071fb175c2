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
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Relay;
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
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Writes, mixed with restarts, cuts, silences and compactions, for {@code -Dsoak.minutes}. */
class SoakIT {

  @RegisterExtension static final RealCluster CLUSTER = new RealCluster();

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
          "informers.watch.configmaps.indexes.value=data.value");

  private final Informer<ConfigMap> informer = app.synced("configmaps");
  private final Recorder<?>[] handlers = {
    subscribe(HandlerOptions.defaults(), 0),
    subscribe(HandlerOptions.defaults().withConcurrency(3).withResync(Duration.ofSeconds(2)), 0),
    subscribe(HandlerOptions.defaults(), 4)
  };

  SoakIT() throws IOException {}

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
    Footprint late = soak(length.multipliedBy(3).dividedBy(4));
    System.out.printf(
        "Soak: %s writes, faults %s, from %s with %d sockets to %s with %d%n",
        writes, faults, early, earlySockets, late, relay.connections());

    assertThat(view).isEqualTo(CLUSTER.versions(ns));
    assertThat(faults).hasSize(4);
    assertThat(late.heap() - early.heap()).isLessThan(5_000_000);
    assertThat(late.threads()).isLessThanOrEqualTo(early.threads() + 8);
    eventually(() -> assertThat(relay.connections()).isLessThanOrEqualTo(earlySockets + 9));
  }

  private Footprint soak(Duration length) throws Exception {
    Instant end = Instant.now().plus(length);
    do {
      if (comingFaults.isEmpty()) {
        List<String> round = new ArrayList<>(List.of("restart", "cut", "silence", "compaction"));
        Collections.shuffle(round, random);
        comingFaults.addAll(round);
      }
      String fault = comingFaults.poll();
      faults.merge(fault, 1, Integer::sum);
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
      // Half of the faults strike while the last one is still being recovered from.
      if (random.nextBoolean()) {
        CLUSTER.awaitEqual(ns, informer, handlers);
      }
    } while (Instant.now().isBefore(end) || (length.toSeconds() > 15 && faults.size() < 4));
    CLUSTER.awaitEqual(ns, informer, handlers);
    return Footprint.measure();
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
