package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * The callers who wait until one watch has applied everything up to some resource version.
 * Thread-safe.
 */
public final class VersionWaiters {
  // Guarded by this.
  private final NavigableMap<Long, List<CompletableFuture<Void>>> awaited = new TreeMap<>();
  private long reached = -1;

  VersionWaiters() {}

  public synchronized boolean hasReached(long version) {
    return version <= reached;
  }

  /** Completes the future once the version is reached. That may happen under this object's lock. */
  public synchronized void await(long version, CompletableFuture<Void> seen) {
    if (version <= reached) {
      seen.complete(null);
    } else {
      awaited.computeIfAbsent(version, none -> new ArrayList<>(1)).add(seen);
      Stages.onDone(seen, failure -> forget(version));
    }
  }

  /** Only a list can take the version backwards. */
  synchronized void listedAt(String version) {
    reached = -1;
    reached(version);
  }

  synchronized void reached(String version) {
    reached = Math.max(reached, Text.number(version));
    while (!awaited.isEmpty() && awaited.firstKey() <= reached) {
      awaited.pollFirstEntry().getValue().forEach(seen -> seen.complete(null));
    }
  }

  private synchronized void forget(long version) {
    awaited.computeIfPresent(
        version,
        (same, waiters) ->
            waiters.removeIf(CompletableFuture::isDone) && waiters.isEmpty() ? null : waiters);
  }
}
