package io.github.kubeinformer.internal.runtime;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.internal.dispatch.Delivery;
import io.github.kubeinformer.internal.spec.Definition;

/**
 * An informer that was opened at run time. A declared one has no {@code close}, so that no user of
 * the bean can end it for the others.
 *
 * @param <T> the bound type
 */
final class OpenedInformer<T extends HasMetadata> extends CachedInformer<T>
    implements CloseableInformer<T> {

  private final Engine owner;

  OpenedInformer(Engine engine, String name, Definition definition, Class<T> type) {
    super(engine, name, definition, type);
    this.owner = engine;
  }

  @Override
  public void close() {
    owner.remove(this).forEach(Delivery::awaitEntry);
  }
}
