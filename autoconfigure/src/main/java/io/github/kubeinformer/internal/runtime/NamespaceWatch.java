package io.github.kubeinformer.internal.runtime;

import io.fabric8.kubernetes.api.model.Namespace;
import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.watch.ResourceType;
import io.github.kubeinformer.internal.watch.Target;
import io.github.kubeinformer.internal.wire.Content;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The namespaces that match a selector, kept current. Guarded by the engine's lock. */
final class NamespaceWatch {

  private final Engine engine;
  private final Runnable observer;
  private final SharedWatch watch;
  private final Store.Listener listener;

  /** The observer runs under the engine's lock after each change. */
  NamespaceWatch(Engine engine, String labelSelector, Runnable observer) {
    this.engine = engine;
    this.observer = observer;
    this.watch =
        engine.watches.acquire(
            new Target(ResourceType.of(Namespace.class), "", labelSelector, "", Content.METADATA),
            observer);
    // A listener runs under the store's lock, which must not be held while taking the engine's.
    this.listener =
        (changes, cause) -> engine.threads.engine().execute(() -> engine.locked(observer));
    watch.store.listen(listener, Map.of(), EventCause.INITIAL);
  }

  SharedWatch watch() {
    return watch;
  }

  Set<String> names() {
    return watch.store.snapshot().stream()
        .map(object -> object.key().name())
        .collect(Collectors.toSet());
  }

  void close() {
    watch.store.unlisten(listener);
    engine.watches.release(watch, observer);
  }
}
