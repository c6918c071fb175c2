package io.github.kubeinformer;

/**
 * The bean that tells other code, such as a {@code @Scheduled} method, whether it is this replica's
 * turn. Thread-safe, and never contacts the server.
 *
 * <p>The first question of either kind makes the replica stand, if no handler has, and is then
 * answered with false. An answer holds for that instant: a hand-over waits for handlers and
 * reconcilers, but not for the code that asked.
 *
 * <p>A later release may add default methods to this interface, but no abstract one.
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
