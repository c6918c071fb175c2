package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an informer's readers see. Single partitions are added to and removed from these maps in
 * place, and a new instance is then published. A change to all partitions at once replaces the
 * {@code visible} map, so that readers never see half of it.
 *
 * @param synced the visible partitions are the informer's content
 * @param absent the resource is not served
 * @param visible the partitions that can be read, by {@link Partition#key}
 * @param inScope all partitions in scope, visible or not, by the same key
 * @param behind the partitions in scope that have not caught up since this replica took over
 * @param fixed the only namespaces that may be asked for, or null for any
 * @param named each name has partitions of its own
 */
record Visibility(
    boolean synced,
    boolean absent,
    Map<String, Partition> visible,
    Map<String, Partition> inScope,
    Set<Partition> behind,
    @Nullable Set<String> fixed,
    boolean named) {
  static final Visibility NONE =
      new Visibility(false, false, Map.of(), Map.of(), Set.of(), null, false);

  /** Returns what a run sees. For a run, a partition that is behind counts as not synced. */
  Visibility forRuns() {
    if (behind.isEmpty()) {
      return this;
    }
    Map<String, Partition> current = new HashMap<>(visible);
    behind.forEach(partition -> current.remove(partition.key()));
    return new Visibility(
        synced && !isBehindAsAWhole(), absent, current, inScope, behind, fixed, named);
  }

  /** Tells whether a partition is behind that the first sync would have waited for. */
  boolean isBehindAsAWhole() {
    return behind.stream().anyMatch(partition -> !partition.isDispensable());
  }

  /** Tells whether an object's partition, or with null the whole set, is behind. */
  boolean isBehind(@Nullable ResourceKey object) {
    if (object == null || behind.isEmpty()) {
      return isBehindAsAWhole();
    }
    Partition partition = inScopeFor(object);
    return partition != null && behind.contains(partition);
  }

  @Nullable Partition partitionFor(ResourceKey object) {
    return find(visible, object);
  }

  @Nullable Partition inScopeFor(ResourceKey object) {
    return find(inScope, object);
  }

  /** Tells whether the object's partition has yet to sync, although the informer has. */
  boolean awaits(ResourceKey object) {
    return synced && partitionFor(object) == null && inScopeFor(object) != null;
  }

  /** Tells whether the partition with this key is in scope, and has neither synced nor failed. */
  boolean isOnItsWay(String key) {
    Partition partition = inScope.get(key);
    return partition != null
        && !visible.containsKey(key)
        && partition.watch().condition().problem() == null;
  }

  private @Nullable Partition find(Map<String, Partition> partitions, ResourceKey object) {
    String name = named ? object.name() : "";
    Partition partition = partitions.get(Partition.key(object.namespace(), name));
    return partition != null ? partition : partitions.get(Partition.key("", name));
  }

  int objectCount() {
    return visible.values().stream().mapToInt(partition -> partition.store().size()).sum();
  }

  boolean isCurrent(StoredObject object) {
    Partition partition = partitionFor(object.key());
    return partition != null && object.equals(partition.store().get(object.key()));
  }
}
