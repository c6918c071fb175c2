package io.github.kubeinformer.internal.derived;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.ViewChange;
import io.github.kubeinformer.internal.informer.ViewContent;
import io.github.kubeinformer.internal.support.Threads;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.FlowPublisherVerification;
import org.springframework.util.ReflectionUtils;

/** Runs the TCK of Reactive Streams, which is written for TestNG, against a view's stream. */
class ReactiveStreamsTest {
  private final Threads threads = Threads.create(null, false);

  @AfterEach
  void endThreads() {
    threads.closer().run();
  }

  /** A stream never fails, so the TCK's tests of a failed publisher do not apply. */
  @TestFactory
  Stream<DynamicTest> publisherFollowsTheRules() {
    List<Method> rules =
        Stream.of(Verification.class.getMethods())
            .filter(method -> method.getName().matches("(required|stochastic)_.*"))
            .filter(method -> !method.getName().contains("mayRejectCallsToSubscribe"))
            .toList();
    assertThat(rules).hasSizeGreaterThan(20);
    return rules.stream()
        .map(
            rule ->
                DynamicTest.dynamicTest(
                    rule.getName(),
                    () -> {
                      Verification verification = new Verification(new Callbacks(threads));
                      verification.setUp();
                      ReflectionUtils.invokeMethod(rule, verification);
                    }));
  }

  public static final class Verification extends FlowPublisherVerification<ViewChange<Long, Long>> {
    private final Callbacks callbacks;

    Verification(Callbacks callbacks) {
      super(new TestEnvironment(10_000, 50, 10), 1000);
      this.callbacks = callbacks;
    }

    /**
     * The TCK wants an end after so many items, so the view is closed when SYNCED has been sent.
     */
    @Override
    public Flow.Publisher<ViewChange<Long, Long>> createFlowPublisher(long items) {
      Numbers view = new Numbers(Math.min(items, 10_000) - 1);
      ChangeStream<Long, Long> stream = new ChangeStream<>(view, callbacks);
      return subscriber ->
          stream.subscribe(subscriber == null ? null : new Closing(subscriber, view));
    }

    @Override
    public Flow.Publisher<ViewChange<Long, Long>> createFailedFlowPublisher() {
      return null;
    }
  }

  private record Closing(Flow.Subscriber<? super ViewChange<Long, Long>> inner, Numbers view)
      implements Flow.Subscriber<ViewChange<Long, Long>> {
    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      inner.onSubscribe(subscription);
    }

    @Override
    public void onNext(ViewChange<Long, Long> change) {
      inner.onNext(change);
      if (change.type() == ViewChange.Type.SYNCED) {
        view.follower.closed();
      }
    }

    @Override
    public void onError(Throwable why) {
      inner.onError(why);
    }

    @Override
    public void onComplete() {
      inner.onComplete();
    }
  }

  /** With a negative size, the view is closed. */
  private static final class Numbers implements ViewContent<Long, Long> {
    private final long size;
    private volatile Follower<Long> follower;

    Numbers(long size) {
      this.size = size;
    }

    @Override
    public CompletionStage<?> whenReadable() {
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public Runnable follow(Follower<Long> given) {
      follower = given;
      return () -> {};
    }

    @Override
    public List<Long> presentKeys() {
      return LongStream.range(0, size).boxed().toList();
    }

    @Override
    public Held<Long> peek(Long key) {
      return new Held<>(key, 1);
    }

    @Override
    public boolean isClosed() {
      return size < 0;
    }
  }
}
