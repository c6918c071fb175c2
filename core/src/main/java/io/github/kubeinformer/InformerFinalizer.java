package io.github.kubeinformer;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method that cleans up when an object is deleted. The same bean must have an {@link
 * InformerReconciler} for the same type. The method takes the same parameters as a reconciler, and
 * never runs at the same time as that reconciler for one object.
 *
 * <p>The finalizer is added to an object before its first run. When the object is deleted, this
 * method runs in place of the reconciler, and the finalizer is removed once the method returns
 * normally. The finalizer stays if the method has called {@link Reconciliation#againAfter} or
 * {@link Reconciliation#notReady}, has found a child not {@linkplain Reconciliation#ready ready},
 * or has made an incomplete read. After a crash the method may run again, so make it idempotent.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface InformerFinalizer {

  /**
   * The finalizer's name, with a domain of yours: {@code acme.com/dns}. It may be a placeholder.
   */
  String value();

  /**
   * Whether to also clean up an object that still exists, but no longer matches the informer's
   * selectors. By default such an object keeps the finalizer, so that another instance of the
   * operator can take the object over.
   */
  boolean whenUnselected() default false;
}
