package io.github.kubeinformer;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method of a singleton bean that brings the world in line with one object's spec. The
 * method runs again whenever the object changes, or anything that the last run read from an
 * informer. It returns void, and takes {@code (Site site)} or {@code (Site site, Reconciliation
 * run)}.
 *
 * <p><b>Threads.</b> Runs use the {@linkplain InformerHandler handlers'} threads. Runs for one
 * object never overlap. Triggers that arrive during a run merge into one more run, which gets its
 * own copy of the latest state.
 *
 * <p><b>Reads are tracked.</b> Every read of an informer or a view is recorded, even if it finds
 * nothing or throws. So are reads on threads that the run starts, on fork-join threads and in
 * Spring's executor beans.
 *
 * <p><b>Failures.</b> A run that throws is retried with a handler's back-off. After a {@link
 * TerminalReconcileException} there is no retry until the next trigger. A conflict is retried when
 * the cache has the newer state, with no warning until the sixth in a row.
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

  /**
   * The reconciler's name in logs and status, and on its children. By default it is {@code
   * bean.method}. It may be a placeholder. A reconciler prunes only what was applied under its
   * name, so when you rename the bean or the method, put the old name here.
   */
  String name() default "";

  /**
   * The period in which each object is reconciled once, even if nothing has changed. The format and
   * the default are as for {@link InformerHandler#resync}.
   */
  String resync() default "";

  /**
   * The time limit of a run, such as {@code 30s} or a placeholder. A run that exceeds it is
   * interrupted, can no longer write, and counts as failed. By default there is no limit.
   */
  String timeout() default "";

  /**
   * The type of a standard condition, such as {@code Ready}, to keep in each object's status. It
   * may be a placeholder. By default no condition is kept.
   *
   * <p>The condition is true if the last run returned normally, reported nothing as {@linkplain
   * Reconciliation#notReady not ready}, and had no prune held back. Each failure also records a
   * Warning Event. If the method changes its object's status and returns normally, that change is
   * written together with the condition. After a terminal failure, {@code Ready} is joined by the
   * condition {@code Stalled}.
   *
   * <p>Start-up fails if the status class cannot hold a condition, the informer is metadata-only,
   * or another reconciler of the informer keeps the same condition.
   */
  String condition() default "";

  /** How many objects are reconciled at once in each cluster: a number or a placeholder. */
  String concurrency() default "4";

  /**
   * See {@link InformerHandler#skipStatusUpdates}. It applies to the reconciled object, not to the
   * objects that a run reads.
   */
  boolean skipStatusUpdates() default false;

  /** Runs only on the replica that holds the application's Lease. */
  boolean leaderOnly() default true;

  /**
   * Divides the objects among the replicas, as {@link InformerHandler#sharded} does. Overrides
   * {@link #leaderOnly}.
   */
  boolean sharded() default false;
}
