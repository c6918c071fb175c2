package io.github.kubeinformer.internal.informer;

import io.fabric8.kubernetes.api.model.Namespace;
import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.Cluster;
import io.github.kubeinformer.internal.watch.SharedWatch;
import io.github.kubeinformer.internal.watch.SharedWatches;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Keeps track of the namespaces that match a selector. Thread-safe. */
final class NamespaceWatch {
  private static final FieldPath DELETION = FieldPath.parse("metadata.deletionTimestamp");

  private final SharedWatches watches;
  private final Runnable observer;
  private final SharedWatch watch;
  private final Store.Listener listener;

  // Guarded by this.
  private Set<String> changed = new HashSet<>();

  /** The observer runs, with no lock held, after each change. */
  NamespaceWatch(Cluster cluster, String labelSelector, Threads threads, Runnable observer) {
    this.watches = cluster.watches();
    this.observer = observer;
    this.watch =
        watches.acquire(
            new Target(
                cluster.name(),
                ResourceType.of(Namespace.class),
                "",
                labelSelector,
                "",
                Content.METADATA),
            observer);
    // A listener runs under the store's lock, which must not be held while taking the control lock.
    this.listener =
        (changes, cause) -> {
          changes.forEach(change -> note(change.key()));
          threads.engine().execute(observer);
        };
    watch.store().listen(listener, Map.of(), EventCause.INITIAL);
  }

  SharedWatch watch() {
    return watch;
  }

  boolean contains(String namespace) {
    return watch.store().get(new ResourceKey("", namespace)) != null;
  }

  boolean isTerminating(String namespace) {
    StoredObject object = watch.store().get(new ResourceKey("", namespace));
    return object != null && !DELETION.values(object).isEmpty();
  }

  /**
   * Returns the namespaces that may have come or gone since the last call. With {@code all}, it
   * also returns every namespace that matches now.
   */
  Set<String> takeChanged(boolean all) {
    if (all) {
      watch.store().snapshot().forEach(object -> note(object.key()));
    }
    synchronized (this) {
      Set<String> taken = changed;
      changed = new HashSet<>();
      return taken;
    }
  }

  void close() {
    watch.store().unlisten(listener);
    watches.release(watch, observer);
  }

  private synchronized void note(ResourceKey namespace) {
    changed.add(namespace.name());
  }
}
