package io.github.kubeinformer.internal.support;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/**
 * Every thread that the library owns. All but the timer's are made on demand and end when idle. The
 * executors never throw.
 *
 * @param timer deadlines and back-off
 * @param engine a few threads that scan, compress and apply changes for all watches
 * @param handlers as many threads as there are running calls of the user's code
 * @param handlerTimer resync and retry; the same timer, unless a test drives these
 * @param warmUps bounds the handler threads that have not reached the user's code yet, so that a
 *     burst for many handlers makes many threads only if their calls block
 * @param control the lock for what changes rarely
 * @param failures hears of what calls throw, which only a test asks for
 * @param closer stops the timer, and lets idle threads end at once
 */
public record Threads(
    Timer timer,
    Executor engine,
    Executor handlers,
    Timer handlerTimer,
    AsyncSemaphore warmUps,
    ControlLock control,
    Failures failures,
    Runnable closer) {
  /** Hears of a call that has failed, on its thread. */
  public interface Failures {
    void threw(String handler, Object key, Throwable thrown);
  }

  static final Duration IDLE = Duration.ofSeconds(5);

  /**
   * Binding an object runs the user's constructors, and one that blocks must stop no other handler.
   */
  private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(1);

  /**
   * The JDK's executors and Reactor's schedulers use the first, and Kotlin's dispatchers the
   * second.
   */
  private static final Set<String> POOL_WORKERS =
      Set.of(
          "java.util.concurrent.ThreadPoolExecutor$Worker",
          "kotlinx.coroutines.scheduling.CoroutineScheduler$Worker");

  private static final ThreadLocal<Boolean> POOLED =
      ThreadLocal.withInitial(
          () ->
              StackWalker.getInstance()
                  .walk(
                      frames ->
                          frames.anyMatch(frame -> POOL_WORKERS.contains(frame.getClassName()))));

  private static final Logger log = LoggerFactory.getLogger(Threads.class);

  public Threads(Timer timer, Executor engine, Executor handlers, Runnable closer) {
    this(
        timer,
        engine,
        handlers,
        timer,
        new AsyncSemaphore(
            Math.max(4, Runtime.getRuntime().availableProcessors()),
            Short.MAX_VALUE,
            LONGEST_WARM_UP,
            timer),
        new ControlLock(),
        (handler, key, thrown) -> {},
        closer);
  }

  /** Makes the real ones. Handlers run on virtual threads if asked. */
  public static Threads create(@Nullable ClassLoader loader, boolean virtualHandlers) {
    return create(loader, Thread::new, virtualHandlers);
  }

  /** The factory makes the platform threads. */
  static Threads create(
      @Nullable ClassLoader loader, ThreadFactory platform, boolean virtualHandlers) {
    SystemTimer timer = new SystemTimer(factory("informer-timer-", loader, platform));
    ElasticPool engine =
        new ElasticPool(
            Math.max(2, Math.min(8, Runtime.getRuntime().availableProcessors())),
            factory("informer-watch-", loader, platform),
            timer);
    ThreadPoolExecutor handlers =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            virtualHandlers ? 0 : IDLE.toSeconds(),
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            factory(
                "informer-handler-",
                loader,
                virtualHandlers
                    ? new VirtualThreadTaskExecutor().getVirtualThreadFactory()
                    : platform));
    return new Threads(
        timer,
        new PersistentExecutor(engine, timer),
        new PersistentExecutor(handlers, timer),
        () -> {
          timer.close();
          // The pools are never shut down: after a close, late answers must still be hung up on,
          // and stages failed.
          engine.endIdleThreads();
          handlers.setKeepAliveTime(0, TimeUnit.SECONDS);
        });
  }

  /** Tells whether a thread is one of these. */
  public static boolean isOwn(Thread thread) {
    return thread.getName().startsWith("informer-");
  }

  /**
   * Tells whether this thread serves a general-purpose pool of the application. A web server's does
   * not.
   */
  public static boolean isInAnotherPool() {
    return POOLED.get() && !isOwn(Thread.currentThread());
  }

  private static ThreadFactory factory(
      String prefix, @Nullable ClassLoader loader, ThreadFactory plain) {
    AtomicLong count = new AtomicLong();

    return task -> {
      Thread thread = plain.newThread(task);
      thread.setName(prefix + count.incrementAndGet());
      thread.setDaemon(true);
      thread.setContextClassLoader(loader);
      return thread;
    };
  }

  /**
   * Runs a task so that nothing it throws goes unreported or ends the thread. False if it threw.
   */
  static boolean runReporting(Runnable task) {
    try {
      task.run();
      return true;
    } catch (Throwable unexpected) {
      log.error("Unexpected failure on {}", Thread.currentThread().getName(), unexpected);
      return false;
    }
  }

  /** Returns a stage that follows the source, but runs its dependents on a handler thread. */
  public CompletionStage<Void> handOver(CompletableFuture<?> source) {
    if (source.isDone() && !source.isCompletedExceptionally()) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> stage = new CompletableFuture<>();
    Stages.onDone(source, failure -> handlers.execute(() -> Stages.settle(stage, failure)));
    return stage;
  }
}
