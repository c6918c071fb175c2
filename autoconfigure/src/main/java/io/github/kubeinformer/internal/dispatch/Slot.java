package io.github.kubeinformer.internal.dispatch;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Timer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** All that one handler is owed for one key: earlier objects of that name first. */
final class Slot {

  final ResourceKey key;
  final Deque<Pending> objects = new ArrayDeque<>(1);

  /** Where it stands in line; null while it runs, waits for a retry, or is owed nothing. */
  Lanes.@Nullable Lane lane;

  /** When it took its place in line. */
  long since;

  Timer.@Nullable Alarm retry;

  Slot(ResourceKey key) {
    this.key = key;
  }

  void cancelRetry() {
    if (retry != null) {
      retry.cancel();
      retry = null;
    }
  }
}
