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
}
