package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.support.Stages;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.springframework.context.SmartLifecycle;

/** One step of starting and stopping with the context. It may be started again after a stop. */
final class LifecyclePhase implements SmartLifecycle {

  private final int phase;
  private final Runnable start;
  private final Supplier<CompletionStage<Void>> stop;
  private volatile boolean running;

  LifecyclePhase(int phase, Runnable start, Supplier<CompletionStage<Void>> stop) {
    this.phase = phase;
    this.start = start;
    this.stop = stop;
  }

  /** For a step that has stopped when its method returns. */
  static LifecyclePhase of(int phase, Runnable start, Runnable stop) {
    return new LifecyclePhase(phase, start, () -> CompletableFuture.runAsync(stop, Runnable::run));
  }

  @Override
  public void start() {
    running = true;
    start.run();
  }

  @Override
  public void stop() {
    stop(() -> {});
  }

  @Override
  public void stop(Runnable callback) {
    running = false;
    Stages.onDone(stop.get(), failure -> callback.run());
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public int getPhase() {
    return phase;
  }
}
