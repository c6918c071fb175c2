package io.github.kubeinformer.autoconfigure.handler;

import io.github.kubeinformer.internal.support.ConfigurationException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlinx.coroutines.BuildersKt;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;

/**
 * Calls a handler, and blocks until the work that it has begun is done. To the engine it is then
 * like any other handler, in order, retry and shutdown. An interrupt cancels the work.
 */
record Awaiting(BeanMethod method) {
  private static final boolean HAS_REACTOR = isPresent("reactor.core.publisher.Flux");
  private static final Set<String> STAGES =
      Set.of(Future.class.getName(), CompletionStage.class.getName());
  private static final Set<String> PUBLISHERS =
      Set.of("java.util.concurrent.Flow$Publisher", "org.reactivestreams.Publisher");

  Awaiting {
    if (method.suspends() && !isPresent("kotlinx.coroutines.BuildersKt")) {
      throw new ConfigurationException(
          "It is a suspend function, and there is no library to run it with.",
          "Add the dependency org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm.");
    } else if (!HAS_REACTOR && isAny(PUBLISHERS, method.result().toClass())) {
      throw new ConfigurationException(
          "It returns a publisher, and there is no library to await it with.",
          "Add the dependency io.projectreactor:reactor-core, or return a CompletionStage.");
    }
  }

  static boolean isAsynchronous(Class<?> result) {
    return isAny(STAGES, result) || isAny(PUBLISHERS, result);
  }

  /** Throws what the method or its work throws, checked or not. */
  void call(Object argument) {
    try {
      await(futureOf(method.suspends() ? Coroutines.run(method, argument) : method.call(argument)));
    } catch (InterruptedException interrupted) {
      throw BeanMethod.<RuntimeException>unchecked(interrupted);
    }
  }

  private static void await(@Nullable Future<?> work) throws InterruptedException {
    if (work == null) {
      return;
    }
    try {
      work.get();
    } catch (ExecutionException wrapper) {
      throw BeanMethod.<RuntimeException>unchecked(
          Objects.requireNonNullElse(wrapper.getCause(), wrapper));
    } catch (InterruptedException interrupted) {
      work.cancel(true);
      throw interrupted;
    }
  }

  private static @Nullable Future<?> futureOf(@Nullable Object result) {
    if (result instanceof CompletionStage<?> stage) {
      return stage.toCompletableFuture();
    } else if (result instanceof Future<?> future) {
      return future;
    }
    return result == null || !HAS_REACTOR ? null : Publishers.subscribe(result);
  }

  private static boolean isPresent(String type) {
    return ClassUtils.isPresent(type, Awaiting.class.getClassLoader());
  }

  private static boolean isAny(Set<String> names, Class<?> type) {
    return names.contains(type.getName())
        || Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
            .anyMatch(parent -> isAny(names, parent));
  }

  /** A class of its own, so that Reactor is loaded only if it is there. */
  private static final class Publishers {
    static @Nullable CompletableFuture<?> subscribe(Object result) {
      ReactiveAdapter adapter =
          ReactiveAdapterRegistry.getSharedInstance().getAdapter(result.getClass());
      return adapter == null ? null : Flux.from(adapter.toPublisher(result)).then().toFuture();
    }
  }

  /**
   * Spring's adapter would resume a function on the thread that woke it, such as the one timer
   * thread of all coroutines. Here it stays on the handler's thread, with its logging context.
   */
  private static final class Coroutines {
    static @Nullable Object run(BeanMethod method, Object argument) throws InterruptedException {
      return BuildersKt.runBlocking(
          EmptyCoroutineContext.INSTANCE, (scope, rest) -> method.call(argument, rest));
    }
  }
}
