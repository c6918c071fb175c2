package io.github.kubeinformer.internal.reconcile.write;

import java.util.HashMap;
import java.util.Map;

/** The memos that one run finds and leaves. Confined to the run. */
public final class Memos {
  private final Map<Address, WriteMemo> earlier;
  private final Map<Address, WriteMemo> used = new HashMap<>();

  public Memos(Map<Address, WriteMemo> earlier) {
    this.earlier = earlier;
  }

  /** Tells whether this is what was last asked and came of it. */
  public boolean holds(Address address, WriteMemo memo) {
    boolean same = memo.equals(used.getOrDefault(address, earlier.get(address)));
    if (same) {
      used.put(address, memo);
    }
    return same;
  }

  public boolean knows(Address address) {
    return used.containsKey(address) || earlier.containsKey(address);
  }

  public void put(Address address, WriteMemo memo) {
    used.put(address, memo);
  }

  /** After a whole run, what it had no use for is forgotten. */
  public Map<Address, WriteMemo> forNextRun(boolean whole) {
    Map<Address, WriteMemo> kept = new HashMap<>(whole ? Map.of() : earlier);
    kept.putAll(used);
    return kept;
  }
}
