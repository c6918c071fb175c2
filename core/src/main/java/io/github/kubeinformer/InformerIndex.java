package io.github.kubeinformer;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method of a singleton bean that computes an object's values in an index, for {@link
 * Informer#byIndex}. It takes the object, and returns a {@code String} or a {@code
 * Collection<String>}.
 *
 * <p>The method runs on the watch's thread as each change is applied, so it must be quick and
 * thread-safe. If it returns null or throws, the object is cached but left out of the index; an
 * exception is reported in {@link InformerStatus#projectionFailures}.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface InformerIndex {

  /** The index's name. By default, the method's. */
  String value() default "";

  /** The informer's name. By default, the one declared informer of the parameter's type. */
  String informer() default "";
}
