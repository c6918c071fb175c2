package io.github.kubeinformer.internal.delivery.queue;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One line for each priority. Not thread-safe.
 *
 * @param <E> what stands in line
 */
final class Lanes<E> {
  private static final int BACKLOG_TURN = 10;

  private final Map<Priority, Set<E>> lanes = new EnumMap<>(Priority.class);
  private int passedOver;

  void add(E element, Priority lane) {
    lanes.computeIfAbsent(lane, empty -> new LinkedHashSet<>()).add(element);
  }

  /** Returns whether it stood there. */
  boolean remove(E element, Priority lane) {
    Set<E> line = lanes.get(lane);
    if (line == null || !line.remove(element)) {
      return false;
    }
    // An empty lane is dropped, because its table would stay as large as its longest backlog.
    if (line.isEmpty()) {
      lanes.remove(lane);
    }
    return true;
  }

  boolean isEmpty() {
    return lanes.isEmpty();
  }

  @Nullable E poll() {
    if (lanes.isEmpty()) {
      return null;
    }
    Priority lane = lanes.keySet().iterator().next();
    if (lane == Priority.CHANGE
        && lanes.containsKey(Priority.BACKLOG)
        && ++passedOver == BACKLOG_TURN) {
      lane = Priority.BACKLOG;
    }
    if (lane == Priority.BACKLOG) {
      passedOver = 0;
    }
    E first = requireNonNull(lanes.get(lane)).iterator().next();
    remove(first, lane);
    return first;
  }
}
