package io.github.kubeinformer.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.springframework.util.Assert;

/** The cases that run against the {@link ReplayServer}. */
record ReplayCases(Size size, Results results) {
  private static final int PER_SECOND = 200;
  private static final List<Integer> HEAPS = List.of(320, 384, 448, 512, 640, 768, 1024);

  void events() throws IOException {
    List<byte[]> pods = Served.of(Pods.services(size.pods()));
    for (int round = 0; round < size.rounds(); round++) {
      for (Contender.Name name : Contender.Name.inRound(round)) {
        eventsTurn(name, pods);
      }
    }
  }

  private void eventsTurn(Contender.Name name, List<byte[]> pods) throws IOException {
    try (ReplayServer server = new ReplayServer();
        Fork fork = InformerTrial.fork(name, Kind.PODS, server.kubeconfig(), RealCases.HEAP)) {
      Replay replay = server.serve(Kind.PODS, pods);
      fork.ask("sync");
      fork.ask("subscribe");
      fork.ask("calls " + size.pods());
      // The first flood warms the JVM up.
      flood(replay, fork);
      results.add("Handler calls a second (replayed)", name, flood(replay, fork));
      long[] delays = trickle(replay, fork);
      results.add(
          "Median from event to handler, ms (replayed)", name, delays[delays.length / 2] / 1e6);
      results.add(
          "p99 from event to handler, ms (replayed)", name, delays[delays.length * 99 / 100] / 1e6);
      results.checkSame("events", fork, size.pods());
    }
  }

  /** Times are comparable between processes, since both read the system's monotonic clock. */
  private double flood(Replay replay, Fork fork) throws IOException {
    replay.update(0, size.pods());
    long began = System.nanoTime();
    long[] calls = fork.ask("calls " + size.pods());
    Assert.state(calls.length == size.pods(), "Events were merged or repeated.");
    return calls.length * 1e9 / (LongStream.of(calls).max().orElseThrow() - began);
  }

  private long[] trickle(Replay replay, Fork fork) throws IOException {
    long[] sent = new long[Math.max(20, PER_SECOND * size.seconds())];
    long began = System.nanoTime();
    for (int i = 0; i < sent.length; i++) {
      LockSupport.parkNanos(
          began + TimeUnit.SECONDS.toNanos(i + 1) / PER_SECOND - System.nanoTime());
      replay.update(i, i + 1);
      sent[i] = System.nanoTime();
    }
    long[] called = fork.ask("calls " + sent.length);
    return IntStream.range(0, sent.length).mapToLong(i -> called[i] - sent[i]).sorted().toArray();
  }

  void scale() throws IOException {
    List<byte[]> pods = Served.of(Pods.services(size.most()));
    String most = "%,d pods".formatted(size.most());
    for (int round = 0; round < size.rounds(); round++) {
      long[] few = syncAndRelist(pods.subList(0, size.most() / 10), HEAPS.get(0), 10);
      long[] all = syncAndRelist(pods, HEAPS.get(0), 10);
      results.add(
          most + " in -Xmx" + HEAPS.get(0) + "m: time to synced, s (replayed)", all[0] / 1e9);
      results.add(most + ": live heap, MB", all[1] / 1e6);
      results.add(most + ": relist with 10% changed, s", all[2] / 1e9);
      results.add(most + " ÷ a tenth as many: time", (double) all[0] / few[0]);
      results.add(most + " ÷ a tenth as many: heap", (double) all[1] / few[1]);
    }
    for (int heap : HEAPS) {
      try {
        syncAndRelist(pods, heap, 1);
        results.add(most + ": least -Xmx tried that passes a relist with all changed, MB", heap);
        return;
      } catch (Fork.EndedException outOfMemory) {
        System.err.println(heap + " MB: " + outOfMemory.getMessage());
      }
    }
    throw new IllegalStateException("No heap was enough.");
  }

  /** Returns the time to synced, the heap with indexes, and the time of the relist. */
  private long[] syncAndRelist(List<byte[]> pods, int megabytes, int changeEvery)
      throws IOException {
    try (ReplayServer server = new ReplayServer();
        Fork fork =
            InformerTrial.fork(
                Contender.Name.STARTER, Kind.PODS, server.kubeconfig(), megabytes + "m")) {
      Replay replay = server.serve(Kind.PODS, pods);
      long sync = fork.ask("sync")[0];
      fork.ask("indexes");
      long heap = fork.ask("heap")[0];
      replay.changeSilently(changeEvery, 1);
      long relist = fork.ask("relist")[0];
      results.checkSame("scale " + pods.size() + " " + changeEvery, fork, pods.size());
      return new long[] {sync, heap, relist};
    }
  }

  /** The dictionary is chosen among services, which batch jobs then replace one by one. */
  void replaced() throws IOException {
    List<byte[]> jobs = Served.of(Pods.batchJobs(size.pods()));
    for (boolean replacing : List.of(true, false)) {
      try (ReplayServer server = new ReplayServer();
          Fork fork =
              InformerTrial.fork(
                  Contender.Name.STARTER, Kind.PODS, server.kubeconfig(), RealCases.HEAP)) {
        Replay replay =
            server.serve(Kind.PODS, replacing ? Served.of(Pods.services(size.pods())) : jobs);
        fork.ask("sync");
        fork.ask("indexes");
        fork.ask("subscribe");
        fork.ask("calls " + size.pods());
        if (replacing) {
          replay.replace(jobs);
          fork.ask("calls " + size.pods());
        }
        results.add(
            "Live heap per batch pod "
                + (replacing ? "that replaced a service's" : "after a fresh start")
                + ", bytes (replayed)",
            (double) fork.ask("heap")[0] / size.pods());
        results.checkSame("replaced " + replacing, fork, size.pods());
      }
    }
  }
}
