package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.slf4j.LoggerFactory;

/** The JVM that is measured. It answers each line of its input with one line of numbers. */
public final class Measured {
  private final Contender contender;
  private final long buildNanos;
  private final long buildCpu;
  private final long emptyHeap;
  private final Semaphore calls = new Semaphore(0);

  /** The time of each call, by how far its object's version is past the first. */
  private final Map<Long, Long> callTimes = new ConcurrentHashMap<>();

  private Measured(Contender.Name name, Kind kind, Path kubeconfig) throws IOException {
    long cpu = Gauges.cpuNanos();
    long began = System.nanoTime();
    contender = Contender.of(name, kind, kubeconfig);
    buildNanos = System.nanoTime() - began;
    buildCpu = Gauges.cpuNanos() - cpu;
    emptyHeap = Gauges.liveHeap();
  }

  /** Takes a contender, a kind and a kubeconfig. */
  public static void main(String[] arguments) throws Exception {
    Measured measured =
        new Measured(
            Contender.Name.valueOf(arguments[0]),
            Kind.valueOf(arguments[1]),
            Path.of(arguments[2]));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        String[] words = line.split(" ", 2);
        LongStream answer =
            measured.obey(words[0], words.length > 1 ? Integer.parseInt(words[1]) : 0);
        System.out.println(answer.mapToObj(Long::toString).collect(Collectors.joining(" ")));
      }
    } catch (RuntimeException failure) {
      LoggerFactory.getLogger(Measured.class).error("The measurement failed", failure);
    }
    System.exit(0);
  }

  private LongStream obey(String command, int count) throws Exception {
    long cpu = Gauges.cpuNanos();
    long began = System.nanoTime();
    switch (command) {
      case "sync" -> {
        contender.sync();
        return LongStream.of(
            buildNanos + System.nanoTime() - began, buildCpu + Gauges.cpuNanos() - cpu);
      }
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
