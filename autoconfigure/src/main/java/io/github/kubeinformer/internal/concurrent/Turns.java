package io.github.kubeinformer.internal.concurrent;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Lets only so many things be under way at a time, with no thread waiting. Thread-safe. */
public final class Turns {

  private final int atOnce;

  // Guarded by this.
  private final Set<Turn> waiting = new LinkedHashSet<>();
  private final Set<Turn> granted = new HashSet<>();

  /** A place in the line, and then a permit. */
  public final class Turn {
    private final Consumer<Turn> whenGranted;

    private Turn(Consumer<Turn> whenGranted) {
      this.whenGranted = whenGranted;
    }

    /** Gives up the place or the permit. May be repeated. */
    public void release() {
      synchronized (Turns.this) {
        waiting.remove(this);
        granted.remove(this);
        grant();
      }
    }
  }

  public Turns(int atOnce) {
    this.atOnce = atOnce;
  }

  /** The callback runs under this object's lock, so it only hands work over. */
  public synchronized Turn request(Consumer<Turn> whenGranted) {
    Turn turn = new Turn(whenGranted);
    waiting.add(turn);
    grant();
    return turn;
  }

  private void grant() {
    while (granted.size() < atOnce && !waiting.isEmpty()) {
      Turn next = waiting.iterator().next();
      next.whenGranted.accept(next);
      waiting.remove(next);
      granted.add(next);
    }
  }
}
