package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.Computed;
import io.github.kubeinformer.internal.store.ObjectFaults;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Text;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Finds what a read of one informer may have left out, or may have in an old state. Trouble that
 * could not have changed the read's answer does not count as a gap. Thread-safe.
 */
public final class Gaps {

  private final CacheReader<?> cache;
  private final String informer;
  private final Definition definition;

  /** For each of the user's index and view functions, the objects on which it threw. */
  private final Map<Function<StoredObject, ?>, ObjectFaults> byFunction =
      new ConcurrentHashMap<>(0);

  Gaps(InformerId id, Definition definition, CacheReader<?> cache) {
    this.cache = cache;
    this.informer = id.toString();
    this.definition = definition;
  }

  void register(Function<StoredObject, ?> function, ObjectFaults faults) {
    byFunction.put(function, faults);
  }

  void forget(Function<StoredObject, ?> function) {
    byFunction.remove(function);
  }

  /** Returns the faults of each index function and each open view. */
  Collection<ObjectFaults> ofFunctions() {
    return byFunction.values();
  }

  /** Tells whether any read could have a gap, apart from the misfits that it meets. */
  boolean mayHaveAny() {
    return any().isPresent()
        || unreadable("").isPresent()
        || (!byFunction.isEmpty() && !cache.decoder().misfits().isEmpty())
        || ofFunctions().stream().anyMatch(faults -> !faults.isEmpty());
  }

  /**
   * Returns a gap in a read, if it has one. Objects that do not fit the class are found only when
   * they are decoded, and are reported through {@link #misfit}.
   */
  Optional<Gap> in(Read read) {
    return cache.isClosed()
        ? Optional.empty()
        : ofWatches(read.selection()).or(() -> ofObjects(read));
  }

  /** Says why some of the informer's objects may be missing or old. */
  public Optional<Gap> any() {
    return in(new Read(Selection.ALL, Lens.KEYS));
  }

  /** Tells whether the partition of a key is filled, and its watch has no known problem. */
  public boolean isFollowing(ResourceKey key) {
    return cache.isFilled(key)
        && !isWrittenOff(key.namespace())
        && in(new Read(new Selection.Key(key), Lens.KEYS)).isEmpty();
  }

  /**
   * Tells whether a namespace is being deleted and refuses us, so that it makes no read incomplete.
   * Only an informer with a namespace selector can know that.
   */
  public boolean isWrittenOff(String namespace) {
    Visibility seen = cache.visibility();
    return placesOf(new Selection.Unavailable(namespace)).stream()
        .map(seen::inScopeFor)
        .anyMatch(partition -> partition != null && partition.isWrittenOff());
  }

  /**
   * Tells whether the informer knows all of its namespaces: it has synced, and its watch of
   * namespaces, if it has one, has no problem.
   */
  public boolean knowsNamespaces() {
    return cache.visibility().synced() && !mayLackNamespace();
  }

  Gap misfit(StoredObject object) {
    return ofObject(object, cache.decoder().misfits().of(object).orElse("does not fit its class"));
  }

  /**
   * Tells whether the resource is not served, and no failing or lagging watch casts doubt on that.
   */
  public boolean isAbsenceCertain() {
    Visibility seen = cache.visibility();
    return seen.absent()
        && seen.behind().isEmpty()
        && cache.problems().areOnlyOfAbsence()
        && seen.inScope().values().stream()
            .allMatch(partition -> partition.watch().condition().absent());
  }

  private Optional<Gap> ofWatches(Selection selection) {
    Visibility seen = cache.visibility();
    if (!seen.synced()) {
      return definition.coverage().optional() && isAbsenceCertain()
          ? Optional.empty()
          : Optional.of(ofWatch(selection, "", " has not synced"));
    }
    List<ResourceKey> places = placesOf(selection);
    List<Partition> read =
        places.isEmpty()
            ? List.copyOf(seen.inScope().values())
            : places.stream().map(seen::inScopeFor).filter(Objects::nonNull).toList();
    read = read.stream().filter(partition -> !partition.isWrittenOff()).toList();
    for (Partition partition : read) {
      String namespace = Partition.namespaceOf(partition.key());
      String where = namespace.isEmpty() ? "" : " in namespace " + Text.quoted(namespace);
      if (!partition.equals(seen.visible().get(partition.key()))) {
        return Optional.of(ofWatch(selection, namespace, " has not synced" + where));
      } else if (partition.watch().condition().problem() != null) {
        return Optional.of(ofWatch(selection, namespace, " is stale" + where));
      }
    }
    return (places.isEmpty() || read.isEmpty()) && mayLackNamespace()
        ? Optional.of(ofWatch(selection, "", " may lack a namespace"))
        : Optional.empty();
  }

  /**
   * Under a namespace selector, a problem that names no namespace comes from the watch of
   * namespaces.
   */
  private boolean mayLackNamespace() {
    return definition.coverage().scope() instanceof Scope.Selected
        && cache.problems().list().stream().anyMatch(problem -> problem.namespace().isEmpty());
  }

  /**
   * Returns one key in each partition that a read is confined to, or no keys if the read spans all
   * partitions.
   */
  private List<ResourceKey> placesOf(Selection selection) {
    String namespace = "";
    if (selection instanceof Selection.Key one) {
      return List.of(one.key());
    } else if (selection instanceof Selection.Unavailable unavailable) {
      namespace = unavailable.namespace();
    } else if (selection instanceof Selection.Labelled labelled) {
      namespace = labelled.namespace();
    } else if (selection instanceof Selection.Indexed indexed && isByNamespace(indexed)) {
      namespace = indexed.value();
    }
    String only = namespace;
    return only.isEmpty()
        ? List.of()
        : definition.filter().partitionNames().stream()
            .map(name -> new ResourceKey(only, name))
            .toList();
  }

  private Gap ofWatch(Selection read, String namespace, String what) {
    return new Gap(
        informer + what,
        cache.dependents(),
        List.of(new Selection.Unavailable(""), new Selection.Unavailable(namespace)),
        () -> !cache.isClosed() && ofWatches(read).isPresent());
  }

  private Optional<Gap> ofObjects(Read read) {
    Selection selection = read.selection();
    Optional<Gap> gap = Optional.empty();
    if (selection instanceof Selection.Labelled labelled) {
      gap = unreadable(labelled.namespace());
    } else if (selection instanceof Selection.Indexed indexed && !isByNamespace(indexed)) {
      gap = unreadable("").or(() -> leftOutBy(indexed.index().values(), any -> true));
    }
    Function<StoredObject, Computed<?>> view = read.lens().view();
    return view == null ? gap : gap.or(() -> leftOutBy(view, object -> selects(selection, object)));
  }

  /**
   * An object that is too large or too deep is stored without JSON, so no selector or index can
   * find it. An empty namespace stands for all.
   */
  private Optional<Gap> unreadable(String namespace) {
    for (Partition partition : cache.visibility().visible().values()) {
      if (partition.isWrittenOff()) {
        continue;
      }
      for (Map.Entry<ResourceKey, String> refused : partition.store().refused().entrySet()) {
        StoredObject object = partition.store().get(refused.getKey());
        if (object != null && (namespace.isEmpty() || namespace.equals(object.key().namespace()))) {
          return Optional.of(ofObject(object, refused.getValue()));
        }
      }
    }
    return Optional.empty();
  }

  private Optional<Gap> leftOutBy(
      Function<StoredObject, ?> function, Predicate<StoredObject> among) {
    ObjectFaults thrownOn = byFunction.get(function);
    if (thrownOn == null) {
      return Optional.empty();
    }
    Predicate<StoredObject> counts =
        object -> cache.visibility().isCurrent(object) && among.test(object);
    return thrownOn
        .find(counts)
        .map(fault -> ofObject(fault.getKey(), "is old or left out, as " + fault.getValue()))
        .or(
            () ->
                cache
                    .decoder()
                    .misfits()
                    .find(counts)
                    .map(fault -> ofObject(fault.getKey(), fault.getValue())));
  }

  private static boolean selects(Selection selection, StoredObject object) {
    if (selection instanceof Selection.Key one) {
      return one.key().equals(object.key());
    }
    return !(selection instanceof Selection.Indexed indexed)
        || indexed.index().values().apply(object).contains(indexed.value());
  }

  private static boolean isByNamespace(Selection.Indexed indexed) {
    return indexed.index().name().equals(Definition.BY_NAMESPACE);
  }

  private Gap ofObject(StoredObject object, String what) {
    return new Gap(
        informer + " has " + Text.quoted(object.key()) + ", which " + what,
        cache.dependents(),
        List.of(Selection.Key.of(object.key())),
        () -> cache.visibility().isCurrent(object));
  }
}
