package io.github.kubeinformer.test;

import java.util.Optional;
import org.springframework.core.Ordered;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestExecutionListener;

/** Has each test begin with synced informers, and empties the cluster after it. */
final class ResetListener implements TestExecutionListener, Ordered {
  @Override
  public void beforeTestMethod(TestContext test) {
    cluster(test).ifPresent(EmbeddedCluster::awaitIdle);
  }

  @Override
  public void afterTestMethod(TestContext test) {
    cluster(test).ifPresent(EmbeddedCluster::reset);
  }

  /** After a test this runs before mocks are reset, which also clears the calls that it causes. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE - 50;
  }

  private static Optional<EmbeddedCluster> cluster(TestContext test) {
    return test.hasApplicationContext()
        ? Optional.ofNullable(
            test.getApplicationContext().getBeanProvider(EmbeddedCluster.class).getIfAvailable())
        : Optional.empty();
  }
}
