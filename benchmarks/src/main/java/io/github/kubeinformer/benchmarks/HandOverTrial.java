package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.internal.delivery.HandlerLimits;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.engine.EngineSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** One replica of a leader-only reconciler, with a watch for each of many namespaces. */
final class HandOverTrial implements Trial {
  private static final String LABEL = "tenant";
  private static final int WRITES_A_SECOND = 200;
  private static final int WRITERS = 8;

  private final Semaphore runs = new Semaphore(0);
  private final RequestCount requests = new RequestCount("/sites");
  private final Starter starter;

  /** Takes a kubeconfig. */
  HandOverTrial(List<String> arguments) {
    LeaseSettings usual = LeaseSettings.DEFAULTS;
    LeaseSettings terms =
        new LeaseSettings(
            "hand-over",
            "default",
            usual.leaseDuration(),
            usual.renewDeadline(),
            usual.retryPeriod(),
            1);
    starter =
        new Starter(
            Starter.ownClient(Path.of(arguments.get(0)), requests),
            new EngineSettings(terms.name(), List.of(), terms, HandlerLimits.DEFAULTS));
    starter
        .synced(InformerSpec.of(Site.class).inNamespacesMatching(LABEL))
        .reconcile(ReconcilerOptions.defaults(), (site, run) -> runs.release());
  }

  static void measure(RealServer server, Size size, Results results)
      throws IOException, InterruptedException {
    int watches = size.watches();
    for (int i = 0; i < watches; i++) {
      String name = "tenant-" + i;
      server.fill(name, Kind.SITES, 1);
      server
          .admin()
          .namespaces()
          .withName(name)
          .patch(merge(), "{\"metadata\":{\"labels\":{\"" + LABEL + "\":\"\"}}}");
    }
    ScheduledExecutorService writers = Executors.newScheduledThreadPool(WRITERS);
    try (Fork first = replica(server)) {
      first.ask("runs " + watches);
      try (Fork second = replica(server)) {
        AtomicLong writes = keepEtcdBusy(server, writers);
        List<Fork> replicas = List.of(first, second);
        for (int round = 0; round < size.rounds(); round++) {
          Fork leader = replicas.get(round % 2);
          Fork follower = replicas.get(1 - round % 2);
          // The watches of both are long again by then, and end at different times.
          TimeUnit.SECONDS.sleep(size.seconds());
          leader.ask("stop");
          long[] before = follower.ask("costs");
          long began = System.nanoTime();
          long writesBefore = writes.get();
          follower.ask("runs 1");
          double seconds = (System.nanoTime() - began) / 1e9;
          results.add("Hand-over with %,d watches: first run, s".formatted(watches), seconds);
          results.add(
              "Writes a second meanwhile", (double) (writes.get() - writesBefore) / seconds);
          long[] after = follower.ask("costs");
          results.add("The new leader's CPU meanwhile, s", (after[0] - before[0]) / 1e9);
          results.add("Its requests for objects meanwhile", (double) (after[1] - before[1]));
          follower.ask("runs " + (watches - 1));
          results.add("Until every object has had a run, s", (System.nanoTime() - began) / 1e9);
          leader.ask("start");
        }
      }
    } finally {
      writers.shutdownNow();
    }
  }

  /** Returns the count of writes. They are of a kind that no replica watches. */
  @SuppressWarnings("FutureReturnValueIgnored") // A writer that fails shows in the count.
  private static AtomicLong keepEtcdBusy(RealServer server, ScheduledExecutorService writers) {
    AtomicLong writes = new AtomicLong();
    for (int i = 0; i < WRITERS; i++) {
      long period = 1000L * WRITERS / WRITES_A_SECOND;
      writers.scheduleAtFixedRate(
          () -> {
            server.storage().put("/busy", Long.toString(writes.get()));
            writes.incrementAndGet();
          },
          i * period / WRITERS,
          period,
          TimeUnit.MILLISECONDS);
    }
    return writes;
  }

  private static PatchContext merge() {
    return PatchContext.of(PatchType.JSON_MERGE);
  }

  private static Fork replica(RealServer server) throws IOException {
    return Fork.trying(HandOverTrial.class, RealCases.HEAP, server.kubeconfig());
  }

  @Override
  public LongStream obey(String command, int count) throws InterruptedException {
    switch (command) {
      case "runs" -> runs.acquire(count);
      case "stop" -> {
        starter.stopHandlers().toCompletableFuture().join();
        runs.drainPermits();
      }
      case "costs" -> {
        return LongStream.of(Gauges.cpuNanos(), requests.sent());
      }
      case "start" -> starter.engine.startHandlers();
      default -> throw new IllegalArgumentException(command);
    }
    return LongStream.of(0);
  }

  @Override
  public void close() {
    starter.close();
  }
}
