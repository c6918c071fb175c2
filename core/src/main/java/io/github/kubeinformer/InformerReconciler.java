package io.github.kubeinformer;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Has a method of a singleton bean make one object true, again whenever the object or anything that
 * the last run read from an informer changes. The method returns void, and takes {@code (Site
 * site)} or {@code (Site site, Reconciliation run)}.
 *
 * <p><b>One at a time.</b> Runs for one object never overlap. Causes that arrive meanwhile merge
 * into one more run, which gets the latest state as its own copy.
 *
 * <p><b>Reads are tracked.</b> Every read of any informer or view is noted, misses and reads that
 * threw included. So are reads on threads that the run starts, on fork-join threads and in Spring's
 * executor beans.
 *
 * <p><b>Failures.</b> A run that throws is repeated as a {@linkplain InformerHandler handler's}
 * call is. After a {@link TerminalReconcileException} the object waits for its next cause. A
 * conflict is tried again, without a warning, when the cache has the newer state.
 *
 * <p>An object that is being deleted is not reconciled. To clean up after it, add an {@link
 * InformerFinalizer}.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface InformerReconciler {

  /** The informer's name. By default, the one declared informer of the parameter's type. */
  String value() default "";

  /** The period within which each object gets a run without a cause, as for a handler. */
  String resync() default "";

  /**
   * After this long, such as {@code 30s} or a placeholder, a run is interrupted, may write no more,
   * and counts as failed. By default there is no limit.
   */
  String timeout() default "";

  /**
   * The type of a standard condition, such as {@code Ready}, that is kept in each object's status.
   * It is true if the last run returned and nothing was {@linkplain Reconciliation#notReady not
   * ready}. Each failure is then also a Warning Event. It may be a placeholder. By default there is
   * none.
   *
   * <p>What the method has changed in its object's status is written together with the condition,
   * once it has returned normally.
   */
  String condition() default "";

  /** How many objects of one cluster may have a run at once: a number or a placeholder. */
  String concurrency() default "4";

  /**
   * See {@link InformerHandler#skipStatusUpdates}. It applies to the object, not to what is read.
   */
  boolean skipStatusUpdates() default false;

  /** Runs only on the replica that holds the application's Lease. */
  boolean leaderOnly() default true;

  /**
   * Shares the objects among the replicas, as {@link InformerHandler#sharded} does. It replaces
   * {@link #leaderOnly}.
   */
  boolean sharded() default false;
}
