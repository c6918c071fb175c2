package io.github.kubeinformer.internal.watch;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/** Lets only a few list requests run at a time, so that many informers do not storm a server. */
final class ListTurns {

  private static final int AT_ONCE = 4;

  // Guarded by this.
  private final Set<Turn> waiting = new LinkedHashSet<>();
  private final Set<Turn> granted = new HashSet<>();

  /** A place in the line, and then a permit. */
  final class Turn {
    private final Runnable whenGranted;

    private Turn(Runnable whenGranted) {
      this.whenGranted = whenGranted;
    }

    /** Gives up the place or the permit. May be repeated. */
    void release() {
      synchronized (ListTurns.this) {
        waiting.remove(this);
        granted.remove(this);
        grant();
      }
    }
  }

  /** The callback runs under this object's lock, so it only hands work over. */
  synchronized Turn request(Runnable whenGranted) {
    Turn turn = new Turn(whenGranted);
    waiting.add(turn);
    grant();
    return turn;
  }

  private void grant() {
    while (granted.size() < AT_ONCE && !waiting.isEmpty()) {
      Turn next = waiting.iterator().next();
      waiting.remove(next);
      granted.add(next);
      next.whenGranted.run();
    }
  }
}
