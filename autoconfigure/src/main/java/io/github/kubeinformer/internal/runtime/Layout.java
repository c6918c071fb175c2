package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.watch.Problem;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an informer's readers and handlers see at one moment. Immutable.
 *
 * @param synced the visible parts are the informer's content
 * @param absent the resource is not served
 * @param visible the parts by namespace; the key is empty for one that covers the whole cluster
 * @param unsynced namespaces that are in scope but not visible yet
 * @param fixed the only namespaces that may be asked for, or null for any
 */
record Layout(
    boolean synced,
    boolean absent,
    Map<String, Part> visible,
    Set<String> unsynced,
    @Nullable Set<String> fixed,
    List<Problem> problems) {

  static final Layout EMPTY = new Layout(false, false, Map.of(), Set.of(), null, List.of());

  @Nullable Part partFor(String namespace) {
    Part part = visible.get(namespace);
    return part != null ? part : visible.get("");
  }

  int objectCount() {
    return visible.values().stream().mapToInt(part -> part.store().size()).sum();
  }

  boolean isCurrent(StoredObject object) {
    Part part = partFor(object.key().namespace());
    return part != null && object.equals(part.store().get(object.key()));
  }
}
