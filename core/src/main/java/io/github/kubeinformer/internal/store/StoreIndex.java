package io.github.kubeinformer.internal.store;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Something that is computed from each object of one store: an index or a view. */
public interface StoreIndex {

  /**
   * Does the slow part, the user's code included, with no lock held.
   *
   * @param atOnce lock-free readers must see all of the changes or none
   * @return the quick part, which the store runs under its lock. It is given a test for the changes
   *     that still apply.
   */
  Consumer<Predicate<Change>> prepare(List<Change> changes, boolean atOnce);
}
