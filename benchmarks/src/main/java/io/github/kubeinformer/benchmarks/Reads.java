package io.github.kubeinformer.benchmarks;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.runner.RunnerException;

/** For JMH: one read of a random pod, by a key that equals the cached one but is not it. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls fill() first.
public class Reads {
  @Param("0")
  public int objects;

  private Informer<? extends HasMetadata> informer;
  private InformerView<String> view;
  private Map<ResourceKey, String> map;
  private io.fabric8.kubernetes.client.informers.cache.Store<? extends HasMetadata> store;
  private ResourceKey[] keys;
  private String[] names;
  private int position;
  private ReplayServer server;
  private StarterContender starter;
  private Fabric8Contender<?> fabric8;

  @Setup
  public void fill() throws IOException {
    server = new ReplayServer();
    server.serve(Kind.PODS, Served.of(Pods.services(objects)));
    starter = new StarterContender(Kind.PODS, server.kubeconfig());
    fabric8 = Fabric8Contender.of(Kind.PODS, server.kubeconfig(), false);
    starter.sync();
    fabric8.sync();
    informer = starter.informer();
    view = informer.view(pod -> pod.getMetadata().getUid());
    map = new ConcurrentHashMap<>(view);
    store = fabric8.informer.getStore();
    List<ResourceKey> shuffled =
        new ArrayList<>(store.list().stream().map(ResourceKey::of).sorted().toList());
    Collections.shuffle(shuffled, new Random(5));
    keys = shuffled.toArray(ResourceKey[]::new);
    names = shuffled.stream().map(ResourceKey::toString).toArray(String[]::new);
  }

  @TearDown
  public void close() throws IOException {
    starter.close();
    fabric8.close();
    server.close();
  }

  private int next() {
    position = position + 1 == keys.length ? 0 : position + 1;
    return position;
  }

  @Benchmark
  public Object get() {
    return informer.get(keys[next()]).orElseThrow();
  }

  @Benchmark
  public Object fabric8Copy() {
    return new PodBuilder((Pod) store.getByKey(names[next()])).build();
  }

  @Benchmark
  public Object fabric8Lookup() {
    return store.getByKey(names[next()]);
  }

  @Benchmark
  public Object viewLookup() {
    return requireNonNull(view.get(keys[next()]));
  }

  @Benchmark
  public Object mapLookup() {
    return requireNonNull(map.get(keys[next()]));
  }

  static void measure(Size size, Results results) throws RunnerException {
    Jmh jmh = new Jmh(Reads.class, size.others(), size);
    String copy = "A pod of the caller's own: get, or lookup and builder copy, µs";
    String lookup = "A shared value: a view's lookup, or the bare lookup, ns";
    jmh.nanos("get").forEach(nanos -> results.add(copy, nanos / 1000));
    jmh.nanos("fabric8Copy")
        .forEach(nanos -> results.add(copy, Contender.Name.FABRIC8, nanos / 1000));
    jmh.nanos("viewLookup").forEach(nanos -> results.add(lookup, nanos));
    jmh.nanos("fabric8Lookup").forEach(nanos -> results.add(lookup, Contender.Name.FABRIC8, nanos));
    jmh.nanos("mapLookup")
        .forEach(nanos -> results.add("A ConcurrentHashMap's lookup of the same keys, ns", nanos));
    results.add("Allocated by a view's lookup, bytes", Math.rint(jmh.bytesAllocated("viewLookup")));
  }
}
