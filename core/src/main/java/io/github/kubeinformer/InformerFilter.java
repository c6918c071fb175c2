package io.github.kubeinformer;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method that tells which objects are a reconciler's, where no selector can, as in {@code
 * boolean isOurs(Gateway gateway)}. The same bean must have an {@link InformerReconciler} for the
 * same type.
 *
 * <p>The method is called before each run, on the run's thread. An object that it refuses gets no
 * finalizer, condition, Event or run. Its reads from informers are tracked as a run's are. If it
 * throws, or refuses after an incomplete read, it has decided nothing and is asked again.
 *
 * <p>An object that stops passing is treated like one that stops matching the selectors: see {@link
 * InformerFinalizer#whenUnselected}. Its deletion is cleaned up as long as it has the finalizer. So
 * instances of an operator that a filter divides need finalizers with different names.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface InformerFilter {}
