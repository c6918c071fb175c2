package io.github.kubeinformer.internal.support;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Some work that is held back, as health details and meters show it.
 *
 * @param words a sentence that names the work and what it waits for, and quotes no object's values
 */
public record Wait(For what, String words, Instant since) {
  /** What work can wait for. Each is a value of a meter's tag. */
  public enum For {
    /** An informer that has to sync, catch up, recover, or show a write. */
    CACHE,
    /** A call of the user's code that has not returned. */
    CALL,
    /** A change to an object in the cluster, or an end to such changes. */
    OBJECT,
    /** An API server that is unreachable, refuses a request, or has asked for a pause. */
    SERVER
  }

  /** Makes a wait that began at a reading of the timer's nanoseconds. */
  public static Wait of(For what, String words, long sinceNanos, Timer timer) {
    return new Wait(what, words, timer.now().minus(timer.since(sinceNanos)));
  }

  @Override
  public String toString() {
    return words + " Since " + since.truncatedTo(ChronoUnit.SECONDS) + ".";
  }
}
