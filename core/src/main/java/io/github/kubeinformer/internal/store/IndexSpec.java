package io.github.kubeinformer.internal.store;

import java.util.function.Supplier;

/**
 * Describes an index or view of an informer, from which each partition makes its own {@link
 * StoreIndex}. Thread-safe.
 *
 * @param <D> the index or projection that each partition has
 */
public final class IndexSpec<D extends StoreIndex> {
  private final Supplier<D> factory;
  private final boolean runsUserCode;
  private volatile boolean closed;

  public IndexSpec(Supplier<D> factory, boolean runsUserCode) {
    this.factory = factory;
    this.runsUserCode = runsUserCode;
  }

  public void close() {
    closed = true;
  }

  public boolean isClosed() {
    return closed;
  }

  D newIndex() {
    return factory.get();
  }

  boolean runsUserCode() {
    return runsUserCode;
  }
}
