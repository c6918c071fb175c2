package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.leader.Candidacy;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands for the Lease while some handler needs it, and sees each term out before the next. Guarded
 * by the engine's lock.
 */
final class Leadership {

  private final Engine engine;
  private final Supplier<Candidacy> factory;
  private @Nullable Candidacy candidacy;
  private @Nullable Candidacy term;

  /** Set from the end of a candidacy until its calls have returned and it has withdrawn. */
  private @Nullable CompletableFuture<Void> ending;

  Leadership(Engine engine, Supplier<Candidacy> factory) {
    this.engine = engine;
    this.factory = factory;
  }

  /** Returns the term in which leader-only handlers may run, if there is one. */
  @Nullable Candidacy term() {
    return term;
  }

  Optional<String> problem() {
    return Optional.ofNullable(candidacy).flatMap(Candidacy::problem);
  }

  /** Completes when the candidacy that is ending, if any, has withdrawn. */
  CompletableFuture<Void> ended() {
    return ending == null ? CompletableFuture.completedFuture(null) : ending;
  }

  /**
   * @param needed some leader-only handler exists, and handlers are running
   * @param able all of those could start
   * @param refreshHandlers lets them notice a new {@link #term}
   */
  void refresh(boolean needed, boolean able, Runnable refreshHandlers) {
    if (candidacy == null) {
      candidacy = needed && able ? factory.get() : null;
      return;
    }
    Candidacy current = candidacy;
    boolean lost = current.isLost();
    if (ending == null && (lost || !needed)) {
      term = null;
      refreshHandlers.run();
      ending = new CompletableFuture<>();
      // The Lease is renewed meanwhile, so nobody else starts while a call of ours is running.
      Stages.onDone(
          engine.threads.handOver(engine.calls.idle(true)),
          none ->
              Stages.onDone(
                  current.withdraw(true),
                  failure -> engine.threads.handlers().execute(this::withdrawn)));
    } else if (ending == null && term == null && current.isLeading()) {
      term = current;
      refreshHandlers.run();
    }
    if (lost) {
      engine.calls.interrupt(true);
    }
  }

  /** Stops renewing, without a release: calls may still be running. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for it.
  void abandon() {
    if (candidacy != null) {
      candidacy.withdraw(false);
    }
  }

  private void withdrawn() {
    CompletableFuture<Void> done;
    synchronized (engine.lock) {
      done = ended();
      candidacy = null;
      ending = null;
      engine.refresh();
    }
    done.complete(null);
  }
}
