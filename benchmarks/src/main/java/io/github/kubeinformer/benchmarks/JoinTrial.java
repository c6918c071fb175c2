package io.github.kubeinformer.benchmarks;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The JVM that keeps one contender's routing table. {@link JoinCases} asks the questions. */
final class JoinTrial implements Trial {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final RoutingTable routes;
  private final long[] startUp;

  /** When each value was first seen, by the version of its slice. */
  private final SortedMap<Long, Long> arrivals = new ConcurrentSkipListMap<>();

  private final CompletableFuture<Long> newRoute = new CompletableFuture<>();
  private final AtomicLong counted = new AtomicLong();
  private Map<Long, Long> mark = Map.of();
  private long computedBefore;
  private String lastChanged = "";

  /** Takes a kubeconfig, a contender's name, and whether each route reads the certificate. */
  JoinTrial(List<String> arguments) {
    Path kubeconfig = Path.of(arguments.get(0));
    Contender.Name name = Contender.Name.valueOf(arguments.get(1));
    boolean withCertificate = Boolean.parseBoolean(arguments.get(2));
    long cpu = Gauges.cpuNanos();
    long began = System.nanoTime();
    routes =
        name == Contender.Name.STARTER
            ? new DerivedTable(kubeconfig, withCertificate)
            : new HandWrittenTable(kubeconfig, name != Contender.Name.FABRIC8, withCertificate);
    startUp = new long[] {Gauges.cpuNanos() - cpu, System.nanoTime() - began};
  }

  @Override
  public LongStream obey(String command, int count) throws InterruptedException {
    return switch (command) {
      case "start-up" -> LongStream.of(startUp[0], startUp[1], Gauges.liveHeap());
      case "digest" ->
          LongStream.of(routes.table().size(), new HashMap<>(routes.table()).hashCode());
      case "mark" -> {
        lastChanged = Routes.host(count);
        computedBefore = routes.computations();
        mark = Gauges.cpuNanosByThread();
        yield LongStream.empty();
      }
      case "computed" ->
          cpuUntil(() -> requireNonNull(routes.table().get(lastChanged)).version() == count);
      case "follow" -> follow(Routes.host(count));
      case "arrivals" -> {
        until(() -> arrivals.size() >= count);
        yield arrivals.values().stream().mapToLong(Long::longValue);
      }
      case "renewed" -> {
        until(
            () -> routes.table().values().stream().allMatch(it -> it.certificate() == count), 100);
        yield LongStream.of(routes.computations() - computedBefore, newRoute.join());
      }
      case "count" -> count();
      case "counted" -> cpuUntil(() -> counted.get() == count);
      case "stall" -> stall(count);
      case "wait" -> waitFor(count);
      default -> throw new IllegalArgumentException(command);
    };
  }

  private DerivedTable derived() {
    return (DerivedTable) routes;
  }

  private LongStream follow(String newHost) throws InterruptedException {
    routes.follow(
        (host, backend) -> {
          long now = System.nanoTime();
          arrivals.putIfAbsent(backend.version(), now);
          if (host.equals(newHost)) {
            newRoute.complete(now);
          }
        });
    return LongStream.empty();
  }

  /** Replaces the join with one key that every slice gives. */
  private LongStream count() {
    derived().view.close();
    DerivedView<String, Long> all =
        derived()
            .slices
            .derive(
                "count",
                (slice, out) -> {
                  out.accept("all", Routes.versionOf(slice));
                  counted.set(Routes.versionOf(slice));
                });
    all.whenSynced().toCompletableFuture().join();
    return LongStream.of(all.count("all"));
  }

  /** Each subscriber takes a hundred entries, or all, and then asks for no more. */
  private LongStream stall(int subscribers) throws InterruptedException {
    int demand = Math.min(100, routes.table().size());
    AtomicLong received = new AtomicLong();
    return footprint(
        () -> {
          List<CompletableFuture<Flow.Subscription>> all =
              Stream.generate(() -> derived().subscribe(demand, any -> received.incrementAndGet()))
                  .limit(subscribers)
                  .toList();
          return () -> all.forEach(subscription -> subscription.join().cancel());
        },
        () -> received.get() == (long) demand * subscribers);
  }

  private LongStream waitFor(int waits) throws InterruptedException {
    AtomicLong tested = new AtomicLong();
    Informer<EndpointSlice> slices = derived().slices;
    return footprint(
        () -> {
          List<CompletableFuture<EndpointSlice>> all =
              slices.stream()
                  .limit(waits)
                  .map(
                      slice ->
                          slices.whenMatches(
                              slice, any -> tested.incrementAndGet() < 0, Duration.ofHours(1)))
                  .map(CompletionStage::toCompletableFuture)
                  .toList();
          return () -> all.forEach(wait -> wait.cancel(false));
        },
        () -> tested.get() == waits);
  }

  /** Returns the threads that some work adds at its peak, its heap, and the heap left after it. */
  private static LongStream footprint(Supplier<Runnable> begin, BooleanSupplier begun)
      throws InterruptedException {
    long heap = Gauges.liveHeap();
    int threads = THREADS.getThreadCount();
    THREADS.resetPeakThreadCount();
    long held = heapWhile(begin.get(), begun);
    int peak = THREADS.getPeakThreadCount();
    TimeUnit.MILLISECONDS.sleep(500);
    return LongStream.of(peak - threads, held - heap, Gauges.liveHeap() - heap);
  }

  private static long heapWhile(Runnable end, BooleanSupplier begun) throws InterruptedException {
    until(begun);
    long held = Gauges.liveHeap();
    end.run();
    return held;
  }

  /** Leaves out this thread, which only polls. */
  private LongStream cpuUntil(BooleanSupplier done) throws InterruptedException {
    until(done);
    long own =
        THREADS.getCurrentThreadCpuTime() - mark.getOrDefault(Thread.currentThread().getId(), 0L);
    return LongStream.of(Gauges.cpuNanosSince(mark) - own);
  }

  private static void until(BooleanSupplier done) throws InterruptedException {
    until(done, 5);
  }

  private static void until(BooleanSupplier done, int pauseMillis) throws InterruptedException {
    while (!done.getAsBoolean()) {
      TimeUnit.MILLISECONDS.sleep(pauseMillis);
    }
  }

  @Override
  public void close() {
    routes.close();
  }
}
