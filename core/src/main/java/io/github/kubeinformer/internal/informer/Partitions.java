package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.watch.protocol.Condition;
import io.github.kubeinformer.internal.watch.protocol.Problem;
import io.github.kubeinformer.internal.watch.protocol.Traffic;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Holds one informer's partitions in one cluster, and decides which of them readers can see.
 * Handling a change to one partition costs the same however many there are. Confined to the control
 * lock.
 */
final class Partitions {
  private final boolean optional;
  private final Problems problems;
  private final BiFunction<String, Target, Partition> factory;
  private final Definition definition;
  private final String cluster;
  private final Map<String, Partition> inScope = new ConcurrentHashMap<>(2);

  /** The partitions that have no content yet, and hold up the sync. */
  private final Set<Partition> awaited = new HashSet<>(2);

  /** The partitions that have no content and keep failing, which the sync may pass over. */
  private final Set<Partition> failing = new HashSet<>(0);

  private final Set<Partition> absent = new HashSet<>(0);
  private final Set<Partition> behind = new HashSet<>(0);

  /** The keys whose partition may have to be shown or hidden. */
  private Set<String> touched = new HashSet<>(2);

  /**
   * The partitions of an API version that is no longer served. Readers see them until those of the
   * new version have synced.
   */
  private List<Partition> retired = List.of();

  private Visibility shown = Visibility.NONE;
  private Traffic ofReleased = Traffic.NONE;

  Partitions(
      Definition definition,
      String cluster,
      Problems problems,
      BiFunction<String, Target, Partition> factory) {
    this.cluster = cluster;
    this.definition = definition;
    this.optional = definition.coverage().optional();
    this.problems = problems;
    this.factory = factory;
  }

  /** Returns the partitions that are in scope. */
  Collection<Partition> current() {
    return inScope.values();
  }

  /** Returns the partitions that are in scope, and the retired ones. */
  List<Partition> all() {
    return Stream.concat(inScope.values().stream(), retired.stream()).toList();
  }

  Optional<Partition> covering(ResourceKey object) {
    return Optional.ofNullable(shown.inScopeFor(object));
  }

  boolean isAnyAbsent() {
    return !absent.isEmpty();
  }

  Traffic traffic() {
    return all().stream()
        .map(partition -> partition.watch().traffic())
        .reduce(ofReleased, Traffic::plus);
  }

  void add(ResourceType type, String namespace) {
    for (String name : definition.filter().partitionNames()) {
      String key = Partition.key(namespace, name);
      if (!inScope.containsKey(key)) {
        Partition partition = factory.apply(key, definition.target(cluster, type, namespace, name));
        inScope.put(key, partition);
        examine(partition);
      }
    }
  }

  /** Says whether a namespace that is in scope is being deleted. */
  void setTerminating(String namespace, boolean terminating) {
    for (String name : definition.filter().partitionNames()) {
      Partition partition = inScope.get(Partition.key(namespace, name));
      if (partition != null && partition.setTerminating(terminating)) {
        touched.add(partition.key());
      }
    }
  }

  void removeNamespace(String namespace) {
    definition.filter().partitionNames().forEach(name -> remove(Partition.key(namespace, name)));
  }

  private void remove(String key) {
    Partition partition = inScope.get(key);
    if (partition != null) {
      forget(partition);
      release(partition);
    }
  }

  void removeAll() {
    List.copyOf(inScope.keySet()).forEach(this::remove);
  }

  /**
   * Takes all partitions out of scope, so that the same namespaces can be watched at another API
   * version.
   */
  void retire() {
    if (retired.isEmpty() && shown.synced()) {
      retired = List.copyOf(inScope.values());
      retired.forEach(this::forget);
    } else {
      removeAll();
    }
  }

  /** Takes note of a partition's present condition. */
  void examine(Partition partition) {
    if (!partition.equals(inScope.get(partition.key()))) {
      return;
    }
    Condition condition = partition.watch().condition();
    Problem problem = condition.problem();
    boolean empty = !condition.hasContent();
    boolean excused = partition.isExcusedBy(problem);
    mark(awaited, partition, empty && !excused);
    mark(
        failing,
        partition,
        empty && excused && problem != null && problem.nature() != Problem.Nature.REFUSAL);
    mark(absent, partition, condition.absent());
    mark(behind, partition, partition.watch().isBehind());
    problems.set(partition, problem);
    touched.add(partition.key());
  }

  /**
   * Works out which partitions readers can see. {@link #takeTouched} then returns the keys that may
   * have changed.
   */
  Visibility arrange(ScopeTracker.Scoped scope) {
    // If the watch of namespaces fails too, the trouble is general, so failing partitions are not
    // passed over.
    boolean complete = scope.known() && awaited.isEmpty() && (failing.isEmpty() || scope.healthy());
    // A resource that has come back counts as absent until it is listed, or fails to be.
    boolean isAbsent =
        scope.absent() || (shown.absent() && !complete && problems.areOnlyOfAbsence());
    boolean hidden = optional && isAbsent;
    boolean synced = !hidden && (complete || shown.synced());
    Map<String, Partition> visible = shown.visible();
    if (synced != shown.synced() || (complete && !retired.isEmpty())) {
      retired.forEach(this::release);
      retired = List.of();
      touched.addAll(visible.keySet());
      touched.addAll(inScope.keySet());
      visible = new ConcurrentHashMap<>(2);
    }
    if (synced && retired.isEmpty()) {
      for (String key : touched) {
        Partition partition = inScope.get(key);
        if (partition != null && partition.watch().condition().hasContent()) {
          visible.put(key, partition);
        } else if (!Objects.equals(partition, visible.get(key))) {
          visible.remove(key);
        }
      }
    }
    shown =
        new Visibility(
            synced,
            isAbsent,
            visible,
            inScope,
            Set.copyOf(behind),
            scope.fixed(),
            !definition.filter().names().isEmpty());
    return shown;
  }

  /**
   * Returns the keys whose partition may have been shown, hidden or replaced since the last call.
   */
  Set<String> takeTouched() {
    Set<String> taken = touched;
    touched = new HashSet<>(2);
    return taken;
  }

  void close() {
    removeAll();
    retired.forEach(this::release);
    retired = List.of();
    shown = Visibility.NONE;
  }

  private void forget(Partition partition) {
    inScope.remove(partition.key());
    Stream.of(awaited, failing, absent, behind).forEach(set -> set.remove(partition));
    problems.set(partition, null);
    touched.add(partition.key());
  }

  private void release(Partition partition) {
    ofReleased = ofReleased.plus(partition.watch().traffic());
    partition.release();
  }

  private static void mark(Set<Partition> set, Partition partition, boolean member) {
    if (member) {
      set.add(partition);
    } else {
      set.remove(partition);
    }
  }
}
