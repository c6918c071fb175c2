package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;

/** The bean that opens informers at run time. Thread-safe. */
public interface Informers {

  /**
   * Opens an informer and returns at once, synced or not. It shares watches with all other
   * informers, shows in health details, never holds readiness, and ignores {@code
   * informers.defaults}.
   *
   * @throws IllegalArgumentException if the spec has a mistake, which the message names
   * @throws IllegalStateException after the application has shut down
   */
  <T extends HasMetadata> CloseableInformer<T> open(InformerSpec<T> spec);

  /**
   * Opens one informer in each of several clusters, as {@link #open} does in one.
   *
   * @param spec its own cluster does not count
   * @param clusters some of {@link InformerClusters#names}; or none, to follow all clusters as they
   *     come and go
   * @throws IllegalArgumentException if the spec has a mistake, or there is no such cluster
   * @throws IllegalStateException after the application has shut down
   */
  <T extends HasMetadata> CloseableInformerFleet<T> openFleet(
      InformerSpec<T> spec, String... clusters);
}
