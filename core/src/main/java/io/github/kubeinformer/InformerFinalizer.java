package io.github.kubeinformer;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Has a method clean up after each object of the {@link InformerReconciler} in the same bean that
 * takes the same type. It has the same parameters.
 *
 * <p>The finalizer is put on an object before its first run. When the object is deleted, this
 * method runs in place of the reconciler. The finalizer is removed once it returns normally without
 * having called {@link Reconciliation#againAfter}. After a crash it may run again, so make it safe
 * to repeat.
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
   * Also cleans up an object that still exists, but has left the informer's selectors. By default
   * such an object keeps the finalizer, for whoever selects it next.
   */
  boolean whenUnselected() default false;
}
