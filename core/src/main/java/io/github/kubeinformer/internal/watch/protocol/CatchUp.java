package io.github.kubeinformer.internal.watch.protocol;

import io.github.kubeinformer.internal.support.Text;

/**
 * How far one watch is in proving that its store holds everything that happened before somebody
 * asked. A consistent probe gives the version to reach, and short watches reach it.
 *
 * <p>That version belongs to the whole cluster, so a quiet resource never gets an event that has
 * it. There the proof is a bookmark, and failing that a list. Silence proves nothing, since it may
 * come from a server that lags. It is accepted only where no bookmark can be expected: from a
 * server before Kubernetes 1.31, and for Events.
 */
public sealed interface CatchUp {
  /** Nobody has asked the watch to catch up, or it has caught up. */
  record None() implements CatchUp {}

  /** A catch-up was asked for, and no request has been sent since. */
  record Wanted() implements CatchUp {}

  /** A probe is under way. */
  record ByProbe() implements CatchUp {}

  /**
   * The probe has failed, and is sent again after one watch. That watch proves nothing, since a
   * server that has lost etcd still serves quiet watches from its own cache.
   */
  record Postponed() implements CatchUp {}

  /**
   * A list is under way, and will prove that the store is current. It was needed anyway, or
   * replaces a probe that cannot work.
   */
  record ByList() implements CatchUp {}

  /**
   * Short watches follow each other until one reaches the server's version or stays quiet.
   *
   * @param version the resource version to reach
   * @param quiet whether the present watch has brought no change
   * @param fellShort whether a bookmark has had a lower version
   */
  record ByWatch(long version, boolean quiet, boolean fellShort) implements CatchUp {}

  /** Returns what is left to do once a probe has found the server at a version. */
  default CatchUp probed(long ours, long theirs) {
    if (!(this instanceof ByProbe)) {
      return this;
    }
    return theirs == ours ? new None() : new ByWatch(theirs, true, false);
  }

  /** Returns what is left to do after an event or a bookmark. */
  default CatchUp after(Signal.Heard heard) {
    if (!(this instanceof ByWatch goal)) {
      return this;
    }
    return Text.number(heard.version()) >= goal.version()
        ? new None()
        : new ByWatch(
            goal.version(), goal.quiet() && !heard.change(), goal.fellShort() || !heard.change());
  }

  /**
   * Tells whether a watch has nothing more to bring, if it now ends on time. One that has brought
   * changes may have, because the server ends a watch on time even if it has more events to send.
   */
  default boolean isQuiet() {
    return this instanceof ByWatch goal && goal.quiet();
  }

  /** Returns the state once a watch is open. A postponed probe is then sent after that watch. */
  default CatchUp whenOpened() {
    return this instanceof Postponed ? new Wanted() : this;
  }

  /**
   * Tells whether the proof starts with the request of this phase, and so also holds for callers
   * who asked just before it.
   */
  default boolean beginsWith(Phase phase) {
    return this instanceof ByList
        ? phase.equals(Phase.FIRST_PAGE)
        : this instanceof ByProbe && phase instanceof Phase.Probing;
  }

  /** Returns the state while a request of this phase is under way. */
  default CatchUp during(Phase phase) {
    if (this instanceof None) {
      return this;
    } else if (phase.equals(Phase.FIRST_PAGE)) {
      return new ByList();
    } else if (phase instanceof Phase.Probing && !(this instanceof ByWatch)) {
      return new ByProbe();
    } else if (phase instanceof Phase.Connecting && this instanceof ByWatch watch) {
      return new ByWatch(watch.version(), true, watch.fellShort());
    }
    return this;
  }
}
