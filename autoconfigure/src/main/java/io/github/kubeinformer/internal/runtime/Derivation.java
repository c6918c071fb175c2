package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.internal.store.Derived;
import java.util.function.Supplier;

/**
 * An index or view of an informer, which has one piece in each of the informer's parts.
 *
 * @param <D> the piece
 */
final class Derivation<D extends Derived> {

  final Supplier<D> factory;
  volatile boolean closed;

  Derivation(Supplier<D> factory) {
    this.factory = factory;
  }
}
