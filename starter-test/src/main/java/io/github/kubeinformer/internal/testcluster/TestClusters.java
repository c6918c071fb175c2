package io.github.kubeinformer.internal.testcluster;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.kubeconfig.Access;
import io.github.kubeinformer.internal.client.kubeconfig.Connector;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.informer.Definition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A test's clusters, each on a server of its own. It connects the application to them, whatever
 * server its settings or Secrets name. Thread-safe.
 */
public final class TestClusters implements Connector, AutoCloseable {
  private final Function<String, TestCluster> factory;

  // Guarded by this.
  private final Map<String, TestCluster> byName = new LinkedHashMap<>();
  private List<Definition> expected = List.of();

  /** The factory makes the empty cluster of a name. The application's own is made at once. */
  public TestClusters(Function<String, TestCluster> factory) {
    this.factory = factory;
    byName.put(ObjectId.LOCAL, factory.apply(ObjectId.LOCAL));
  }

  /** Makes it if there is none. */
  public synchronized TestCluster get(String name) {
    if (!byName.containsKey(name)) {
      TestCluster cluster = factory.apply(name);
      byName.put(name, cluster);
      cluster.expect(expected);
    }
    return requireNonNull(byName.get(name));
  }

  public synchronized Map<String, TestCluster> all() {
    return new LinkedHashMap<>(byName);
  }

  /** Has each, and each later one, serve what these informers need. */
  public synchronized void expect(List<Definition> informers) {
    expected = informers;
    byName.values().forEach(cluster -> cluster.expect(informers));
  }

  /** Asks each, and returns the answers by name. */
  public <R> Map<String, R> each(Function<TestCluster, R> question) {
    Map<String, R> answers = new LinkedHashMap<>();
    all().forEach((name, cluster) -> answers.put(name, question.apply(cluster)));
    return answers;
  }

  /**
   * Clears each, and returns whether any had anything. Only the application's own has its Leases.
   */
  public boolean clear(List<ResourceKey> leases) {
    TestCluster own = get(ObjectId.LOCAL);
    return each(cluster -> cluster.clear(cluster.equals(own) ? leases : List.of()))
        .containsValue(true);
  }

  @Override
  public Link connect(String cluster, Supplier<Access> neverUsed) {
    TestCluster target = get(cluster);
    return new Link(target.newClient(), () -> {});
  }

  @Override
  public void close() {
    all().values().forEach(TestCluster::close);
  }
}
