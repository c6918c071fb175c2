package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.ResourceKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One change of one object. A new UID under an old name is two changes: a deletion, then an
 * addition.
 *
 * @param before null for an addition
 * @param after for a deletion, the last known state
 */
public record Change(@Nullable StoredObject before, StoredObject after, boolean deleted) {

  public static Change added(StoredObject object) {
    return new Change(null, object, false);
  }

  public static Change gone(StoredObject object) {
    return new Change(object, object, true);
  }

  public ResourceKey key() {
    return after.key();
  }

  /** Adds the changes that lead from one state of a name to another. */
  static void between(@Nullable StoredObject before, StoredObject after, List<Change> changes) {
    if (before != null && !before.hasSameUid(after)) {
      changes.add(gone(before));
      changes.add(added(after));
    } else {
      changes.add(new Change(before, after, false));
    }
  }

  /** Returns the changes that lead from one set of objects to another. */
  static List<Change> between(
      Map<ResourceKey, StoredObject> before,
      Map<ResourceKey, StoredObject> after,
      BiPredicate<StoredObject, StoredObject> same) {
    List<Change> changes = new ArrayList<>();
    for (StoredObject old : before.values()) {
      if (!after.containsKey(old.key())) {
        changes.add(gone(old));
      }
    }
    for (StoredObject current : after.values()) {
      StoredObject old = before.get(current.key());
      if (old == null || !same.test(old, current)) {
        between(old, current, changes);
      }
    }
    return changes;
  }
}
