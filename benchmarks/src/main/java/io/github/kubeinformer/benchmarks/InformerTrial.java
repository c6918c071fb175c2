package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** One contender's informer. */
final class InformerTrial implements Trial {
  private final Contender contender;
  private final long buildNanos;
  private final long buildCpu;
  private final long emptyHeap;
  private final Semaphore calls = new Semaphore(0);

  /** The time of each call, by how far its object's version is past the first. */
  private final Map<Long, Long> callTimes = new ConcurrentHashMap<>();

  /** Takes a contender, a kind and a kubeconfig. */
  InformerTrial(List<String> arguments) throws IOException {
    long cpu = Gauges.cpuNanos();
    long began = System.nanoTime();
    contender =
        Contender.of(
            Contender.Name.valueOf(arguments.get(0)),
            Kind.valueOf(arguments.get(1)),
            Path.of(arguments.get(2)));
    buildNanos = System.nanoTime() - began;
    buildCpu = Gauges.cpuNanos() - cpu;
    emptyHeap = Gauges.liveHeap();
  }

  static Fork fork(Contender.Name name, Kind kind, Path kubeconfig, String heap)
      throws IOException {
    return Fork.trying(InformerTrial.class, heap, name, kind, kubeconfig);
  }

  @Override
  public void close() {
    contender.close();
  }

  @Override
  public LongStream obey(String command, int count) throws Exception {
    long cpu = Gauges.cpuNanos();
    long began = System.nanoTime();
    switch (command) {
      case "sync" -> {
        contender.sync();
        return LongStream.of(
            buildNanos + System.nanoTime() - began, buildCpu + Gauges.cpuNanos() - cpu);
      }
      case "idle" -> TimeUnit.SECONDS.sleep(count);
      case "read" -> contender.readOne();
      case "indexes" -> {
        return LongStream.of(contender.useIndexes("team-1"), System.nanoTime() - began);
      }
      case "heap" -> {
        return LongStream.of(Gauges.liveHeap() - emptyHeap, Gauges.resident(false));
      }
      case "digest" -> {
        LongSummaryStatistics all =
            contender
                .identities()
                .mapToLong(
                    identity ->
                        UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).getLeastSignificantBits())
                .summaryStatistics();
        return LongStream.of(all.getCount(), all.getSum());
      }
      case "subscribe" ->
          contender.subscribe(
              version -> {
                callTimes.put(Long.parseLong(version), System.nanoTime());
                calls.release();
              });
      case "calls" -> {
        calls.acquire(count);
        long[] times =
            new TreeMap<>(callTimes).values().stream().mapToLong(Long::longValue).toArray();
        callTimes.clear();
        return LongStream.of(times);
      }
      case "relist" ->
          ((StarterContender) contender).informer().relist().toCompletableFuture().join();
      case "watches" -> ((StarterContender) contender).watchEach(count);
      case "churn" -> {
        return ((StarterContender) contender).churn(count);
      }
      case "footprint" -> {
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(count));
        return LongStream.of(
            ManagementFactory.getThreadMXBean().getPeakThreadCount(), Gauges.resident(true));
      }
      default -> throw new IllegalArgumentException(command);
    }
    return LongStream.of(System.nanoTime() - began);
  }
}
