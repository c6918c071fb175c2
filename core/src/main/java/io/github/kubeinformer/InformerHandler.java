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
 * <p><b>Asynchronous methods.</b> The method may be a Kotlin {@code suspend} function, or return a
 * {@code CompletionStage} or a reactive type such as {@code Mono}. The call then lasts until that
 * work is done, and fails if the work does.
 *
 * <p><b>What it sees.</b> The first call comes after this informer has synced, along with every
 * declared informer that counts for readiness. The cache is at least as new as the event, and the
 * object is the handler's own copy.
 *
 * <p><b>Slow handlers</b> delay no other handler. Waiting events for one object merge, so a handler
 * sees the latest state rather than every state. For deleted objects, a handler keeps as many
 * waiting events as the informer's peak object count plus 10,000, and then gives up the oldest.
 *
 * <p><b>Failures.</b> A call that throws is retried, even for a deletion. By default the back-off
 * grows from 100 ms to 5 minutes. A newer event merges with the failed event and is tried at once.
 * Other objects are handled meanwhile.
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

  /**
   * The event types to deliver; by default, all. Events of other types are dropped, but still
   * advance {@link InformerEvent#previous}.
   */
  EventType[] on() default {};

  /**
   * The period within which each cached object is replayed as {@link EventType#RESYNC}: {@code
   * "10m"}, {@code "PT10M"} or a placeholder. {@code "0"} is off; the default is the informer's.
   */
  String resync() default "";

  /** How many calls may run at once, each for a different object. */
  int concurrency() default 1;

  /** An alternative to {@link #concurrency} that accepts a placeholder. */
  String concurrencyString() default "";

  /**
   * How often an event is tried before it is given up. The default, 0, retries until the call
   * succeeds or a newer event replaces it.
   */
  int maxAttempts() default 0;

  /** An alternative to {@link #maxAttempts} that accepts a placeholder. */
  String maxAttemptsString() default "";

  /**
   * Delivers each state that the watch received, in order for each object, instead of merging
   * waiting events. A failed event delays the later events of the same object. Beyond {@code
   * informers.handlers.backlog-limit} states do merge, and {@link InformerEvent#afterGap} says so.
   */
  boolean everyChange() default false;

  /**
   * Skips an update that changes none of the generation, labels, annotations, owner references,
   * finalizers and deletion timestamp. Has no effect on a kind with no generation.
   */
  boolean skipStatusUpdates() default false;

  /**
   * Calls the method only on the replica that holds the application's Lease. A new leader waits for
   * its caches to catch up. It then delivers the deletions that the previous leader may have
   * missed, and the current objects as {@link EventType#ADDED}. So a deletion may come twice, or
   * with no addition before it.
   *
   * <p>This is not fencing: a former leader's call may still be running. An object that is deleted
   * while no replica runs produces no event, unless a finalizer holds it.
   */
  boolean leaderOnly() default false;

  /**
   * Divides the objects among the replicas, by a hash of their key. A replica that gains a shard
   * starts as a new {@linkplain #leaderOnly leader} does, for that shard's objects. Overrides
   * {@link #leaderOnly}.
   */
  boolean sharded() default false;
}
