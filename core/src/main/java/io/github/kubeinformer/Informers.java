package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;

/** The bean that opens informers at run time. Thread-safe. */
public interface Informers {

  /**
   * Opens an informer and returns at once, without waiting for the sync. The informer shares
   * watches with all other informers, shows in health details, never affects readiness, and ignores
   * {@code informers.defaults}. The caller must close it.
   *
   * @throws IllegalArgumentException if the spec is invalid; the message says how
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
}
