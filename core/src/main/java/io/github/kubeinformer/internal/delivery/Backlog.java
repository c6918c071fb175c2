package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.store.StoredObject;

/**
 * Counts the bytes of the states that one every-change handler has waiting. Confined to its
 * delivery's lock.
 */
final class Backlog {

  /** The heap that a waiting state takes beside its compressed JSON. */
  private static final int OVERHEAD = 200;

  private final long limit;
  private final HandlerStats stats;
  private long held;
  private boolean overflowing;

  Backlog(long limit, HandlerStats stats) {
    this.limit = limit;
    this.stats = stats;
  }

  /** Returns what to {@link #release} later, which is zero if there is no room. */
  int admit(StoredObject state) {
    int bytes = state.storedBytes() + OVERHEAD;
    if (overflowing) {
      return 0;
    } else if (held + bytes > limit) {
      stats.overflowed(limit);
      // With nothing held, no release would come to end the overflow.
      overflowing = held > 0;
      return 0;
    }
    held += bytes;
    return bytes;
  }

  /** Half counts as caught up, since an object that keeps failing would prevent all. */
  void release(int bytes) {
    held -= bytes;
    overflowing &= bytes == 0 || held > limit / 2;
  }

  boolean isOverflowing() {
    return overflowing;
  }
}
