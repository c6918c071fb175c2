package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.Pod;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ResourceKey;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.runner.RunnerException;
import org.springframework.util.Assert;

/** For JMH: the ten pods of a random workload, by its selector and by their keys. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls fill() first.
public class SelectorReads {
  private static final int MATCHES = 10;

  @Param("0")
  public int objects;

  private final Dice dice = new Dice(6);
  private List<Map.Entry<String, List<ResourceKey>>> workloads;
  private ReplayServer server;
  private Starter starter;
  private Informer<Pod> pods;

  @Setup
  public void fill() throws IOException {
    server = new ReplayServer();
    server.serve(Kind.PODS, Served.of(Pods.services(objects)));
    starter = new Starter(server.kubeconfig());
    pods = starter.synced(InformerSpec.of(Pod.class).inAllNamespaces());
    workloads =
        pods.stream()
            .collect(
                Collectors.groupingBy(
                    SelectorReads::selectorOf,
                    TreeMap::new,
                    Collectors.mapping(ResourceKey::of, Collectors.toList())))
            .entrySet()
            .stream()
            .filter(workload -> workload.getValue().size() == MATCHES)
            .toList();
    Assert.state(bySelector().size() == MATCHES, "The selector finds other pods.");
  }

  private static String selectorOf(Pod pod) {
    return Stream.of("app.kubernetes.io/name", "pod-template-hash")
        .map(label -> label + "=" + pod.getMetadata().getLabels().get(label))
        .collect(Collectors.joining(","));
  }

  @TearDown
  public void close() throws IOException {
    starter.close();
    server.close();
  }

  @Benchmark
  public List<Pod> bySelector() {
    return pods.list(dice.oneOf(workloads).getKey());
  }

  @Benchmark
  public List<Pod> byKeys() {
    return dice.oneOf(workloads).getValue().stream()
        .map(key -> pods.get(key).orElseThrow())
        .toList();
  }

  static void measure(Size size, Results results) throws RunnerException {
    Jmh jmh = new Jmh(SelectorReads.class, size.pods(), size);
    String measure = "list(selector) that matches 10 of %,d pods, µs".formatted(size.pods());
    jmh.nanos("bySelector").forEach(nanos -> results.add(measure, nanos / 1000));
    jmh.nanos("byKeys").forEach(nanos -> results.add("get of those 10, µs", nanos / 1000));
  }
}
