package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Publishes changes of state and of leadership in order, on a handler thread. Thread-safe. */
final class StateAnnouncer {
  private final Strand strand;
  private final Consumer<Object> events;

  // Guarded by this.
  /**
   * The events that wait for the context to start. Publishing one earlier would create its
   * listeners' beans on one of our threads.
   */
  private @Nullable List<Object> held = new ArrayList<>();

  private boolean closed;

  StateAnnouncer(Threads threads, Consumer<Object> events) {
    this.strand = new Strand(threads.handlers(), threads.timer(), () -> {});
    this.events = events;
  }

  synchronized void announce(Object event) {
    if (held != null) {
      held.add(event);
    } else if (!closed) {
      strand.execute(() -> events.accept(event));
    }
  }

  synchronized void start() {
    List<Object> early = held;
    held = null;
    if (early != null) {
      early.forEach(this::announce);
    }
  }

  synchronized void close() {
    closed = true;
  }
}
