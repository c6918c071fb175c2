package io.github.kubeinformer.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.runner.RunnerException;
import org.springframework.util.Assert;

/** For JMH: a random host in a derived view, and in a {@link ConcurrentHashMap} of its entries. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls fill() first.
public class JoinLookups {
  @Param("0")
  public int objects;

  private final Dice dice = new Dice(7);
  private ReplayServer server;
  private DerivedTable routes;
  private Map<String, Routes.Backend> view;
  private Map<String, Routes.Backend> map;
  private List<String> hosts;

  @Setup
  public void fill() throws IOException {
    server = new ReplayServer();
    for (Kind kind : List.of(Kind.INGRESSES, Kind.SERVICES, Kind.SLICES)) {
      server.serve(kind, Served.of(kind.objects(objects)));
    }
    routes = new DerivedTable(server.kubeconfig(), false);
    view = routes.table();
    map = new ConcurrentHashMap<>(view);
    hosts = IntStream.range(0, objects).mapToObj(Routes::host).toList();
    Assert.state(map.keySet().containsAll(hosts), "Some routes are missing.");
    // Both tables then lie in memory as they would in a server that has run for a while.
    Gauges.liveHeap();
  }

  @TearDown
  public void close() throws IOException {
    routes.close();
    server.close();
  }

  @Benchmark
  public Routes.@Nullable Backend inView() {
    return view.get(dice.oneOf(hosts));
  }

  @Benchmark
  public Routes.@Nullable Backend inMap() {
    return map.get(dice.oneOf(hosts));
  }

  static void measure(Size size, Results results) throws RunnerException {
    for (int count : size.withTenth(20_000)) {
      Jmh jmh = new Jmh(JoinLookups.class, count, size);
      String measure = "%,d routes: a lookup".formatted(count);
      jmh.nanos("inView").forEach(nanos -> results.add(measure + ", ns", nanos));
      jmh.nanos("inMap")
          .forEach(nanos -> results.add(measure + ", ns", Contender.Name.FABRIC8, nanos));
      results.add(measure + ", bytes allocated", jmh.bytesAllocated("inView"));
    }
  }
}
