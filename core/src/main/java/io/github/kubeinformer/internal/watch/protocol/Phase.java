package io.github.kubeinformer.internal.watch.protocol;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.client.Failure;
import java.time.Duration;

/**
 * What one watch is doing.
 *
 * <pre>
 *   Listing --> Connecting --> Watching --ends--> Connecting
 *      ^            ^             | breaks, or has been idle for long
 *      |            |             v
 *      +------------+--------- Probing      (to Listing if the server's version went backwards)
 * </pre>
 *
 * <p>A failure leads through {@link Waiting}, and a 403 or 404 first through {@link Discovering}.
 */
public sealed interface Phase {
  Phase FIRST_PAGE = new Listing("");

  /** Not started yet, or paused. */
  record Stopped(Phase next) implements Phase {}

  /**
   * Waiting before the next request.
   *
   * @param demanded the server has asked for the wait, with Retry-After
   */
  record Waiting(Duration delay, Phase next, boolean demanded) implements Phase {
    Waiting(Duration delay, Phase next) {
      this(delay, next, false);
    }
  }

  /** Asking for one page of a list. The token is empty for the first. */
  record Listing(String continueToken) implements Phase {}

  /**
   * Asking whether the server has gone back behind our version, as after a restore of etcd.
   *
   * @param idle the watch is healthy, and has only been quiet for long
   */
  record Probing(String version, boolean idle) implements Phase {}

  /**
   * Asking for a watch.
   *
   * @param listHeld a finished list is held back until this is answered. So whoever waits for the
   *     sync and then deletes something is heard even on the mock server, and a missing right to
   *     watch holds readiness.
   */
  record Connecting(String version, boolean listHeld) implements Phase {}

  /**
   * Reading an open watch.
   *
   * @param openedAt when it was answered, in the timer's nanoseconds
   * @param heard it has brought an event or a bookmark
   */
  record Watching(String version, long openedAt, boolean heard) implements Phase {}

  /** Finding out whether a refused resource is served at all. */
  record Discovering(InformerProblem.Stage stage, Failure failure, Phase next) implements Phase {}
}
