package io.github.kubeinformer.internal.watch.protocol;

import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.watch.protocol.WatchState.Transport;

/** Something that happens to one watch. */
public sealed interface Signal {
  /** A request from the watch's users. */
  enum Command implements Signal {
    START,
    STOP,
    RELIST,
    /** See {@link CatchUp}. */
    CATCH_UP,
    /** Ends a back-off early. */
    HURRY,
    /**
     * Starts again with a list, because the state is unknown after a bug or an OutOfMemoryError.
     */
    RECOVER
  }

  /** A wait has ended, or a watch has been open for {@link WatchLength#SETTLED}. */
  record Elapsed() implements Signal {}

  /**
   * A page of a list, or the answer to a probe, has been read. The token is empty on the last page.
   */
  record Listed(String version, String continueToken) implements Signal {}

  /** The request for a watch has had its turn. */
  record Sent() implements Signal {}

  record Opened(Transport transport) implements Signal {}

  /**
   * An event is applied.
   *
   * @param version empty if it has none
   * @param change false for a bookmark
   */
  record Heard(String version, boolean change) implements Signal {}

  /** The server has ended the watch cleanly. */
  record Ended() implements Signal {}

  record Failed(Failure failure) implements Signal {}

  record Discovered(Presence.Verdict verdict) implements Signal {}
}
