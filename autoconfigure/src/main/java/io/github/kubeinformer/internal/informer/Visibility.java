package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an informer's readers see. A partition comes into and goes out of these maps by itself, and
 * a new instance then follows. A change to all partitions at once brings a new {@code visible}.
 *
 * @param synced the visible partitions are the informer's content
 * @param absent the resource is not served
 * @param visible by namespace; the key is empty for a partition that covers the whole cluster
 * @param inScope the same, with those that are not visible yet
 * @param fixed the only namespaces that may be asked for, or null for any
 */
record Visibility(
    boolean synced,
    boolean absent,
    Map<String, Partition> visible,
    Map<String, Partition> inScope,
    @Nullable Set<String> fixed) {
  static final Visibility NONE = new Visibility(false, false, Map.of(), Map.of(), null);

  @Nullable Partition partitionFor(String namespace) {
    Partition partition = visible.get(namespace);
    return partition != null ? partition : visible.get("");
  }

  int objectCount() {
    return visible.values().stream().mapToInt(partition -> partition.store().size()).sum();
  }

  boolean isCurrent(StoredObject object) {
    Partition partition = partitionFor(object.key().namespace());
    return partition != null && object.equals(partition.store().get(object.key()));
  }
}
