package io.github.kubeinformer.internal.reconcile.write;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * The latest state that the server has given one run of each object. A run may write more than fits
 * in the heap, so past a budget only the addresses are kept. Confined to the run.
 */
final class Replies {

  private static final long MOST_BYTES = 4 << 20;
  private static final int BYTES_PER_NODE = 64;

  private final Map<Address, JsonNode> kept = new HashMap<>();
  private final Set<Address> dropped = new HashSet<>(0);
  private long bytes;

  /** {@code always} keeps it whatever its size. */
  void put(Address address, JsonNode object, boolean always) {
    long size = always ? 0 : sizeOf(object);
    if (bytes + size <= MOST_BYTES) {
      bytes += size;
      kept.put(address, object);
    } else {
      kept.remove(address);
      dropped.add(address);
    }
  }

  boolean has(Address address) {
    return kept.containsKey(address) || dropped.contains(address);
  }

  /** Returns nothing for one that was dropped. */
  Optional<JsonNode> get(Address address) {
    return Optional.ofNullable(kept.get(address));
  }

  private static long sizeOf(JsonNode node) {
    long size = (long) BYTES_PER_NODE + (node.isString() ? node.asString().length() : 0);
    for (JsonNode inner : node) {
      size += sizeOf(inner);
    }
    return size;
  }
}
