package io.github.kubeinformer.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * In place of {@code @Test} in a class with {@link InformerTest} or {@link
 * AutoConfigureEmbeddedCluster}, runs the test twice with no fault, and then once for each single
 * fault that the application could meet in it: a crash after a write, a refused write, a lost
 * reply, a late informer, and a restart at rest.
 *
 * <p>Each {@link EmbeddedCluster} method returns when the application has recovered. A run fails if
 * the test's own assertions do, if something is left failing, if the cluster ends otherwise than
 * with no fault, or if an object or a made-up value was made more often.
 *
 * <p>Beans with handler or reconciler methods lose their fields' values before each run and in each
 * crash. Other beans keep theirs, so reset fakes in {@code @BeforeEach}. The setting {@code
 * informer-test.fault} names one fault to try alone.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@Execution(ExecutionMode.SAME_THREAD)
@ExtendWith(FaultRuns.class)
public @interface FaultTest {
  /**
   * How many faults are tried at most. If there are more, they are spread over the test's writes,
   * and a skipped run says how many were left out.
   */
  int maxFaults() default 100;
}
