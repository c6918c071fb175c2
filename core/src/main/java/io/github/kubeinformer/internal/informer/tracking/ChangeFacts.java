package io.github.kubeinformer.internal.informer.tracking;

import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one change means for reads. Each slow fact about it is worked out once, and only if some
 * read needs it. Not thread-safe.
 */
final class ChangeFacts {
  /** A fact is needed that may not be worked out now, since a lock is held. */
  static final class Unprepared extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unprepared() {
      super(null, null, false, false);
    }
  }

  /** The second is null for a deletion, and the first for an addition. */
  private record Pair<F>(@Nullable F before, @Nullable F after) {
    Stream<F> stream() {
      return Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after));
    }
  }

  private static final Function<StoredObject, Map<String, String>> LABELS = FieldPath::labels;

  /** Lets selectors be found by one label that they require, as "key=value". */
  static final Selection.Indexer BY_LABEL = new Selection.Indexer("label", FieldPath::labelPairs);

  private final Change change;
  private final IdentityHashMap<Object, Pair<?>> known = new IdentityHashMap<>(1);
  private boolean frozen;

  ChangeFacts(Change change) {
    this.change = change;
  }

  Change change() {
    return change;
  }

  /** From now on, a fact that is not known yet throws {@link Unprepared}. */
  ChangeFacts frozen() {
    frozen = true;
    return this;
  }

  /** Returns the values that the object had or has in an index. */
  Stream<String> valuesIn(Selection.Indexer index) {
    return of(index.values()).stream().flatMap(Collection::stream).distinct();
  }

  /** Tells whether a read that the index of dependents has offered could now answer otherwise. */
  boolean alters(Read read) {
    Pair<Boolean> selected = selected(read.selection());
    boolean was = Boolean.TRUE.equals(selected.before());
    boolean is = Boolean.TRUE.equals(selected.after());
    Lens lens = read.lens();
    if (lens.view() == null || !(was || is)) {
      return lens.presenceOnly() ? was != is : was || is;
    }
    Pair<Lens.Value> values = of(lens.view());
    Lens.Value before = was ? values.before() : null;
    Lens.Value after = is ? values.after() : null;
    if (after != null && !after.fits()) {
      return !was && change.before() != null;
    } else if (before != null && !before.fits()) {
      return true;
    }
    Object old = before == null ? null : before.value();
    Object fresh = after == null ? null : after.value();
    return lens.presenceOnly() ? (old == null) != (fresh == null) : !sameValue(lens, old, fresh);
  }

  /** A value's equals is the user's code too. */
  private boolean sameValue(Lens lens, @Nullable Object old, @Nullable Object fresh) {
    if (old == null || fresh == null) {
      return old == null && fresh == null;
    }
    return Boolean.TRUE.equals(
        fact(lens, () -> new Pair<>(null, Objects.deepEquals(old, fresh))).after());
  }

  private Pair<Boolean> selected(Selection selection) {
    if (selection instanceof Selection.Labelled labelled) {
      return map(of(LABELS), LabelSelector.parse(labelled.selector())::matches);
    } else if (selection instanceof Selection.Indexed indexed) {
      return map(of(indexed.index().values()), values -> values.contains(indexed.value()));
    }
    return new Pair<>(change.before() != null, !change.deleted());
  }

  private static <F> Pair<Boolean> map(Pair<F> facts, Predicate<F> test) {
    return new Pair<>(
        facts.before() != null && test.test(facts.before()),
        facts.after() != null && test.test(facts.after()));
  }

  private <F> Pair<F> of(Function<StoredObject, F> function) {
    return fact(
        function,
        () ->
            new Pair<>(
                change.before() == null ? null : function.apply(change.before()),
                change.deleted() ? null : function.apply(change.after())));
  }

  @SuppressWarnings("unchecked") // Each was made for the key that it is under.
  private <F> Pair<F> fact(Object key, Supplier<Pair<F>> work) {
    Pair<?> fact = known.get(key);
    if (fact == null) {
      if (frozen) {
        throw new Unprepared();
      }
      fact = work.get();
      known.put(key, fact);
    }
    return (Pair<F>) fact;
  }
}
