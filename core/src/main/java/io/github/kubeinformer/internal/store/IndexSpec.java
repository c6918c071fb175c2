package io.github.kubeinformer.internal.store;

import java.util.function.Supplier;

/**
 * An index or view of an informer, which has one piece in each of the informer's stores.
 * Thread-safe.
 *
 * @param <D> the piece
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

  D newPiece() {
    return factory.get();
  }

  boolean runsUserCode() {
    return runsUserCode;
  }
}
