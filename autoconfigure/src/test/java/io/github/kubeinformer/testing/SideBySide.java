package io.github.kubeinformer.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Runs the tests of an {@code *IT} class in one JVM with all others so marked, a fixed number at
 * once, so that their waiting overlaps. It is not for a class that measures its JVM, sets system
 * properties, or reads log lines that are not its own by name. A {@code @ResourceLock} on the class
 * makes its own tests take turns.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Tag("side-by-side")
@Execution(ExecutionMode.CONCURRENT)
public @interface SideBySide {}
