package io.github.kubeinformer.internal.delivery.queue;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The lanes of each group of keys, such as a cluster's. Each group has its own limit of turns at a
 * time, and the groups take turns, so that a slow one holds up no other. Not thread-safe.
 *
 * @param <E> what stands in line
 */
final class Groups<E> {

  private final class Group {
    private final Object name;
    private final Lanes<E> lanes = new Lanes<>();
    private int running;

    Group(Object name) {
      this.name = name;
    }
  }

  private final int limit;
  private final Function<E, Object> groupOf;
  private final Map<Object, Group> byName = new HashMap<>(2);

  /** The groups that have something in line and room for another turn. */
  private final Set<Group> ready = new LinkedHashSet<>(2);

  Groups(int limit, Function<E, Object> groupOf) {
    this.limit = limit;
    this.groupOf = groupOf;
  }

  void add(E element, Priority lane) {
    Group group = of(element);
    group.lanes.add(element, lane);
    review(group);
  }

  /** Returns whether it stood there. */
  boolean remove(E element, Priority lane) {
    Group group = of(element);
    boolean stood = group.lanes.remove(element, lane);
    review(group);
    return stood;
  }

  boolean hasNext() {
    return !ready.isEmpty();
  }

  int size() {
    return byName.size();
  }

  /** Begins a turn, which counts against its group until {@link #ended}. */
  @Nullable E poll() {
    if (ready.isEmpty()) {
      return null;
    }
    Group group = ready.iterator().next();
    ready.remove(group);
    E first = group.lanes.poll();
    group.running++;
    review(group);
    return first;
  }

  /** Counts a turn that has begun elsewhere against its group, until {@link #ended}. */
  void begun(E element) {
    Group group = of(element);
    group.running++;
    review(group);
  }

  void ended(E element) {
    Group group = of(element);
    group.running--;
    review(group);
  }

  private Group of(E element) {
    return byName.computeIfAbsent(groupOf.apply(element), Group::new);
  }

  private void review(Group group) {
    if (!group.lanes.isEmpty() && group.running < limit) {
      ready.add(group);
    } else {
      ready.remove(group);
    }
    if (group.lanes.isEmpty() && group.running == 0) {
      byName.remove(group.name);
    }
  }
}
