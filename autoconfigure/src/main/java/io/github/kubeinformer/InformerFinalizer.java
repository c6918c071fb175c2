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
 * <p>The finalizer is put on an object before its first run. When the object is deleted, or leaves
 * the informer's selectors, this method runs in place of the reconciler until it returns normally,
 * and then the finalizer is removed. After a crash it may run again, so make it safe to repeat.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface InformerFinalizer {

  /**
   * The finalizer's name, with a domain of yours: {@code acme.com/dns}. It may be a placeholder.
   */
  String value();
}
