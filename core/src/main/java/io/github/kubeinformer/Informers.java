package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The bean that opens informers at run time, and waits across informers. Thread-safe. */
public interface Informers {

  /**
   * Opens an informer and returns at once, without waiting for the sync. The informer shares
   * watches with all other informers, shows in health details, never affects readiness, and ignores
   * {@code informers.defaults}. The caller must close it.
   *
   * @throws IllegalArgumentException if the spec is invalid, or its class cannot be bound; the
   *     message says why
   * @throws IllegalStateException after the application has shut down
   */
  <T extends HasMetadata> CloseableInformer<T> open(InformerSpec<T> spec);

  /**
   * Opens one informer in each of several clusters, as {@link #open} does in one cluster. Returns
   * at once. The caller must close the fleet.
   *
   * @param spec what to watch, without {@link InformerSpec#inCluster}
   * @param clusters some of {@link InformerClusters#names}; or none, to follow all clusters as they
   *     are added and removed
   * @throws IllegalArgumentException if the spec is invalid, or there is no such cluster
   * @throws IllegalStateException after the application has shut down
   */
  <T extends HasMetadata> CloseableInformerFleet<T> openFleet(
      InformerSpec<T> spec, String... clusters);

  /**
   * Completes with the first result that a supplier finds. The supplier is called on a handler
   * thread, and again whenever something changes that it has read from any informer or view.
   * Changes that come during a call merge, so it may miss a brief state. The wait holds no thread,
   * and cancelling the stage ends it.
   *
   * <p>If a read throws {@link InformerNotSyncedException}, the wait goes on. Any other exception
   * fails the stage. It fails with {@link TimeoutException} at the timeout, which says whether a
   * cache was stale, and with {@link IllegalStateException} when the application shuts down.
   */
  <R> CompletionStage<R> whenPresent(Supplier<Optional<R>> read, Duration timeout);
}
