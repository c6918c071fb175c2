package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.text.Text;

/**
 * How far one watch is in proving that its store holds everything that happened before somebody
 * asked. A consistent probe gives the version to reach, and short watches reach it.
 *
 * <p>That version belongs to the whole cluster, so a quiet resource never gets an event or a
 * bookmark that has it. There the proof is a watch that brings no change until the server ends it.
 */
public sealed interface CatchUp {

  /** Nobody has asked, or it is proven. */
  record None() implements CatchUp {}

  /** No request has been sent since it was asked for. */
  record Wanted() implements CatchUp {}

  record ByProbe() implements CatchUp {}

  /** A list that was needed anyway proves it. */
  record ByList() implements CatchUp {}

  /**
   * Short watches follow each other.
   *
   * @param version the one to reach; the largest number if the probe has not given one
   * @param quiet the present watch has brought no change
   */
  record ByWatch(long version, boolean quiet) implements CatchUp {

    CatchUp after(Signal.Heard heard) {
      return Text.number(heard.version()) >= version
          ? new None()
          : new ByWatch(version, quiet && !heard.change());
    }

    /** The server ends a watch on time even if it has more events to send. */
    CatchUp afterEnd() {
      if (quiet) {
        return new None();
      }
      return version == Long.MAX_VALUE ? new Wanted() : this;
    }
  }

  /** Returns what is left to do once a probe has found the server at a version. */
  default CatchUp probed(long ours, long theirs) {
    if (!(this instanceof ByProbe) || theirs < 0) {
      return this;
    }
    return theirs == ours ? new None() : new ByWatch(theirs, true);
  }

  /** Returns what it is while a request of this phase is under way. */
  default CatchUp during(Phase phase) {
    if (this instanceof None) {
      return this;
    } else if (phase.equals(Phase.FIRST_PAGE)) {
      return new ByList();
    } else if (phase instanceof Phase.Probing && !(this instanceof ByWatch)) {
      return new ByProbe();
    } else if (phase instanceof Phase.Connecting && this instanceof ByWatch watch) {
      return new ByWatch(watch.version(), true);
    } else if (phase instanceof Phase.Connecting && this instanceof ByProbe) {
      return new ByWatch(Long.MAX_VALUE, true);
    }
    return this;
  }
}
