package io.github.kubeinformer.internal.informer.tracking;

import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.Computed;
import io.github.kubeinformer.internal.store.Labels;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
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
  private record Pair<F>(@Nullable F before, @Nullable F after) {}

  private static final Function<StoredObject, Labels> LABELS = Labels::of;

  /** Lets selectors be found by a label that they require, as "key=value". */
  static final Selection.Indexer BY_LABEL =
      new Selection.Indexer("label", object -> Labels.of(object).pairs());

  /** The same for selectors of one namespace, as "namespace key=value". */
  static final Selection.Indexer BY_LABEL_IN_NAMESPACE =
      new Selection.Indexer(
          "label in namespace",
          object -> {
            List<String> values = new ArrayList<>(Labels.of(object).pairs());
            values.replaceAll(label -> inNamespace(object.key().namespace(), label));
            return values;
          });

  /** Lets the selectors of one namespace be found that require no label. */
  static final Selection.Indexer BY_NAMESPACE =
      new Selection.Indexer("namespace", object -> List.of(object.key().namespace()));

  private final Change change;
  private final IdentityHashMap<Object, Pair<?>> known = new IdentityHashMap<>(1);
  private boolean frozen;

  ChangeFacts(Change change) {
    this.change = change;
  }

  static String inNamespace(String namespace, String label) {
    return namespace + " " + label;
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
  Collection<String> valuesIn(Selection.Indexer index) {
    Pair<Collection<String>> values = of(index.values());
    Set<String> all = new HashSet<>(Objects.requireNonNullElse(values.before(), List.of()));
    all.addAll(Objects.requireNonNullElse(values.after(), List.of()));
    return all;
  }

  /** Tells whether a read that the index of dependents has offered could now answer otherwise. */
  boolean alters(Selection selection, Lens lens) {
    Pair<Boolean> selected = selected(selection);
    boolean was = Boolean.TRUE.equals(selected.before());
    boolean is = Boolean.TRUE.equals(selected.after());
    if (lens.view() == null || !(was || is)) {
      return lens.presenceOnly() ? was != is : was || is;
    }
    Pair<Computed<?>> values = of(lens.view());
    Computed<?> before = was ? values.before() : null;
    Computed<?> after = is ? values.after() : null;
    if (after != null && !after.succeeded()) {
      return !was && change.before() != null;
    } else if (before != null && !before.succeeded()) {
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
      return selectedBy(labelled);
    } else if (selection instanceof Selection.Indexed indexed) {
      return map(of(indexed.index().values()), values -> values.contains(indexed.value()));
    }
    return new Pair<>(change.before() != null, !change.deleted());
  }

  @SuppressWarnings("unchecked") // Each was made for the key that it is under.
  private Pair<Boolean> selectedBy(Selection.Labelled labelled) {
    if (labelled.isOneLabel()) {
      return map(of(LABELS), labels -> labels.pairs().contains(labelled.selector()));
    }
    // A change is matched twice, and the second time under the store's lock.
    Pair<Boolean> selected = (Pair<Boolean>) known.get(labelled);
    if (selected == null) {
      LabelSelector selector = LabelSelector.parse(labelled.selector());
      selected = map(of(LABELS), labels -> selector.matches(labels.byKey()));
      known.put(labelled, selected);
    }
    return selected;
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
