package io.github.kubeinformer.internal.informer.tracking;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Who depends on which reads of one informer. Reads are filed by key, by index value and by a label
 * that their selector requires, so a change costs nothing for those that it cannot concern.
 *
 * <p>Thread-safe. A change is matched when it is applied, so a read that was noted before it was
 * made cannot miss one. No dependent is called under this object's lock.
 */
public final class DependencyIndex implements Store.Listener {
  /** Called under a store's lock, or under the control lock. */
  public interface Dependent {
    void changed(Cause cause);

    /** The same, with the number of dependents that are told of this one change. */
    default void changed(Cause cause, int among) {
      changed(cause);
    }
  }

  /** One distinct read, with all who depend on it. */
  public final class Dependency {
    // The parts of its read, since an object more for each dependency adds up.
    private final Selection selection;
    private final Lens lens;

    // Guarded by the outer lock. Most have one dependent, for which a set would be too large.
    private @Nullable Dependent first;
    private @Nullable Set<Dependent> others;

    private Dependency(Read read) {
      this.selection = read.selection();
      this.lens = read.lens();
    }

    public Read read() {
      return new Read(selection, lens);
    }

    public DependencyIndex index() {
      return DependencyIndex.this;
    }

    public void remove(Dependent dependent) {
      unfile(this, dependent);
    }

    @Override
    public String toString() {
      return printable(informer.name() + informer.place() + ": " + read());
    }
  }

  private final InformerId informer;

  /** Begins a sentence about what is read, as in "Informer 'pods'". */
  private final String subject;

  private final Supplier<String> kind;
  private final Executor executor;
  private final Consumer<Store.Listener> attach;
  private volatile boolean listening;
  private volatile CompletableFuture<?> told = CompletableFuture.completedFuture(null);

  // Written under this object's lock.
  private final Map<Selection, List<Dependency>> buckets = new ConcurrentHashMap<>(2);
  private final Map<Selection.Indexer, Integer> indexesInUse = new ConcurrentHashMap<>(2);

  /**
   * @param kind that of the informer's objects; takes no lock
   * @param attach has this hear of the informer's changes from now on; run at the first read,
   *     perhaps more than once
   */
  public DependencyIndex(
      InformerId informer,
      Supplier<String> kind,
      Executor executor,
      Consumer<Store.Listener> attach) {
    this(informer, informer.toString(), kind, executor, attach);
  }

  private DependencyIndex(
      InformerId informer,
      String subject,
      Supplier<String> kind,
      Executor executor,
      Consumer<Store.Listener> attach) {
    this.informer = informer;
    this.subject = subject;
    this.kind = kind;
    this.executor = executor;
    this.attach = attach;
  }

  /** Makes one for questions that no object's change alters. */
  public static DependencyIndex ofNoStore(InformerId asked) {
    return new DependencyIndex(asked, () -> "", Runnable::run, listener -> {});
  }

  /** Makes one for the questions that are put to a derived view. */
  public static DependencyIndex ofView(String name) {
    return new DependencyIndex(
        new InformerId("view " + name, InformerId.SEVERAL),
        "View " + Text.quoted(name),
        () -> "",
        Runnable::run,
        listener -> {});
  }

  /** Call with no lock held, before making the read. Repeating it changes nothing. */
  public Dependency add(Read read, Dependent dependent) {
    if (!listening) {
      attach.accept(this);
      listening = true;
    }
    return file(placesFor(read.selection()), read, dependent);
  }

  /**
   * Tells those who found the informer, or one namespace of it, unavailable that this has changed.
   */
  public void availabilityChanged(String namespace, String what) {
    answerChanged(new Selection.Unavailable(namespace), what);
  }

  /** Tells those who have asked something that no object's change alters. */
  public void answerChanged(Selection question, String what) {
    List<Dependency> waiting = buckets.get(question);
    if (waiting != null) {
      tell(waiting, Cause.of(subject, what));
    }
  }

  /** Tells whether nobody depends on anything. */
  public boolean isEmpty() {
    return buckets.isEmpty();
  }

  /** Completes when the dependents have been told of each change that has been applied by now. */
  public CompletableFuture<?> whenTold() {
    return told;
  }

  /** Every read throws from now on. */
  public void informerClosed() {
    Cause cause = Cause.of(subject, "was closed");
    buckets.values().forEach(bucket -> tell(bucket, cause));
  }

  /** Runs the user's index methods and projections here, where no lock is held. */
  @Override
  public Runnable prepare(List<Change> changes, EventCause cause) {
    List<ChangeFacts> facts = factsOf(changes);
    facts.forEach(this::altered);
    return () -> apply(facts);
  }

  @Override
  public void changed(List<Change> changes, EventCause cause) {
    apply(factsOf(changes));
  }

  private static List<ChangeFacts> factsOf(List<Change> changes) {
    List<ChangeFacts> facts = new ArrayList<>(changes.size());
    changes.forEach(change -> facts.add(new ChangeFacts(change)));
    return facts;
  }

  private void apply(List<ChangeFacts> all) {
    List<Change> later = new ArrayList<>(0);
    for (ChangeFacts facts : all) {
      try {
        tellOf(facts.frozen());
      } catch (ChangeFacts.Unprepared needsNoLockHeld) {
        later.add(facts.change());
      }
    }
    if (!later.isEmpty()) {
      CompletableFuture<Void> done = expectTelling();
      executor.execute(
          () -> {
            try {
              later.forEach(change -> tellOf(new ChangeFacts(change)));
            } finally {
              done.complete(null);
            }
          });
    }
  }

  private synchronized CompletableFuture<Void> expectTelling() {
    CompletableFuture<Void> done = new CompletableFuture<>();
    told = CompletableFuture.allOf(told, done);
    return done;
  }

  private void tellOf(ChangeFacts facts) {
    List<Dependency> altered = altered(facts);
    if (!altered.isEmpty()) {
      tell(altered, Cause.of(kind.get(), informer.cluster(), facts.change()));
    }
  }

  private List<Dependency> altered(ChangeFacts facts) {
    List<Dependency> candidates = new ArrayList<>(filedIn(Selection.ALL));
    candidates.addAll(filedIn(new Selection.Key(facts.change().key())));
    for (Selection.Indexer index : indexesInUse.keySet()) {
      for (String value : facts.valuesIn(index)) {
        candidates.addAll(filedIn(new Selection.Indexed(index, value)));
      }
    }
    candidates.removeIf(dependency -> !facts.alters(dependency.selection, dependency.lens));
    return candidates;
  }

  private void tell(List<Dependency> dependencies, Cause cause) {
    Collection<Dependent> dependents = dependentsOf(dependencies);
    dependents.forEach(dependent -> dependent.changed(cause, dependents.size()));
  }

  private synchronized Collection<Dependent> dependentsOf(List<Dependency> dependencies) {
    Collection<Dependent> all =
        dependencies.size() == 1 ? new ArrayList<>() : new LinkedHashSet<>();
    for (Dependency dependency : dependencies) {
      if (dependency.first != null) {
        all.add(dependency.first);
      }
      all.addAll(Objects.requireNonNullElse(dependency.others, Set.of()));
    }
    return all;
  }

  /**
   * Returns the places where a read may be filed, of which any one will do. A place is one bucket,
   * or one for each value of a selector's "in".
   */
  private static List<List<Selection>> placesFor(Selection selection) {
    if (!(selection instanceof Selection.Labelled labelled)) {
      return List.of(List.of(selection));
    } else if (labelled.isOneLabel()) {
      return List.of(List.of(bucketOf(labelled, labelled.selector())));
    }
    String namespace = labelled.namespace();
    List<List<Selection>> places = new ArrayList<>(1);
    for (List<String> labels : LabelSelector.parse(labelled.selector()).choices()) {
      List<Selection> place = new ArrayList<>(labels.size());
      labels.forEach(label -> place.add(bucketOf(labelled, label)));
      places.add(place);
    }
    if (places.isEmpty()) {
      places.add(
          List.of(
              namespace.isEmpty()
                  ? Selection.ALL
                  : new Selection.Indexed(ChangeFacts.BY_NAMESPACE, namespace)));
    }
    return places;
  }

  private static Selection bucketOf(Selection.Labelled labelled, String label) {
    return labelled.namespace().isEmpty()
        ? new Selection.Indexed(ChangeFacts.BY_LABEL, label)
        : new Selection.Indexed(
            ChangeFacts.BY_LABEL_IN_NAMESPACE,
            ChangeFacts.inNamespace(labelled.namespace(), label));
  }

  private List<Dependency> filedIn(Selection bucket) {
    return buckets.getOrDefault(bucket, List.of());
  }

  private synchronized Dependency file(
      List<List<Selection>> places, Read read, Dependent dependent) {
    Dependency dependency = find(places, read);
    if (dependency == null) {
      dependency = new Dependency(read);
      for (Selection bucket : emptiest(places)) {
        List<Dependency> filed = new ArrayList<>(filedIn(bucket));
        filed.add(dependency);
        countIndex(bucket, 1);
        buckets.put(bucket, List.copyOf(filed));
      }
    }
    if (dependency.first == null && dependency.others == null) {
      dependency.first = dependent;
    } else if (!dependent.equals(dependency.first)) {
      dependency.others = Objects.requireNonNullElseGet(dependency.others, HashSet::new);
      dependency.others.add(dependent);
    }
    return dependency;
  }

  private @Nullable Dependency find(List<List<Selection>> places, Read read) {
    for (List<Selection> place : places) {
      for (Dependency known : filedIn(place.get(0))) {
        if (known.selection.equals(read.selection()) && known.lens.equals(read.lens())) {
          return known;
        }
      }
    }
    return null;
  }

  /**
   * A new read goes where the fewest are, so that a label which all selectors share stays cheap.
   */
  private List<Selection> emptiest(List<List<Selection>> places) {
    return places.size() == 1
        ? places.get(0)
        : Collections.min(
            places,
            Comparator.comparingInt(
                place -> place.stream().mapToInt(bucket -> filedIn(bucket).size()).sum()));
  }

  private synchronized void unfile(Dependency dependency, Dependent dependent) {
    if (dependent.equals(dependency.first)) {
      dependency.first = null;
    } else if (dependency.others == null || !dependency.others.remove(dependent)) {
      return;
    } else if (dependency.others.isEmpty()) {
      dependency.others = null;
    }
    if (dependency.first == null && dependency.others == null) {
      placesFor(dependency.selection).forEach(place -> place.forEach(it -> take(dependency, it)));
    }
  }

  private void take(Dependency dependency, Selection bucket) {
    List<Dependency> rest = new ArrayList<>(filedIn(bucket));
    if (rest.remove(dependency)) {
      buckets.compute(bucket, (same, all) -> rest.isEmpty() ? null : List.copyOf(rest));
      countIndex(bucket, -1);
    }
  }

  private void countIndex(Selection bucket, int step) {
    if (bucket instanceof Selection.Indexed indexed) {
      indexesInUse.merge(indexed.index(), step, (a, b) -> a + b == 0 ? null : a + b);
    }
  }

  /** Returns how many reads a change of an object with this label has to be tested against. */
  int readsFiledUnder(String label) {
    return filedIn(new Selection.Indexed(ChangeFacts.BY_LABEL, label)).size();
  }
}
