package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.support.AsyncSemaphore;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.watch.protocol.Condition;
import java.time.Duration;

/**
 * Lets only a few lists run, and watches open, at a time, so that many informers do not storm a
 * server. Watches with a problem wait in a separate queue, and a list that hangs soon stops
 * counting, so that neither holds up healthy work. Thread-safe.
 */
final class RequestPermits {
  private static final int AT_ONCE = 4;

  /**
   * Priority and Fairness charges a further page up to 37 seats, and a first page 10. All ordinary
   * service accounts share 245.
   */
  private static final int FURTHER_PAGES_AT_ONCE = 2;

  private static final int MOST_OVERDUE = 28;
  private static final Duration OVERDUE_AFTER = Duration.ofSeconds(2);

  /**
   * Most watches that begin together need a TLS handshake each. A thousand at once would keep the
   * renewal of a Lease waiting for seconds.
   */
  private static final int OPENING_AT_ONCE = 64;

  private final AsyncSemaphore healthy;
  private final AsyncSemaphore furtherPages;
  private final AsyncSemaphore troubled;
  private final AsyncSemaphore opening;

  RequestPermits(Timer timer) {
    this.healthy = new AsyncSemaphore(AT_ONCE, MOST_OVERDUE, OVERDUE_AFTER, timer);
    this.furtherPages =
        new AsyncSemaphore(FURTHER_PAGES_AT_ONCE, MOST_OVERDUE, OVERDUE_AFTER, timer);
    // These lists have been slow before, perhaps because the server queues them, and sending more
    // would not help.
    this.troubled = new AsyncSemaphore(AT_ONCE, AT_ONCE, OVERDUE_AFTER, timer);
    this.opening = new AsyncSemaphore(OPENING_AT_ONCE, Short.MAX_VALUE, OVERDUE_AFTER, timer);
  }

  /** Returns the line in which a watch stands until the server has accepted it. */
  AsyncSemaphore opening() {
    return opening;
  }

  /** The token is empty for a first page. */
  AsyncSemaphore lineFor(Condition condition, String continueToken) {
    if (condition.problem() != null) {
      return troubled;
    }
    return continueToken.isEmpty() ? healthy : furtherPages;
  }
}
