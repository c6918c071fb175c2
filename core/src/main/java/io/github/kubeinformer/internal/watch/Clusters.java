package io.github.kubeinformer.internal.watch;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.InformerClusters;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.internal.binding.Binding;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.ControlLock;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.protocol.WatchLength;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An application's clusters, as they come and go. Thread-safe. Each change takes the control lock,
 * and questions take none.
 */
public final class Clusters implements InformerClusters {
  private static final Logger log = LoggerFactory.getLogger(Clusters.class);

  /** Is told of each change, under the control lock. */
  public interface Follower {
    void added(Cluster cluster);

    void removed(Cluster cluster);

    /** All that there were at the start have been added. */
    void completed();
  }

  private final Threads threads;
  private final ControlLock control;
  private final WatchLength length;
  private final Cluster own;
  private final Map<String, String> refusals = new ConcurrentSkipListMap<>();

  // Written under the control lock.
  private final Map<String, Cluster> byName = new ConcurrentSkipListMap<>();
  private volatile CompletableFuture<Void> complete = CompletableFuture.completedFuture(null);

  // Guarded by the control lock.
  private Optional<Follower> follower = Optional.empty();
  private boolean paused;

  /** Binds objects with the modules and mix-ins of the own client. */
  public Clusters(KubernetesClient own, Threads threads, WatchLength length) {
    this(own, new Binding(own.getKubernetesSerialization()), threads, length);
  }

  public Clusters(KubernetesClient own, Binding binding, Threads threads, WatchLength length) {
    this.threads = threads;
    this.length = length;
    this.control = threads.control();
    this.own = new Cluster(ObjectId.LOCAL, own, binding, threads, length);
    byName.put(ObjectId.LOCAL, this.own);
  }

  /** Returns the name, if a cluster can have it. */
  public static String checkName(String name) {
    if (!name.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,252}")) {
      throw new ConfigurationException(
          Text.quoted(name) + " cannot be a cluster's name.",
          "Use at most 253 letters, digits, dots, dashes and underscores.");
    }
    return name;
  }

  /** Says that there is none of this name. */
  public static ConfigurationException unknown(String name, Collection<String> known) {
    return new ConfigurationException(
        "There is no cluster " + Text.quoted(name) + ".",
        Text.suggestion(name, known)
            + "Use one of "
            + Text.printable(known)
            + ", or name it under informers.clusters.");
  }

  public List<Cluster> all() {
    return List.copyOf(byName.values());
  }

  /** Returns the application's own, which also has its Leases. */
  public Cluster own() {
    return own;
  }

  public Cluster get(String name) {
    return Optional.ofNullable(byName.get(name))
        .orElseThrow(
            () ->
                isComplete()
                    ? unknown(name, names())
                    : new InformerNotSyncedException(
                        "There is no cluster "
                            + Text.quoted(name)
                            + " yet: the Secrets that name clusters have not been listed."));
  }

  @Override
  public Set<String> names() {
    return Collections.unmodifiableSet(new TreeSet<>(byName.keySet()));
  }

  @Override
  public KubernetesClient client(String cluster) {
    return get(cluster).client();
  }

  @Override
  public AutoCloseable add(String name, KubernetesClient client) {
    return add(name, client, () -> {})::run;
  }

  /** Returns what removes it. {@code whenUnused} then runs on a handler thread. */
  @SuppressWarnings("FutureReturnValueIgnored") // It has no watch yet.
  public Runnable add(String name, KubernetesClient client, Runnable whenUnused) {
    return control.get(
        () -> {
          if (byName.containsKey(checkName(name))) {
            throw new ConfigurationException(
                "There is a cluster " + Text.quoted(name) + " already.", "Choose another name.");
          }
          Cluster cluster = new Cluster(name, client, own.binding(), threads, length);
          if (paused) {
            cluster.watches().pause();
          }
          byName.put(name, cluster);
          log.info("Added cluster {}.", Text.quoted(name));
          follower.ifPresent(told -> told.added(cluster));
          return () -> remove(cluster, whenUnused);
        });
  }

  private void remove(Cluster cluster, Runnable whenUnused) {
    control.run(
        () -> {
          if (byName.remove(cluster.name(), cluster)) {
            CompletableFuture<Void> hungUp = cluster.watches().pause();
            follower.ifPresent(told -> told.removed(cluster));
            log.info("Removed cluster {}.", Text.quoted(cluster.name()));
            Stages.onDone(hungUp, failure -> threads.handlers().execute(whenUnused));
          }
        });
  }

  /** Has the one follower told of all that is so now, and then of changes. */
  public void follow(Follower told) {
    control.run(
        () -> {
          follower = Optional.of(told);
          byName.values().forEach(told::added);
          if (isComplete()) {
            told.completed();
          }
        });
  }

  /** Says, before anything follows, that some are still to be found. */
  public void expectMore() {
    control.run(() -> complete = new CompletableFuture<>());
  }

  public void complete() {
    control.run(
        () -> {
          complete.complete(null);
          follower.ifPresent(Follower::completed);
        });
  }

  public boolean isComplete() {
    return complete.isDone();
  }

  /** Completes, under the control lock, when all that there were at the start have been added. */
  public CompletableFuture<Void> whenComplete() {
    return complete.copy();
  }

  /** Notes why what should have become a cluster has not; null withdraws that. */
  public void setRefusal(String name, @Nullable String why) {
    if (why == null) {
      refusals.remove(name);
    } else if (!why.equals(refusals.put(name, why))) {
      log.warn("{}", why);
    }
  }

  public Map<String, String> refusals() {
    return new TreeMap<>(refusals);
  }

  /** Stops all watches, those of later clusters too. Completes when they have hung up. */
  public CompletableFuture<Void> pause() {
    return control.get(
        () -> {
          paused = true;
          return Stages.all(byName.values().stream().map(cluster -> cluster.watches().pause()));
        });
  }

  public void resume() {
    control.run(
        () -> {
          paused = false;
          byName.values().forEach(cluster -> cluster.watches().resume());
        });
  }
}
