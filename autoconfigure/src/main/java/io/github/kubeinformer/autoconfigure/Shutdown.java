package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.support.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.Ordered;

/**
 * Ends the handlers' work within one deadline.
 *
 * <p>Reconcilers and all work under a Lease end before any other listener hears that the context is
 * closing. Spring Cloud Kubernetes closes every client on that event, and a web server that drains
 * its requests can use up the pod's grace period. Plain handlers go on until it has drained.
 */
final class Shutdown implements ApplicationListener<ContextClosedEvent>, Ordered {
  /** What is left of Spring's timeout for interrupted calls to return, and to release the Lease. */
  private static final Duration RESERVE = Duration.ofSeconds(10);

  private final Engine engine;
  private final ApplicationContext context;
  private final Duration timeout;
  private final Duration limit;
  private volatile @Nullable Deadline closeBy;

  /** The default timeout is 30 s, as is Kubernetes' default grace period. */
  Shutdown(Engine engine, ApplicationContext context) {
    this.engine = engine;
    this.context = context;
    this.timeout =
        Binder.get(context.getEnvironment())
            .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
            .orElseGet(() -> Duration.ofSeconds(30));
    this.limit = timeForCalls(timeout);
  }

  static Duration timeForCalls(Duration timeout) {
    return timeout.minus(Collections.min(List.of(RESERVE, timeout.dividedBy(3))));
  }

  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    if (event.getApplicationContext().equals(context)) {
      // An open stream or a long wait would hold up the calls and the requests that are to end.
      engine.derivations().shutDown();
      Deadline deadline = Deadline.after(limit, engine.timer());
      closeBy = deadline;
      engine
          .handOver(deadline)
          .toCompletableFuture()
          .completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    }
  }

  /** Plain handlers get a little time even if the steps before have used up the deadline. */
  CompletionStage<Void> stopHandlers() {
    Deadline common = closeBy;
    Duration left =
        common == null ? limit : Collections.max(List.of(common.left(), limit.dividedBy(5)));
    return engine.stopHandlers(Deadline.after(left, engine.timer()));
  }

  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}
