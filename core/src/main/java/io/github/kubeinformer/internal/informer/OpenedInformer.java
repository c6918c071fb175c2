package io.github.kubeinformer.internal.informer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.watch.Cluster;
import java.util.List;
import java.util.function.Consumer;

/**
 * An informer that was opened at run time. A declared one has no {@code close}, so that no user of
 * the bean can end it for the others.
 *
 * @param <T> the bound type
 */
public final class OpenedInformer<T extends HasMetadata> extends CachedInformer<T>
    implements CloseableInformer<T> {
  private final Consumer<CachedInformer<?>> whenClosed;

  public OpenedInformer(
      String name,
      Definition definition,
      Class<T> type,
      Cluster cluster,
      InformerContext context,
      Consumer<CachedInformer<?>> whenClosed) {
    super(name, definition, type, cluster, context);
    this.whenClosed = whenClosed;
  }

  @Override
  public void close() {
    List<WorkQueue<?>> ended = end();
    whenClosed.accept(this);
    ended.forEach(WorkQueue::awaitEntry);
  }
}
