package io.github.kubeinformer;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.github.kubeinformer.internal.options.MissedState;

/**
 * A handler for {@link Informer#subscribe}. Threads, ordering and retries are as described in
 * {@link InformerHandler}.
 *
 * @param <T> the Java type that objects are bound to
 */
@FunctionalInterface
public interface InformerListener<T extends HasMetadata> {

  /** Handles one event, on a handler thread. If it throws, the event is retried. */
  void onEvent(InformerEvent<T> event) throws Exception;

  /**
   * Adapts a handler that was written for fabric8's informers. A resync becomes {@code onUpdate}
   * with the same object twice. If an update or an addition has merged with a deletion, it is
   * delivered before {@code onDelete}. A deletion that no watch announced has {@code
   * deletedFinalStateUnknown} set. {@code onNothing} and {@code onList} are never called.
   */
  static <T extends HasMetadata> InformerListener<T> adapt(
      ResourceEventHandler<? super T> handler) {
    requireNonNull(handler);
    return event -> {
      T resource = event.resource();
      switch (event.type()) {
        case ADDED -> handler.onAdd(resource);
        case UPDATED, RESYNC -> handler.onUpdate(event.previous().orElse(resource), resource);
        case DELETED -> {
          Runnable missed =
              () ->
                  event
                      .previous()
                      .ifPresentOrElse(
                          previous -> handler.onUpdate(previous, resource),
                          () -> handler.onAdd(resource));
          boolean hasLastState = event instanceof MissedState last && last.deliverIfMissed(missed);
          handler.onDelete(
              hasLastState ? resource : event.previous().orElse(resource),
              event.cause() != EventCause.WATCH);
        }
      }
    };
  }
}
