package io.github.kubeinformer.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives each of a test's {@link Waits} four times as long. It is for tests that sit out a real
 * timeout or back-off, or that wait for another JVM.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Waits.Patience.class)
public @interface Patient {}
