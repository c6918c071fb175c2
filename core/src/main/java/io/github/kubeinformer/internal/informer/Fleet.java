package io.github.kubeinformer.internal.informer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.Placement;
import io.github.kubeinformer.internal.delivery.PartitionId;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.Cluster;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One informer in each of several clusters, and the handlers that serve them all. Thread-safe. Its
 * lock is taken after a member's, so while it holds that it calls nothing that takes one.
 *
 * @param <T> the bound type
 */
public final class Fleet<T extends HasMetadata> extends Source<T> implements InformerFleet<T> {
  private static final Selection MEMBERS = new Selection.Members("its clusters");

  private final Class<T> type;
  private final Decoder<T> ofDeparted;
  private final DependencyIndex dependents;
  private final ReadSource membership = new Membership();
  private final CompletableFuture<Void> synced = new CompletableFuture<>();

  // Written under this object's lock.
  private final Map<String, CachedInformer<T>> members = new ConcurrentSkipListMap<>();
  private volatile Set<String> filled = Set.of();
  private volatile boolean complete;
  private volatile Consumer<String> lateIndexes = index -> {};

  // Guarded by this.
  private final Map<String, Function<? super T, @Nullable Collection<String>>> indexes =
      new LinkedHashMap<>();
  private final ReadinessGate readiness;

  /** The clusters that hold up the first sync. */
  private final Set<String> awaited = new HashSet<>();

  private boolean started;
  private boolean ended;

  /** It has no member yet. The cluster is the application's own. */
  public Fleet(Definition definition, Class<T> type, Cluster own, InformerContext context) {
    super(new InformerId(definition.name(), InformerId.SEVERAL), definition, context);
    Threads threads = context.handlers().threads();
    this.type = type;
    this.ofDeparted = new Decoder<>(id().toString(), type, own.mapper(), threads.timer());
    this.dependents = DependencyIndex.ofNoStore(id());
    this.readiness = new ReadinessGate(definition.readiness(), handlers());
  }

  /** Watches the cluster, if it is one of those meant. Call this and the next two one at a time. */
  public void add(Cluster cluster) {
    if (definition().placement() instanceof Placement.Some some
        && !some.clusters().contains(cluster.name())) {
      return;
    }
    CachedInformer<T> member =
        new CachedInformer<>(
            name(),
            definition(),
            type,
            cluster,
            context().within(this, new Member(cluster.name())));
    member.whenIndexIsUnknown(index -> lateIndexes.accept(index));
    if (admit(member)) {
      member.start();
    }
    membersChanged("gained", cluster);
  }

  /** Returns what ends the cluster's member, to be run with no lock of a fleet held. */
  public synchronized Runnable dismiss(Cluster cluster) {
    CachedInformer<T> member = members.remove(cluster.name());
    return () -> {
      if (member != null) {
        member.end();
        settle(cluster.name(), false);
        handlers().hide(cluster.name());
        membersChanged("lost", cluster);
      }
    };
  }

  /** Says that it has all the clusters that there were at the start. */
  public synchronized void complete() {
    complete = true;
    dependents.answerChanged(MEMBERS, "has found its clusters");
    checkSynced();
  }

  @Override
  public Set<String> clusters() {
    noteRead();
    checkComplete();
    return Collections.unmodifiableSet(new TreeSet<>(members.keySet()));
  }

  @Override
  public Informer<T> in(String cluster) {
    // A read of a member depends on that member alone, which says when it is closed.
    return member(cluster)
        .or(
            () -> {
              noteRead();
              checkComplete();
              return member(cluster);
            })
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    this
                        + " is not in cluster "
                        + Text.quoted(cluster)
                        + ". "
                        + Text.suggestion(cluster, members.keySet())
                        + "It is in "
                        + Text.printable(members.keySet())
                        + "."));
  }

  @Override
  public CompletionStage<Void> whenSynced() {
    start();
    return context().handlers().threads().handOver(synced);
  }

  @Override
  public List<CachedInformer<T>> members() {
    return List.copyOf(members.values());
  }

  @Override
  public Optional<CachedInformer<T>> member(String cluster) {
    return Optional.ofNullable(members.get(cluster));
  }

  @Override
  Decoder<T> decoder(String cluster) {
    return member(cluster).map(member -> member.decoder(cluster)).orElse(ofDeparted);
  }

  /** As at the start, a whole set waits for clusters that are named, and for no other. */
  @Override
  boolean isBehind(@Nullable ObjectId object) {
    return object == null
        ? definition().placement() instanceof Placement.Some
            && members.values().stream().anyMatch(member -> member.isBehind(null))
        : member(object.cluster()).filter(member -> member.isBehind(object)).isPresent();
  }

  @Override
  Set<String> filledClusters() {
    return filled;
  }

  @Override
  public void addIndex(String index, Function<? super T, @Nullable Collection<String>> values) {
    List<CachedInformer<T>> present;
    synchronized (this) {
      indexes.putIfAbsent(index, values);
      present = members();
    }
    present.forEach(member -> member.addIndex(index, values));
  }

  @Override
  public void whenIndexIsUnknown(Consumer<String> supplier) {
    lateIndexes = supplier;
  }

  @Override
  public boolean holdsReadiness() {
    boolean stale =
        members.values().stream().anyMatch(member -> member.lifecycle().isStaleTooLong());
    synchronized (this) {
      return readiness.holds(synced.isDone(), true, stale);
    }
  }

  @Override
  public void start() {
    synchronized (this) {
      started = true;
    }
    members.values().forEach(CachedInformer::start);
  }

  @Override
  public List<WorkQueue<?>> end() {
    synchronized (this) {
      ended = true;
      synced.completeExceptionally(new IllegalStateException(this + " is closed."));
    }
    return Stream.concat(
            handlers().close().stream(),
            members().stream().flatMap(member -> member.end().stream()))
        .toList();
  }

  /**
   * Returns whether it is to be started. It has no partition yet, so its indexes run nothing here.
   */
  private synchronized boolean admit(CachedInformer<T> member) {
    if (!ended) {
      indexes.forEach(member::declareIndex);
      members.put(member.id().cluster(), member);
      awaited.add(member.id().cluster());
      complete =
          complete
              || (definition().placement() instanceof Placement.Some some
                  && members.size() == some.clusters().size());
    }
    return started && !ended;
  }

  /** The first sync no longer waits for a cluster. */
  private synchronized void settle(String cluster, boolean isFilled) {
    if (isFilled != filled.contains(cluster)) {
      Set<String> now = new HashSet<>(filled);
      if (isFilled) {
        now.add(cluster);
      } else {
        now.remove(cluster);
      }
      filled = now;
      handlers().noteCluster(cluster);
    }
    awaited.remove(cluster);
    checkSynced();
  }

  private void checkSynced() {
    if (complete && awaited.isEmpty() && !synced.isDone()) {
      context().observer().becameReadable(name());
      handlers().setState(true, true);
      synced.complete(null);
    }
  }

  private void membersChanged(String how, Cluster cluster) {
    dependents.answerChanged(MEMBERS, how + " cluster " + Text.quoted(cluster.name()));
    context().observer().handlersChanged(name());
  }

  private void noteRead() {
    context().reads().note(membership, MEMBERS, Lens.OBJECTS);
  }

  private void checkComplete() {
    if (!complete) {
      throw new InformerNotSyncedException(
          this + " does not know its clusters yet. Wait for whenSynced() before reading.");
    }
  }

  /** The list of its clusters, which is only as current as the Secrets that name some of them. */
  private final class Membership implements ReadSource {
    @Override
    public DependencyIndex dependents() {
      return dependents;
    }

    @Override
    public Optional<Gap> gapIn(Read read) {
      return definition().placement() instanceof Placement.All
          ? context().gapInClusters().get()
          : Optional.empty();
    }
  }

  /** Hears of one member. */
  private final class Member implements InformerObserver {
    private final String cluster;

    Member(String cluster) {
      this.cluster = cluster;
    }

    @Override
    public void stateChanged(InformerStateChangedEvent event) {
      context().observer().stateChanged(event);
    }

    @Override
    public void shown(PartitionId partition, @Nullable Store store) {
      handlers().show(partition, store);
    }

    @Override
    public void becameReadable(String informer) {
      settle(cluster, true);
    }

    @Override
    public void failedToSync() {
      if (definition().placement() instanceof Placement.All) {
        settle(cluster, false);
      }
    }

    @Override
    public void handlersChanged(String informer) {
      context().observer().handlersChanged(informer);
    }
  }
}
