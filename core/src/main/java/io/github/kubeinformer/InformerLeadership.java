package io.github.kubeinformer;

/**
 * The bean that tells other code, such as a {@code @Scheduled} method, whether it is this replica's
 * turn. Thread-safe.
 *
 * <p>The first question of either kind makes the replica stand, if no handler has, and waits for
 * the outcome: usually a few seconds, and at most 15 s longer than the Lease's duration. Later
 * questions are answered at once. While the application context is starting or stopped, the answer
 * is false.
 *
 * <p>An answer holds for that instant: a hand-over waits for handlers and reconcilers, but not for
 * the code that asked.
 */
public interface InformerLeadership {

  /**
   * Tells whether this replica calls the {@linkplain InformerHandler#leaderOnly leader-only}
   * handlers.
   *
   * @throws IllegalArgumentException if the Lease has no name
   */
  boolean isLeader();

  /**
   * Tells whether this replica calls the {@linkplain InformerHandler#sharded sharded} handlers for
   * a key.
   *
   * @throws IllegalArgumentException if the Lease has no name
   */
  boolean owns(ResourceKey key);
}
