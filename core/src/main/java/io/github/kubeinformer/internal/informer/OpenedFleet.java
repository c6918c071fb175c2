package io.github.kubeinformer.internal.informer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.CloseableInformerFleet;

/**
 * A fleet that was opened at run time. A declared one has no {@code close}, so that no user of the
 * bean can end it for the others.
 *
 * @param <T> the bound type
 */
final class OpenedFleet<T extends HasMetadata> extends FleetInformer<T>
    implements CloseableInformerFleet<T> {

  OpenedFleet(SharedInformer<T> informer) {
    super(informer);
  }

  @Override
  public void close() {
    shared().close();
  }
}
