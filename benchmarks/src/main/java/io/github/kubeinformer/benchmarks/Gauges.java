package io.github.kubeinformer.benchmarks;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** What this JVM has used. */
final class Gauges {
  /** With compressed pointers the heap, and nothing else, is mapped below this address. */
  private static final long ABOVE_HEAP = 32L << 30;

  private Gauges() {}

  static long liveHeap() {
    System.gc();
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  static long cpuNanos() {
    return ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
        .getProcessCpuTime();
  }

  /** Leaves out the compilers and the collector. */
  static Map<Long, Long> cpuNanosByThread() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return LongStream.of(threads.getAllThreadIds())
        .boxed()
        .collect(Collectors.toMap(id -> id, threads::getThreadCpuTime));
  }

  /** Returns what the threads have used since {@link #cpuNanosByThread} returned the mark. */
  static long cpuNanosSince(Map<Long, Long> mark) {
    return cpuNanosByThread().entrySet().stream()
        .mapToLong(
            thread -> Math.max(0, thread.getValue() - mark.getOrDefault(thread.getKey(), 0L)))
        .sum();
  }

  /** Returns resident bytes, by Linux's own count. */
  static long resident(boolean withHeap) throws IOException {
    long kibibytes = 0;
    boolean counted = true;
    for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
      if (line.matches("[0-9a-f]+-.*")) {
        counted =
            withHeap
                || Long.compareUnsigned(
                        Long.parseUnsignedLong(line, 0, line.indexOf('-'), 16), ABOVE_HEAP)
                    >= 0;
      } else if (counted && line.startsWith("Rss:")) {
        kibibytes += Long.parseLong(line.replaceAll("\\D", ""));
      }
    }
    return kibibytes * 1024;
  }
}
