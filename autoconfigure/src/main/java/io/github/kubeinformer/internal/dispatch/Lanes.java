package io.github.kubeinformer.internal.dispatch;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The order in which one handler's slots get their turn. */
final class Lanes {

  enum Lane {
    /** Real changes, which go first. */
    CHANGES,
    /** Initial objects and retries, which get at least one turn in ten. */
    BACKLOG,
    /** Only when nothing else waits. */
    RESYNC
  }

  private static final int BACKLOG_TURN = 10;

  private final Map<Lane, Set<Slot>> lanes = new EnumMap<>(Lane.class);
  private int passedOver;

  /** Puts the slot in line, unless it already stands in this lane or a quicker one. */
  void add(Slot slot, Lane lane) {
    if (slot.lane == null || lane.compareTo(slot.lane) < 0) {
      remove(slot);
      slot.lane = lane;
      lanes.computeIfAbsent(lane, empty -> new LinkedHashSet<>()).add(slot);
    }
  }

  void remove(Slot slot) {
    Set<Slot> line = slot.lane == null ? null : lanes.get(slot.lane);
    // An empty lane is dropped, because its table would stay as large as its longest backlog.
    if (line != null && line.remove(slot) && line.isEmpty()) {
      lanes.remove(slot.lane);
    }
    slot.lane = null;
  }

  boolean isEmpty() {
    return lanes.isEmpty();
  }

  @Nullable Slot poll() {
    if (lanes.isEmpty()) {
      return null;
    }
    Lane lane = lanes.keySet().iterator().next();
    if (lane == Lane.CHANGES && lanes.containsKey(Lane.BACKLOG) && ++passedOver == BACKLOG_TURN) {
      lane = Lane.BACKLOG;
    }
    if (lane == Lane.BACKLOG) {
      passedOver = 0;
    }
    Slot slot = requireNonNull(lanes.get(lane)).iterator().next();
    remove(slot);
    return slot;
  }
}
