package io.github.kubeinformer.internal.store;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The pieces of indexes and views that one informer keeps in one store. Thread-safe. */
public final class PartitionIndexes {
  private static final class Piece {
    private final StoreIndex derived;
    private volatile boolean filled;

    Piece(StoreIndex derived) {
      this.derived = derived;
    }

    void fill(Store store) {
      if (!filled) {
        store.fill(derived);
        filled = true;
      }
    }

    synchronized void fillOnce(Store store) {
      fill(store);
    }
  }

  private final Store store;

  // Written under this object's lock.
  private final Map<IndexSpec<?>, Piece> pieces = new ConcurrentHashMap<>(4);
  private boolean released;

  public PartitionIndexes(Store store) {
    this.store = store;
  }

  /**
   * Returns the piece, in step with the store. Call with no lock held. One thread fills it and the
   * others wait, unless that takes the user's code, which might in turn be waiting for them.
   */
  @SuppressWarnings("unchecked") // Each piece was made by the derivation that is its key.
  public <D extends StoreIndex> D get(IndexSpec<D> derivation) {
    Piece piece = pieces.get(derivation);
    if (piece == null) {
      piece = attach(derivation);
    }
    if (derivation.runsUserCode()) {
      piece.fill(store);
    } else if (!piece.filled) {
      piece.fillOnce(store);
    }
    return (D) piece.derived;
  }

  public synchronized void drop(IndexSpec<?> derivation) {
    Piece piece = pieces.remove(derivation);
    if (piece != null) {
      store.detach(piece.derived);
    }
  }

  public synchronized void release() {
    released = true;
    List.copyOf(pieces.keySet()).forEach(this::drop);
  }

  private synchronized Piece attach(IndexSpec<?> derivation) {
    Piece piece = pieces.get(derivation);
    if (piece == null) {
      piece = new Piece(derivation.newPiece());
      // A read that races a close gets a piece of its own, which nothing keeps.
      if (!released && !derivation.isClosed()) {
        store.attach(piece.derived);
        pieces.put(derivation, piece);
      }
    }
    return piece;
  }
}
