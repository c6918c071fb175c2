package io.github.kubeinformer.test;

import java.util.Optional;
import org.springframework.core.Ordered;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestExecutionListener;

/**
 * Has each test begin with synced informers, and after it checks the roles and empties the cluster.
 */
final class ResetListener implements TestExecutionListener, Ordered {
  @Override
  public void beforeTestMethod(TestContext test) {
    harness(test).ifPresent(Harness::beginTest);
  }

  @Override
  public void afterTestMethod(TestContext test) {
    harness(test).ifPresent(Harness::endTest);
  }

  /** After a test this runs before mocks are reset, which also clears the calls that it causes. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE - 50;
  }

  private static Optional<Harness> harness(TestContext test) {
    return test.hasApplicationContext()
        ? Optional.ofNullable(
            test.getApplicationContext().getBeanProvider(Harness.class).getIfAvailable())
        : Optional.empty();
  }
}
