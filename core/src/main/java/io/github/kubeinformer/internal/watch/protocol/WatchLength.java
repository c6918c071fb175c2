package io.github.kubeinformer.internal.watch.protocol;

import io.github.kubeinformer.internal.support.ConfigurationException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * For how long a watch is asked, and the deadlines that follow from it.
 *
 * <p>Watches are short. An open watch outlives the rights that opened it, and a quiet resource
 * sends no heartbeat, so the server's ending it on time is the only sign that the connection is
 * alive.
 *
 * @param longest in whole seconds
 */
public record WatchLength(Duration longest) {
  /** At most four watches a minute, and silence is found within 23 s. */
  public static final WatchLength DEFAULT = new WatchLength(Duration.ofSeconds(20));

  /** How long after its time a watch is given up. */
  public static final Duration GRACE = Duration.ofSeconds(3);

  /** Errors follow a watch's 200 at once, so one that has lasted this long was accepted. */
  public static final Duration SETTLED = Duration.ofSeconds(1);

  /**
   * The length of a watch whose end is needed soon, as proof of progress. It is shorter than the
   * timeout for an answer, so it also gets through a proxy that buffers. The server sends a
   * bookmark 2 s before a watch ends, so this is also the shortest watch that gets one.
   */
  static final Duration BRIEF = Duration.ofSeconds(3);

  /**
   * The length of a watch whose silence a new leader waits for. The server takes only whole
   * seconds.
   */
  static final Duration SHORTEST = Duration.ofSeconds(1);

  /**
   * A watch of full length that starts this soon after the last proof ends within {@link
   * #proofLimit}.
   */
  static final Duration RECENT = Duration.ofSeconds(8);

  /** Refuses a length that cannot work. */
  public WatchLength {
    if (longest.toSeconds() < 5 || longest.compareTo(Duration.ofHours(1)) > 0) {
      throw new ConfigurationException(
          "A watch must last from 5 seconds to 1 hour.", "Write it like 20s or 5m.");
    }
  }

  /** Returns for how long a cache may go without proof that it follows the server. */
  public Duration proofLimit() {
    return longest.plusSeconds(15);
  }

  /**
   * Returns the length of the watch that precedes a relist. It is random, so that the lists after
   * an outage do not all come at once.
   */
  static Duration beforeRelist() {
    return Duration.ofSeconds(ThreadLocalRandom.current().nextLong(2, 6));
  }

  /**
   * Returns the length of the next watch. It is random, so that watches that began together do not
   * end together.
   */
  Duration next() {
    long most = longest.toSeconds();
    return Duration.ofSeconds(ThreadLocalRandom.current().nextLong(most * 4 / 5, most + 1));
  }
}
