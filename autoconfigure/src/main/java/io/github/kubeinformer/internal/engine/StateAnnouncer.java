package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.internal.concurrent.Strand;
import io.github.kubeinformer.internal.concurrent.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Publishes changes of state in order, on a handler thread. Thread-safe. */
final class StateAnnouncer {
  private final Strand strand;
  private final Consumer<InformerStateChangedEvent> events;

  // Guarded by this.
  /** Until the context starts, an event would have its listeners made on one of our threads. */
  private @Nullable List<InformerStateChangedEvent> held = new ArrayList<>();

  private boolean closed;

  StateAnnouncer(Threads threads, Consumer<InformerStateChangedEvent> events) {
    this.strand = new Strand(threads.handlers(), threads.timer(), () -> {});
    this.events = events;
  }

  synchronized void announce(InformerStateChangedEvent event) {
    if (held != null) {
      held.add(event);
    } else if (!closed) {
      strand.execute(() -> events.accept(event));
    }
  }

  synchronized void start() {
    List<InformerStateChangedEvent> early = held;
    held = null;
    if (early != null) {
      early.forEach(this::announce);
    }
  }

  synchronized void close() {
    closed = true;
  }
}
