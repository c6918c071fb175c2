package io.github.kubeinformer;

/**
 * The bean that tells other code, such as a {@code @Scheduled} method, whether this replica is the
 * leader or owns an object's shard. Thread-safe.
 *
 * <p>The first call of each method makes the replica join that election, if it has not already, and
 * blocks until the outcome. That usually takes a few seconds, and at most the Lease's duration plus
 * 15 s. Later calls return at once. While the application context is starting or stopped, the
 * answer is false.
 *
 * <p>An answer can be out of date immediately: a hand-over waits for handlers and reconcilers, but
 * not for code that called these methods.
 */
public interface InformerLeadership {

  /**
   * Tells whether this replica is the leader, and so calls the {@linkplain
   * InformerHandler#leaderOnly leader-only} handlers. False while a new leader's caches are
   * catching up.
   *
   * @throws IllegalArgumentException if neither {@code spring.application.name} nor {@code
   *     informers.leader-election.lease} names the Lease
   */
  boolean isLeader();

  /**
   * Tells whether this replica owns a key's shard, and so calls the {@linkplain
   * InformerHandler#sharded sharded} handlers for that key. False while a new owner's caches are
   * catching up.
   *
   * @throws IllegalArgumentException if neither {@code spring.application.name} nor {@code
   *     informers.leader-election.lease} names the Lease
   */
  boolean owns(ResourceKey key);
}
