package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.ResourceKey;

/** Whether this replica may act on a key. */
public interface Ownership {
  Ownership ALWAYS = key -> true;

  /** Answers for this instant, quickly and without a lock. */
  boolean mayActOn(ResourceKey key);
}
