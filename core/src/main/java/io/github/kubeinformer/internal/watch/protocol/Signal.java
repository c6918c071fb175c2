package io.github.kubeinformer.internal.watch.protocol;

import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.watch.protocol.WatchState.Transport;

/** Something that happens to one watch. */
public sealed interface Signal {
  /** What its users want. */
  enum Command implements Signal {
    START,
    STOP,
    RELIST,
    /** See {@link CatchUp}. */
    CATCH_UP,
    /** Cuts a wait short. */
    HURRY,
    /** After a bug or an OutOfMemoryError, when nothing is known. */
    RECOVER
  }

  /** The time of a wait has passed, or an open watch has outlived any error that follows a 200. */
  record Elapsed() implements Signal {}

  /** A page of a list, or a probe's, is whole. The token is empty on the last. */
  record Listed(String version, String continueToken) implements Signal {}

  record Opened(Transport transport) implements Signal {}

  /**
   * An event is applied.
   *
   * @param version empty if it has none
   * @param change it is not a bookmark
   */
  record Heard(String version, boolean change) implements Signal {}

  /** The server has ended the watch cleanly. */
  record Ended() implements Signal {}

  record Failed(Failure failure) implements Signal {}

  record Discovered(Presence.Verdict verdict) implements Signal {}
}
