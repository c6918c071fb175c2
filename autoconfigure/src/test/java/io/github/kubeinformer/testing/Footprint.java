package io.github.kubeinformer.testing;

import java.lang.management.ManagementFactory;

/** What this JVM holds: live heap in bytes, and the library's threads. */
public record Footprint(long heap, long threads) {

  public static Footprint measure() {
    System.gc();
    System.gc();
    long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    return new Footprint(heap, threadsNamed("informer-"));
  }

  public static long threadsNamed(String prefix) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith(prefix))
        .count();
  }
}
