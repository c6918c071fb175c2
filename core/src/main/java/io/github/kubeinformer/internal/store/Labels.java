package io.github.kubeinformer.internal.store;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/**
 * One state's labels. An index and several dependents ask for those of a change's two states, one
 * after the other, so each thread remembers the last two.
 *
 * @param pairs each label as "key=value"
 */
public record Labels(Map<String, String> byKey, List<String> pairs) {

  /** The state is held weakly, since it may be a deleted Secret. */
  private record Known(WeakReference<StoredObject> state, Labels labels) {}

  private static final ThreadLocal<Deque<Known>> RECENT =
      ThreadLocal.withInitial(() -> new ArrayDeque<>(2));

  public static Labels of(StoredObject state) {
    Deque<Known> recent = RECENT.get();
    for (Known known : recent) {
      if (known.state().refersTo(state)) {
        return known.labels();
      }
    }
    Map<String, String> byKey = FieldPath.labels(state);
    List<String> pairs = new ArrayList<>(byKey.size());
    byKey.forEach((key, value) -> pairs.add(key + "=" + value));
    Labels labels = new Labels(byKey, pairs);
    if (recent.size() == 2) {
      recent.poll();
    }
    recent.add(new Known(new WeakReference<>(state), labels));
    return labels;
  }
}
