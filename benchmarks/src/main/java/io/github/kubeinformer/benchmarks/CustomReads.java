package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ResourceKey;
import java.io.IOException;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.runner.RunnerException;

/** For JMH: one read of a small custom resource, whose class names its plural or does not. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls fill() first.
public class CustomReads {
  /** A {@link Site} that leaves its plural to fabric8. */
  @Group("acme.test")
  @Version("v1")
  @io.fabric8.kubernetes.model.annotation.Kind("Site")
  public static class Unpluralled extends CustomResource<Site.Spec, Site.Status>
      implements Namespaced {
    private static final long serialVersionUID = 1;
  }

  @Param("0")
  public int objects;

  private final Dice dice = new Dice(7);
  private List<ResourceKey> keys;
  private ReplayServer server;
  private Starter starter;
  private Informer<Site> with;
  private Informer<Unpluralled> without;

  @Setup
  public void fill() throws IOException {
    server = new ReplayServer();
    server.serve(Kind.SITES, Served.of(Kind.SITES.objects(objects)));
    starter = new Starter(server.kubeconfig());
    with = starter.synced(InformerSpec.of(Site.class).inAllNamespaces());
    without = starter.synced(InformerSpec.of(Unpluralled.class).inAllNamespaces());
    keys = with.keys().stream().sorted().toList();
  }

  @TearDown
  public void close() throws IOException {
    starter.close();
    server.close();
  }

  @Benchmark
  public Object withPlural() {
    return with.get(dice.oneOf(keys)).orElseThrow();
  }

  @Benchmark
  public Object withoutPlural() {
    return without.get(dice.oneOf(keys)).orElseThrow();
  }

  static void measure(Size size, Results results) throws RunnerException {
    Jmh jmh = new Jmh(CustomReads.class, size.others(), size);
    jmh.nanos("withPlural")
        .forEach(
            nanos -> results.add("get of a small custom resource with @Plural, µs", nanos / 1000));
    jmh.nanos("withoutPlural")
        .forEach(nanos -> results.add("The same without @Plural, µs", nanos / 1000));
  }
}
