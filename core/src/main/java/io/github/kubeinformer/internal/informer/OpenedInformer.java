package io.github.kubeinformer.internal.informer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.internal.watch.Cluster;

/**
 * An informer that was opened at run time. A declared one has no {@code close}, so that no user of
 * the bean can end it for the others.
 *
 * @param <T> the bound type
 */
final class OpenedInformer<T extends HasMetadata> extends CachedInformer<T>
    implements CloseableInformer<T> {

  OpenedInformer(SharedInformer<T> informer, Class<T> type, Cluster cluster) {
    super(informer, type, cluster);
  }

  @Override
  public void close() {
    shared().close();
  }
}
