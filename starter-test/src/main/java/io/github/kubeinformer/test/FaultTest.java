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
 * Replaces {@code @Test} in a class with {@link InformerTest} or {@link
 * AutoConfigureEmbeddedCluster}. The test runs twice with no fault, and then once for each fault
 * that the application could meet: a crash after a write, a refused write, a lost reply, a lagging
 * informer, and a restart while idle. The runs execute one after another on the same thread.
 *
 * <p>Each {@link EmbeddedCluster} method returns when the application has recovered. A run fails if
 * the test's own assertions fail, or a handler is still failing at the end. It also fails if,
 * compared with the runs with no fault, the cluster's final state differs, an object was created or
 * deleted more often, or a generated value such as a password was replaced more often.
 *
 * <p>Beans with handler or reconciler methods are reset before each run and at each crash. Other
 * beans keep their state, so reset fakes in {@code @BeforeEach}. To try only one fault, name it in
 * the setting {@code informer-test.fault}.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@Execution(ExecutionMode.SAME_THREAD)
@ExtendWith(FaultRuns.class)
public @interface FaultTest {
  /**
   * How many faults are tried at most. If there are more, the faults tried are spread over the
   * test's writes, and a skipped run says how many were left out.
   */
  int maxFaults() default 100;
}
