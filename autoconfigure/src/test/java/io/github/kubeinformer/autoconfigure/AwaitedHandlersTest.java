package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.MockCluster;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import kotlin.coroutines.Continuation;
import kotlinx.coroutines.future.FutureKt;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.support.DefaultLifecycleProcessor;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A handler whose work goes on after it has returned behaves as one that blocks. */
@ExtendWith(OutputCaptureExtension.class)
class AwaitedHandlersTest {

  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  record Call(String what, CompletableFuture<Void> work) {}

  abstract static class Working {
    final BlockingQueue<Call> calls = new LinkedBlockingQueue<>();

    CompletableFuture<Void> begin(InformerEvent<ConfigMap> event) {
      String what = event.resource().getData().get("value") + "#" + event.attempt();
      Call call = new Call(what, new CompletableFuture<>());
      calls.add(call);
      return call.work();
    }

    CompletableFuture<Void> next(String expected) throws InterruptedException {
      Call call = calls.poll(30, TimeUnit.SECONDS);
      assertThat(call).extracting(Call::what).isEqualTo(expected);
      return call.work();
    }
  }

  static class Staged extends Working {
    @InformerHandler
    CompletionStage<Void> changed(InformerEvent<ConfigMap> event) {
      return begin(event);
    }
  }

  static class Single extends Working {
    @InformerHandler
    Mono<Void> changed(InformerEvent<ConfigMap> event) {
      return Mono.fromFuture(() -> begin(event));
    }
  }

  static class Several extends Working {
    @InformerHandler
    Flow.Publisher<Object> changed(InformerEvent<ConfigMap> event) {
      return JdkFlowAdapter.publisherToFlowPublisher(
          Flux.<Object>just(1, 2).concatWith(Mono.fromFuture(() -> begin(event))));
    }
  }

  /** As Kotlin compiles a suspend function. */
  static class Suspending extends Working {
    @InformerHandler
    Object changed(InformerEvent<ConfigMap> event, Continuation<? super Void> rest) {
      return FutureKt.await(begin(event), rest);
    }
  }

  static Stream<Class<? extends Working>> forms() {
    return Stream.of(Staged.class, Single.class, Several.class, Suspending.class);
  }

  @ParameterizedTest
  @MethodSource("forms")
  void isRetriedKeepsItsOrderAndIsCancelledWhenShutdownHasWaitedInVain(
      Class<? extends Working> form, CapturedOutput output) throws InterruptedException {
    CLUSTER.put("test", "a", "1");
    CompletableFuture<Void> endless;
    try (App app = new App(CLUSTER.connection(), "informers.watch.configmaps=").with(form)) {
      Working bean = app.getBean(form);
      bean.next("1#1").completeExceptionally(new IOException("failing on purpose"));
      CompletableFuture<Void> retry = bean.next("1#2");
      assertThat(output)
          .contains("java.io.IOException")
          .doesNotContain("concurrent.ExecutionException");

      CLUSTER.put("test", "a", "2");
      eventually(
          () ->
              assertThat(app.<ConfigMap>informer("configmaps").list())
                  .map(one -> one.getData().get("value"))
                  .isEqualTo(List.of("2")));
      Waits.throughout(Duration.ofMillis(200), () -> assertThat(bean.calls).isEmpty());
      retry.complete(null);

      endless = bean.next("2#1");
      app.getBean(DefaultLifecycleProcessor.class).setTimeoutPerShutdownPhase(100);
    }
    eventually(() -> assertThat(endless).isCancelled());
  }

  @ParameterizedTest
  @MethodSource("forms")
  void shutdownWaitsForIt(Class<? extends Working> form) throws InterruptedException {
    CLUSTER.put("test", "a", "1");
    try (App app = new App(CLUSTER.connection(), "informers.watch.configmaps=").with(form)) {
      CompletableFuture<Void> work = app.getBean(form).next("1#1");

      CompletableFuture<Void> closed = CompletableFuture.runAsync(app::close);
      Waits.throughout(Duration.ofMillis(300), () -> assertThat(closed).isNotDone());

      assertThat(work.complete(null)).isTrue();
      Waits.join(closed);
    }
  }
}
