package io.github.kubeinformer.benchmarks;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.springframework.util.Assert;

/**
 * Looks up random hosts in a derived view, and in a {@link ConcurrentHashMap} of its entries. The
 * two take turns in one JVM, so that a change in the machine's speed is one for both.
 */
final class JoinLookups implements Trial {
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private final Dice dice = new Dice(7);
  private final DerivedTable routes;
  private final Map<String, Routes.Backend> view;
  private final Map<String, Routes.Backend> map;
  private final List<String> hosts;

  /** Takes a kubeconfig. */
  JoinLookups(List<String> arguments) {
    routes = new DerivedTable(Path.of(arguments.get(0)), false);
    view = routes.table();
    map = new ConcurrentHashMap<>(view);
    hosts = IntStream.range(0, map.size()).mapToObj(Routes::host).toList();
    // Both tables then lie in memory as they would in a server that has run for a while.
    Gauges.liveHeap();
  }

  static void measure(Size size, Results results) throws IOException {
    int lookups = size.orFew(500_000);
    for (int count : size.withTenth(20_000)) {
      String measure = "%,d routes: a lookup".formatted(count);
      try (ReplayServer server = new ReplayServer()) {
        for (Kind kind : List.of(Kind.INGRESSES, Kind.SERVICES, Kind.SLICES)) {
          server.serve(kind, Served.of(kind.objects(count)));
        }
        try (Fork fork = Fork.trying(JoinLookups.class, RealCases.HEAP, server.kubeconfig())) {
          // The early turns warm the JVM up.
          for (int turn = -7 * size.seconds(); turn <= 5 * size.seconds(); turn++) {
            long[] cost = fork.ask("look-up " + lookups);
            if (turn >= 0) {
              results.add(measure + ", ns", (double) cost[0] / lookups);
              results.add(measure + ", ns", Contender.Name.FABRIC8, (double) cost[1] / lookups);
              results.add(measure + ", bytes allocated", (double) cost[2] / lookups);
            }
          }
        }
      }
    }
  }

  /** Returns the CPU time in the view, that in the map, and the bytes that the view allocated. */
  @Override
  public LongStream obey(String command, int count) {
    long bytes = THREADS.getCurrentThreadAllocatedBytes();
    long began = THREADS.getCurrentThreadCpuTime();
    int found = inView(count);
    long between = THREADS.getCurrentThreadCpuTime();
    long allocated = THREADS.getCurrentThreadAllocatedBytes() - bytes;
    Assert.state(found + inMap(count) == 2 * count, "Some routes are missing.");
    return LongStream.of(between - began, THREADS.getCurrentThreadCpuTime() - between, allocated);
  }

  // Each has a loop of its own, which the compiler sees with one class of map, as in an
  // application.

  private int inView(int count) {
    int found = 0;
    for (int i = 0; i < count; i++) {
      found += view.get(dice.oneOf(hosts)) == null ? 0 : 1;
    }
    return found;
  }

  private int inMap(int count) {
    int found = 0;
    for (int i = 0; i < count; i++) {
      found += map.get(dice.oneOf(hosts)) == null ? 0 : 1;
    }
    return found;
  }

  @Override
  public void close() {
    routes.close();
  }
}
