package io.github.kubeinformer.testing;

import static io.github.kubeinformer.EventType.ADDED;
import static io.github.kubeinformer.EventType.DELETED;
import static io.github.kubeinformer.EventType.UPDATED;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.ResourceKey;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/**
 * A handler that keeps its own picture of the objects, and notes any event that is out of order.
 */
public final class Recorder<T extends HasMetadata> implements InformerListener<T> {

  public final List<InformerEvent<T>> events = new CopyOnWriteArrayList<>();
  private final Map<ResourceKey, ObjectMeta> picture = new ConcurrentHashMap<>();
  private final List<String> violations = new CopyOnWriteArrayList<>();
  private final boolean keepsEvents;

  public Recorder() {
    this(true);
  }

  public Recorder(boolean keepsEvents) {
    this.keepsEvents = keepsEvents;
  }

  /** Subscribes a new one, and waits until it has had the initial objects. */
  public static <T extends HasMetadata> Recorder<T> on(Informer<T> informer) {
    Recorder<T> recorder = new Recorder<>();
    Waits.join(informer.subscribe(recorder).whenCaughtUp());
    return recorder;
  }

  public static Map<ResourceKey, String> versions(Collection<? extends HasMetadata> objects) {
    return objects.stream()
        .collect(
            Collectors.toMap(ResourceKey::of, object -> object.getMetadata().getResourceVersion()));
  }

  @Override
  public synchronized void onEvent(InformerEvent<T> event) {
    ObjectMeta now = event.resource().getMetadata();
    ObjectMeta before =
        event.type() == EventType.DELETED
            ? picture.remove(event.key())
            : picture.put(event.key(), now);
    boolean legal =
        switch (event.type()) {
          case ADDED -> before == null;
          case UPDATED ->
              before != null
                  && event.previous().orElseThrow().getMetadata().equals(before)
                  && before.getUid().equals(now.getUid());
          case DELETED -> before != null && before.getUid().equals(now.getUid());
          case RESYNC -> now.equals(before);
        };
    if (!legal) {
      violations.add(event + " after " + before);
    }
    if (keepsEvents) {
      events.add(event);
    }
  }

  /** Returns each event as "TYPE name CAUSE". */
  public List<String> seen() {
    assertThat(violations).isEmpty();
    return events.stream()
        .map(event -> event.type() + " " + event.key().name() + " " + event.cause())
        .toList();
  }

  /** An event that shows here is in {@link #events} too. */
  public synchronized Map<ResourceKey, String> picture() {
    assertThat(violations).isEmpty();
    return picture.entrySet().stream()
        .collect(
            Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().getResourceVersion()));
  }
}
