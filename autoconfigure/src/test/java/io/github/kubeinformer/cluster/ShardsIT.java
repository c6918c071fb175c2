package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerLeadershipChangedEvent;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.event.EventListener;
import org.springframework.util.StringUtils;

/**
 * Sharded replicas in processes of their own, with the default lease timing. How long a hand-over
 * may take is tested on virtual time, in {@code HandOverTimeTest}.
 */
@SideBySide
@Order(1)
@Patient
class ShardsIT {
  @RegisterExtension static final RealCluster CLUSTER = new RealCluster();

  private static final int OBJECTS = 900;
  private static final int CHANGING = 24;
  private static final Duration SLOW_WORK = Duration.ofMillis(1500);
  private static final Pattern CALL = Pattern.compile("call (\\S+) (\\d+) (-?\\d+) (-?\\d+)\n");

  private final String ns = CLUSTER.namespace();
  private final List<Jvm> replicas = new ArrayList<>();

  static class Replica {
    public static void main(String[] settings) {
      App app =
          new App(List.of(settings), "spring.application.name=shop", "informers.watch.configmaps=");
      app.registerShutdownHook();
      app.with(Replica.class);
      eventually(() -> assertThat(app.isReady()).isTrue());
      System.out.println("ready");
    }

    @EventListener
    void changed(InformerLeadershipChangedEvent event) {
      System.out.println("owns " + event.ownedShards() + ".");
    }

    /** An object that changes is nearly always in a call. Processes share the monotonic clock. */
    @InformerHandler(sharded = true, concurrency = CHANGING)
    void work(InformerEvent<ConfigMap> event) {
      long began = System.nanoTime();
      if (!event.resource().getData().get("value").equals("0")) {
        LockSupport.parkNanos(SLOW_WORK.toNanos());
      }
      System.out.print(
          "call %s %s %d %d\n"
              .formatted(
                  event.key().name(),
                  event.resource().getMetadata().getResourceVersion(),
                  began,
                  System.nanoTime()));
    }
  }

  private record Handled(String name, String version, long began, long ended) {}

  @AfterEach
  void end() throws IOException {
    for (Jvm replica : replicas) {
      replica.close();
    }
  }

  private Jvm replica(int shards) throws IOException {
    List<String> settings = new ArrayList<>(CLUSTER.connection(ns));
    settings.add("informers.sharding.shards=" + shards);
    Jvm replica = new Jvm(Replica.class, "96m", settings);
    replicas.add(replica);
    return replica;
  }

  private static void slowly(ThrowingRunnable assertion) {
    Waits.within(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(300))
        .untilAsserted(assertion);
  }

  private static List<Handled> calls(Jvm replica) throws IOException {
    return CALL.matcher(replica.output())
        .results()
        .map(
            call ->
                new Handled(
                    call.group(1),
                    call.group(2),
                    Long.parseLong(call.group(3)),
                    Long.parseLong(call.group(4))))
        .toList();
  }

  private List<Lease> leases() {
    return CLUSTER.admin.leases().inNamespace(ns).list().getItems();
  }

  private static List<String> shardsOf(Lease lease) {
    return List.of(
        StringUtils.commaDelimitedListToStringArray(
            lease.getMetadata().getAnnotations().get("kubeinformer.github.io/shards")));
  }

  private ZonedDateTime earliestRenewalOfAnOwner() {
    return leases().stream()
        .filter(lease -> !shardsOf(lease).isEmpty())
        .map(lease -> lease.getSpec().getRenewTime())
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  /** Waits until the Leases that are being renewed claim so many shards each, and none twice. */
  private List<List<String>> awaitShares(Integer... sizes) {
    List<List<String>> shares = new ArrayList<>();
    slowly(
        () -> {
          ZonedDateTime recently = ZonedDateTime.now().minusSeconds(8);
          shares.clear();
          leases().stream()
              .filter(lease -> lease.getSpec().getRenewTime().isAfter(recently))
              .map(ShardsIT::shardsOf)
              .filter(share -> !share.isEmpty())
              .forEach(shares::add);
          assertThat(shares).map(List::size).containsExactlyInAnyOrder(sizes);
          assertThat(shares).flatMap(share -> share).doesNotHaveDuplicates();
        });
    return shares;
  }

  /** Runs a step while objects change, and then checks all calls so far. */
  private void underChanges(Runnable step) throws Exception {
    AtomicInteger value = new AtomicInteger();
    AtomicBoolean changing = new AtomicBoolean(true);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () ->
                Waits.within(Duration.ofMinutes(10))
                    .pollInterval(Duration.ofMillis(50))
                    .until(
                        () -> {
                          CLUSTER
                              .admin
                              .configMaps()
                              .inNamespace(ns)
                              .withName("item-" + value.incrementAndGet() % CHANGING)
                              .patch(
                                  PatchContext.of(PatchType.JSON_MERGE),
                                  Wire.json("{'data':{'value':'%d'}}", System.nanoTime()));
                          return !changing.get() && value.get() > CHANGING;
                        }),
            task -> new Thread(task).start());
    try {
      step.run();
    } finally {
      changing.set(false);
    }
    Waits.join(writer);
    awaitLastStatesHandledWithoutOverlap();
  }

  private void awaitLastStatesHandledWithoutOverlap() {
    Map<ResourceKey, String> last = CLUSTER.versions(ns);
    Map<String, List<Handled>> byName = new HashMap<>();
    slowly(
        () -> {
          byName.clear();
          for (Jvm replica : replicas) {
            calls(replica)
                .forEach(
                    call ->
                        byName.computeIfAbsent(call.name(), none -> new ArrayList<>()).add(call));
          }
          assertThat(
                  last.entrySet().stream()
                      .filter(
                          state ->
                              byName.getOrDefault(state.getKey().name(), List.of()).stream()
                                  .noneMatch(call -> call.version().equals(state.getValue()))))
              .isEmpty();
        });
    for (List<Handled> calls : byName.values()) {
      calls.sort(Comparator.comparingLong(Handled::began));
      for (int i = 1; i < calls.size(); i++) {
        assertThat(calls.get(i).began())
            .as("%s", calls.subList(i - 1, i + 1))
            .isGreaterThan(calls.get(i - 1).ended());
      }
    }
  }

  /** Ends a replica, and waits until the others have all its shards and have caught up. */
  private void handOver(Jvm leaving, Consumer<Process> end, List<Jvm> others) {
    end.accept(leaving.process);
    leaving.process.onExit().join();
    slowly(
        () -> {
          int owned = 0;
          for (Jvm other : others) {
            owned +=
                Pattern.compile("owns (\\d+)\\.")
                    .matcher(other.output())
                    .results()
                    .map(took -> Integer.parseInt(took.group(1)))
                    .reduce(0, (earlier, later) -> later);
          }
          assertThat(owned).isEqualTo(32);
        });
  }

  @Test
  void replicasShareTheWorkThroughAJoinAStopAKillAnOutageAndAChangeOfTheCount() throws Exception {
    Jvm first = replica(32);
    Jvm second = replica(32);
    Jvm third = replica(32);
    awaitShares(11, 11, 10);
    IntStream.range(0, OBJECTS)
        .forEach(i -> CLUSTER.admin.resource(Samples.configMap(ns, "item-" + i, "0")).create());
    awaitLastStatesHandledWithoutOverlap();
    for (Jvm replica : replicas) {
      assertThat(calls(replica)).hasSizeBetween(OBJECTS / 4, OBJECTS * 5 / 12);
    }

    List<List<String>> before = awaitShares(11, 11, 10);
    Jvm fourth = replica(32);
    underChanges(
        () ->
            assertThat(awaitShares(8, 8, 8, 8))
                .as("a join moves only what the newcomer gets")
                .filteredOn(
                    share -> before.stream().anyMatch(earlier -> earlier.containsAll(share)))
                .hasSize(3));
    underChanges(() -> handOver(first, Process::destroy, List.of(second, third, fourth)));
    assertThat(first.output()).contains("Released Lease");
    underChanges(
        () -> {
          ZonedDateTime expiry = earliestRenewalOfAnOwner().plusSeconds(15);
          handOver(second, Process::destroyForcibly, List.of(third, fourth));
          assertThat(ZonedDateTime.now()).as("the Lease is waited out").isAfter(expiry);
        });
    slowly(() -> assertThat(leases()).as("those of departed replicas are removed").hasSize(2));

    CLUSTER.stopApi();
    Waits.within(Duration.ofMinutes(3))
        .pollInterval(Duration.ofSeconds(1))
        .during(Duration.ofMinutes(1))
        .until(() -> third.process.isAlive() && fourth.process.isAlive());
    assertThat(List.of(third.output(), fourth.output()))
        .allMatch(log -> log.contains("No longer sharing the work"));
    CLUSTER.startApi();
    underChanges(() -> awaitShares(16, 16));

    Jvm recut = replica(5);
    underChanges(
        () -> {
          slowly(
              () ->
                  assertThat(recut.output())
                      .contains("ready", "Replicas with 32 shards are running"));
          handOver(third, Process::destroy, List.of(fourth));
          slowly(() -> assertThat(calls(recut)).isEmpty());
          fourth.process.destroy();
          awaitShares(5);
        });
    slowly(
        () ->
            assertThat(calls(recut).stream().map(Handled::name).distinct().count())
                .isEqualTo(OBJECTS));
    awaitLastStatesHandledWithoutOverlap();
  }
}
