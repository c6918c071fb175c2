package io.github.kubeinformer.internal.store;

import java.util.function.Predicate;

/** Something that is computed from each object of one store: an index or a view. */
public interface StoreIndex {

  /** Some changes on their way into the index. */
  interface Update {
    /** Does the slow part, the user's code included, with no lock held. */
    void add(Change change, SharedBinding binding);

    /** Does the quick part, under the store's lock, for the changes that pass the test. */
    void commit(Predicate<Change> applies);
  }

  /** With {@code atOnce}, lock-free readers must see all of the changes or none. */
  Update begin(boolean atOnce);
}
