package io.github.kubeinformer;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Calls a method of a singleton bean when an informer's objects change. The method has one
 * parameter:
 *
 * <ul>
 *   <li>{@code InformerEvent<Pod>}: every event type, or those in {@link #on}.
 *   <li>{@code Pod}: the types in {@link #on}, which is then required.
 *   <li>{@code List<Pod>}: the whole set, sorted by key, once after the sync and then after
 *       changes. For small sets.
 *   <li>{@code Map<String, List<Pod>>}: the same by cluster, as an {@link InformerFleet} needs.
 * </ul>
 *
 * <p><b>Threads.</b> Calls go through the bean's proxy, on a thread named {@code
 * informer-handler-N}. Calls for one object never overlap, come in order, and each happens-before
 * the next. With the default {@link #concurrency} that holds for all calls of the method, so state
 * that it alone touches needs no lock. Two methods, even of one bean, run concurrently.
 *
 * <p><b>What it sees.</b> The first call comes after this informer, and every declared one that
 * holds readiness, has synced. The cache is at least as new as the event, and the object is the
 * handler's own copy.
 *
 * <p><b>Slow handlers</b> delay nobody else. Waiting events for one object merge, so a handler sees
 * the latest state rather than every state, and memory is bounded: of events for objects that are
 * gone, it keeps 10,000 more than the informer has ever held objects.
 *
 * <p><b>Failures.</b> A call that throws is repeated after 100 ms, backing off to 5 minutes, for
 * deletions too. A newer event merges with the failed one and is tried at once. Other objects carry
 * on.
 *
 * <p><b>Resync</b> replays the cache to this handler and sends no request. A {@linkplain
 * Informer#relist relist} asks the server again and delivers only differences.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface InformerHandler {

  /** The informer's name. By default, the one declared informer of the parameter's type. */
  String value() default "";

  /** The event types to deliver; by default, all. The others count as accepted on arrival. */
  EventType[] on() default {};

  /**
   * The period within which each cached object is replayed as {@link EventType#RESYNC}: {@code
   * "10m"}, {@code "PT10M"} or a placeholder. {@code "0"} is off; the default is the informer's.
   */
  String resync() default "";

  /** How many calls may run at once, each for a different object. */
  int concurrency() default 1;

  /** Instead of {@link #concurrency}, as text, so that it can be a placeholder. */
  String concurrencyString() default "";

  /** How often an event is tried; 0 means until it succeeds or a newer event replaces it. */
  int maxAttempts() default 0;

  /** Instead of {@link #maxAttempts}, as text, so that it can be a placeholder. */
  String maxAttemptsString() default "";

  /**
   * Delivers each state that the watch brought, in order for each object, where waiting events
   * would otherwise merge. A failed event holds back the later ones of its object. Past {@code
   * informers.handlers.backlog-limit} states do merge, and {@link InformerEvent#afterGap} says so.
   */
  boolean everyChange() default false;

  /**
   * Skips an update that leaves the generation, labels, annotations, owners, finalizers and
   * deletion timestamp as they were. Never skips for a kind that has no generation.
   */
  boolean skipStatusUpdates() default false;

  /**
   * Calls the method only on the replica that holds the application's Lease. Each term starts, once
   * the caches have caught up, with the deletions that the previous leader may not have delivered
   * and with the current objects as {@link EventType#ADDED}. So a deletion may come twice, or with
   * no addition before it. This is not fencing, and an object that is deleted while no replica runs
   * reaches nobody unless a finalizer holds it.
   */
  boolean leaderOnly() default false;

  /**
   * Shares the objects among the replicas, by a hash of their key. What {@link #leaderOnly} says of
   * a term holds for each shard that a replica gains. It replaces {@link #leaderOnly}.
   */
  boolean sharded() default false;
}
