package io.github.kubeinformer.internal.support;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the futures that callers may be waiting for, so that all can be completed at once and none
 * is left hanging. Thread-safe.
 */
public final class OpenStages {
  // Guarded by this.
  private final Set<CompletableFuture<Void>> open =
      Collections.newSetFromMap(new IdentityHashMap<>(1));

  /** Returns a new future, which is kept until it is done. */
  public synchronized CompletableFuture<Void> open() {
    CompletableFuture<Void> stage = new CompletableFuture<>();
    open.add(stage);
    Stages.onDone(stage, failure -> forget(stage));
    return stage;
  }

  /** Completes all that are open: normally, or with the failure if there is one. */
  public void settle(@Nullable Throwable failure) {
    List<CompletableFuture<Void>> all;
    synchronized (this) {
      all = List.copyOf(open);
    }
    all.forEach(stage -> Stages.settle(stage, failure));
  }

  @SuppressWarnings("CollectionUndefinedEquality") // The set goes by identity.
  private synchronized void forget(CompletableFuture<Void> stage) {
    open.remove(stage);
  }
}
