package io.github.kubeinformer.internal.informer.tracking;

import static io.github.kubeinformer.internal.support.Text.printable;
import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.Store;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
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

    private Read read() {
      return new Read(selection, lens);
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
  private final Supplier<String> kind;
  private final Executor executor;
  private final Consumer<Store.Listener> attach;
  private volatile boolean listening;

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
    this.informer = informer;
    this.kind = kind;
    this.executor = executor;
    this.attach = attach;
  }

  /** Makes one for questions that no object's change alters. */
  public static DependencyIndex ofNoStore(InformerId asked) {
    return new DependencyIndex(asked, () -> "", Runnable::run, listener -> {});
  }

  /** Call with no lock held, before making the read. Repeating it changes nothing. */
  public Dependency add(Read read, Dependent dependent) {
    if (!listening) {
      attach.accept(this);
      listening = true;
    }
    return file(bucketsFor(read.selection()), read, dependent);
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
      tell(waiting, Cause.of(informer.toString(), what));
    }
  }

  /** Every read throws from now on. */
  public void informerClosed() {
    Cause cause = Cause.of(informer.toString(), "was closed");
    buckets.values().forEach(bucket -> tell(bucket, cause));
  }

  /** Runs the user's index methods and projections here, where no lock is held. */
  @Override
  public Runnable prepare(List<Change> changes, EventCause cause) {
    List<ChangeFacts> facts = changes.stream().map(ChangeFacts::new).toList();
    facts.forEach(this::altered);
    return () -> apply(facts);
  }

  @Override
  public void changed(List<Change> changes, EventCause cause) {
    apply(changes.stream().map(ChangeFacts::new).toList());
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
      executor.execute(() -> later.forEach(change -> tellOf(new ChangeFacts(change))));
    }
  }

  private void tellOf(ChangeFacts facts) {
    List<Dependency> altered = altered(facts);
    if (!altered.isEmpty()) {
      tell(altered, Cause.of(kind.get(), informer.cluster(), facts.change()));
    }
  }

  private List<Dependency> altered(ChangeFacts facts) {
    Stream<Selection> byValue =
        indexesInUse.keySet().stream()
            .flatMap(
                index -> facts.valuesIn(index).map(value -> new Selection.Indexed(index, value)));
    return Stream.concat(Stream.of(Selection.ALL, new Selection.Key(facts.change().key())), byValue)
        .flatMap(bucket -> buckets.getOrDefault(bucket, List.of()).stream())
        .filter(dependency -> facts.alters(dependency.read()))
        .toList();
  }

  private void tell(List<Dependency> dependencies, Cause cause) {
    dependentsOf(dependencies).forEach(dependent -> dependent.changed(cause));
  }

  private synchronized Set<Dependent> dependentsOf(List<Dependency> dependencies) {
    Set<Dependent> all = new LinkedHashSet<>();
    for (Dependency dependency : dependencies) {
      Stream.ofNullable(dependency.first).forEach(all::add);
      all.addAll(Objects.requireNonNullElse(dependency.others, Set.of()));
    }
    return all;
  }

  /** Returns where a read may be filed. Any label that a selector requires will do. */
  private static List<Selection> bucketsFor(Selection selection) {
    if (!(selection instanceof Selection.Labelled labelled)) {
      return List.of(selection);
    }
    List<Selection> byLabel =
        LabelSelector.parse(labelled.selector()).requiredLabels().stream()
            // Most often that is the whole selector, whose text is held already.
            .map(label -> label.equals(labelled.selector()) ? labelled.selector() : label)
            .<Selection>map(label -> new Selection.Indexed(ChangeFacts.BY_LABEL, label))
            .toList();
    return byLabel.isEmpty() ? List.of(Selection.ALL) : byLabel;
  }

  private List<Dependency> filedIn(Selection bucket) {
    return buckets.getOrDefault(bucket, List.of());
  }

  /**
   * A new read goes into the emptiest bucket, so that a label which all selectors share stays
   * cheap.
   */
  private synchronized Dependency file(List<Selection> candidates, Read read, Dependent dependent) {
    Dependency dependency =
        candidates.stream()
            .flatMap(bucket -> filedIn(bucket).stream())
            .filter(known -> known.read().equals(read))
            .findAny()
            .orElse(null);
    if (dependency == null) {
      Selection bucket =
          Collections.min(candidates, Comparator.comparingInt(one -> filedIn(one).size()));
      List<Dependency> filed = filedIn(bucket);
      dependency = new Dependency(read);
      countIndex(bucket, 1);
      buckets.put(
          bucket, List.copyOf(Stream.concat(filed.stream(), Stream.of(dependency)).toList()));
    }
    if (dependency.first == null && dependency.others == null) {
      dependency.first = dependent;
    } else if (!dependent.equals(dependency.first)) {
      dependency.others = Objects.requireNonNullElseGet(dependency.others, HashSet::new);
      dependency.others.add(dependent);
    }
    return dependency;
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
      Selection bucket =
          bucketsFor(dependency.selection).stream()
              .filter(candidate -> filedIn(candidate).contains(dependency))
              .findFirst()
              .orElseThrow();
      List<Dependency> rest =
          requireNonNull(buckets.get(bucket)).stream()
              .filter(other -> !other.equals(dependency))
              .toList();
      buckets.compute(bucket, (same, all) -> rest.isEmpty() ? null : rest);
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
