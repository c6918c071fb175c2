package io.github.kubeinformer.internal.reconcile;

import java.util.HashMap;
import java.util.Map;

/** The memos that one run finds and leaves. Confined to the run. */
final class Memos {
  private final Map<Address, WriteMemo> earlier;
  private final Map<Address, WriteMemo> used = new HashMap<>();

  Memos(Map<Address, WriteMemo> earlier) {
    this.earlier = earlier;
  }

  /** Tells whether this is what was last asked and came of it. */
  boolean holds(Address address, WriteMemo memo) {
    boolean same = memo.equals(used.getOrDefault(address, earlier.get(address)));
    if (same) {
      used.put(address, memo);
    }
    return same;
  }

  boolean knows(Address address) {
    return used.containsKey(address) || earlier.containsKey(address);
  }

  void put(Address address, WriteMemo memo) {
    used.put(address, memo);
  }

  /** After a whole run, what it had no use for is forgotten. */
  Map<Address, WriteMemo> forNextRun(boolean whole) {
    Map<Address, WriteMemo> kept = new HashMap<>(whole ? Map.of() : earlier);
    kept.putAll(used);
    return kept;
  }
}
