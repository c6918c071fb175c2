package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.internal.store.Derived;
import io.github.kubeinformer.internal.store.Store;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One informer's use of one watch, with the indexes and views that it keeps there. Thread-safe. */
final class Part {

  private static final class Piece {
    final Derived derived;
    volatile boolean filled;

    Piece(Derived derived) {
      this.derived = derived;
    }
  }

  final SharedWatch watch;

  // Written under this object's lock.
  private final Map<Derivation<?>, Piece> pieces = new ConcurrentHashMap<>(4);
  private boolean released;

  Part(SharedWatch watch) {
    this.watch = watch;
  }

  Store store() {
    return watch.store;
  }

  /**
   * Returns the piece, in step with the store. Whoever finds it unfilled fills it, so that nobody
   * waits for the user's code on another thread. Call with no lock held.
   */
  @SuppressWarnings("unchecked") // Each piece was made by the derivation that is its key.
  <D extends Derived> D piece(Derivation<D> derivation) {
    Piece piece = pieces.get(derivation);
    if (piece == null) {
      piece = attach(derivation);
    }
    if (!piece.filled) {
      store().fill(piece.derived);
      piece.filled = true;
    }
    return (D) piece.derived;
  }

  synchronized void drop(Derivation<?> derivation) {
    Piece piece = pieces.remove(derivation);
    if (piece != null) {
      store().detach(piece.derived);
    }
  }

  synchronized void release() {
    released = true;
    List.copyOf(pieces.keySet()).forEach(this::drop);
  }

  private synchronized Piece attach(Derivation<?> derivation) {
    Piece piece = pieces.get(derivation);
    if (piece == null) {
      piece = new Piece(derivation.factory.get());
      // A read that races a close gets a piece of its own, which nothing keeps.
      if (!released && !derivation.closed) {
        store().attach(piece.derived);
        pieces.put(derivation, piece);
      }
    }
    return piece;
  }
}
