package io.github.kubeinformer.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.spec.Definition;
import io.github.kubeinformer.internal.spec.Scope;
import io.github.kubeinformer.internal.watch.Condition;
import io.github.kubeinformer.internal.watch.Locator;
import io.github.kubeinformer.internal.watch.Problem;
import io.github.kubeinformer.internal.watch.ResourceName;
import io.github.kubeinformer.internal.watch.ResourceType;
import io.github.kubeinformer.internal.watch.Traffic;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the watches that one informer needs, as namespaces and the resource itself come and go.
 * Guarded by the engine's lock.
 */
final class Parts {

  private final Engine engine;
  private final Definition definition;
  private final Runnable observer;
  private final Consumer<Part> whenAdded;
  private final SortedMap<String, Part> parts = new TreeMap<>();

  /** The parts of a version that is no longer served, shown until the new version's have synced. */
  private Map<String, Part> retired = Map.of();

  private @Nullable ResourceType type;
  private @Nullable Locator locator;
  private @Nullable NamespaceWatch selected;
  private @Nullable Problem conflict;
  private Layout layout = Layout.EMPTY;
  private Traffic ofReleased = Traffic.NONE;

  /** The observer runs under the engine's lock when {@link #refresh} may give something new. */
  Parts(Engine engine, Definition definition, Runnable observer, Consumer<Part> whenAdded) {
    this.engine = engine;
    this.definition = definition;
    this.observer = observer;
    this.whenAdded = whenAdded;
    this.type = definition.resource().type();
  }

  List<Part> all() {
    return Stream.concat(parts.values().stream(), retired.values().stream()).toList();
  }

  Stream<SharedWatch> watches() {
    return Stream.concat(
        parts.values().stream().map(part -> part.watch),
        Stream.ofNullable(selected).map(NamespaceWatch::watch));
  }

  @Nullable ResourceType type() {
    return type;
  }

  Traffic traffic() {
    return all().stream().map(part -> part.watch.loop.traffic()).reduce(ofReleased, Traffic::plus);
  }

  void hurry() {
    watches().forEach(watch -> watch.loop.hurry());
    if (locator != null) {
      locator.hurry();
    }
  }

  /** Opens and closes watches as need be, and works out what can be seen. */
  Layout refresh() {
    Locator.Finding finding =
        definition.resource().type() == null ? locate() : Locator.Finding.NONE;
    Set<String> wanted = namespaces();
    for (String namespace : List.copyOf(parts.keySet())) {
      if (!wanted.contains(namespace)) {
        release(requireNonNull(parts.remove(namespace)));
      }
    }
    for (String namespace : wanted) {
      if (type != null && !parts.containsKey(namespace)) {
        Part part = new Part(engine.watches.acquire(definition.target(type, namespace), observer));
        parts.put(namespace, part);
        whenAdded.accept(part);
      }
    }
    layout = arrange(finding);
    return layout;
  }

  void close() {
    all().forEach(this::release);
    parts.clear();
    retired = Map.of();
    layout = Layout.EMPTY;
    stopLocating();
    if (selected != null) {
      selected.close();
      selected = null;
    }
  }

  /** A resource that is known only by name is looked up at first, and whenever it goes missing. */
  private Locator.Finding locate() {
    ResourceName name = definition.resource().name();
    Locator.Finding finding = locator == null ? Locator.Finding.NONE : locator.finding();
    ResourceType found =
        type == null ? engine.watches.served(name).orElse(finding.type()) : finding.type();
    if (found != null && !found.equals(type)) {
      type = found;
      parts.values().stream()
          .filter(part -> !retired.isEmpty() || !layout.synced())
          .forEach(this::release);
      retired = retired.isEmpty() && layout.synced() ? Map.copyOf(parts) : retired;
      parts.clear();
    }
    conflict =
        definition
            .coverage()
            .conflictWith(type)
            .map(
                mistake ->
                    conflict != null ? conflict : Problem.of(mistake, engine.threads.timer().now()))
            .orElse(null);
    boolean missing = type == null || conflict != null || any(Condition::absent);
    if (!missing || engine.watches.isPaused()) {
      stopLocating();
      return missing ? finding : Locator.Finding.NONE;
    }
    if (locator == null) {
      locator = new Locator(engine.server, name, engine.threads, () -> engine.locked(observer));
      locator.start();
    }
    return finding;
  }

  private Set<String> namespaces() {
    Scope scope = definition.coverage().scope();
    if (type == null || conflict != null) {
      return Set.of();
    } else if (!type.namespaced() || scope instanceof Scope.All) {
      return Set.of("");
    } else if (scope instanceof Scope.Selected selector) {
      if (selected == null) {
        selected = new NamespaceWatch(engine, selector.labelSelector(), observer);
      }
      return selected.names();
    }
    return scope instanceof Scope.Fixed fixed ? fixed.namespaces() : Set.of(engine.ownNamespace);
  }

  private Layout arrange(Locator.Finding finding) {
    boolean optional = definition.coverage().optional();
    boolean selecting = selected != null && type != null && type.namespaced();
    List<Problem> problems =
        Stream.concat(
                Stream.of(conflict, finding.problem()),
                watches().map(watch -> watch.condition().problem()))
            .filter(Objects::nonNull)
            .sorted(Comparator.comparing(Problem::since))
            .filter(distinctMessages())
            .toList();
    // A namespace that the selector picks may be closed to us, and must not hold up the others.
    boolean complete =
        type != null
            && conflict == null
            && watches()
                .allMatch(
                    watch ->
                        isFresh(watch.condition())
                            || (selecting
                                && !watch.target.namespace().isEmpty()
                                && isForbidden(watch.condition())));
    boolean gone = definition.resource().type() == null ? finding.absent() : any(Condition::absent);
    // A resource that has come back counts as absent until it is listed, or fails to be.
    boolean absent =
        gone || (layout.absent() && !complete && problems.stream().allMatch(Problem::absence));
    boolean hidden = optional && absent;
    if (complete || hidden) {
      retired.values().forEach(this::release);
      retired = Map.of();
    }
    boolean synced = !hidden && (complete || layout.synced());
    Map<String, Part> visible = new HashMap<>(retired);
    if (synced && retired.isEmpty()) {
      parts.forEach(
          (namespace, part) -> {
            if (isFresh(part.watch.condition()) || part.equals(layout.visible().get(namespace))) {
              visible.put(namespace, part);
            }
          });
    }
    Set<String> unsynced =
        parts.keySet().stream()
            .filter(namespace -> !visible.containsKey(namespace))
            .collect(Collectors.toSet());
    return new Layout(synced, absent, visible, unsynced, fixedNamespaces(), problems);
  }

  private @Nullable Set<String> fixedNamespaces() {
    Scope scope = definition.coverage().scope();
    if (type != null && !type.namespaced()) {
      return Set.of("");
    }
    return type != null && (scope instanceof Scope.Fixed || scope instanceof Scope.Own)
        ? namespaces()
        : null;
  }

  private static Predicate<Problem> distinctMessages() {
    Set<String> seen = new HashSet<>();
    return problem -> seen.add(problem.message());
  }

  private static boolean isFresh(Condition condition) {
    return condition.filled() && !condition.lapsed();
  }

  private static boolean isForbidden(Condition condition) {
    return condition.problem() != null && condition.problem().forbidden();
  }

  private boolean any(Predicate<Condition> test) {
    return parts.values().stream().anyMatch(part -> test.test(part.watch.condition()));
  }

  private void release(Part part) {
    ofReleased = ofReleased.plus(part.watch.loop.traffic());
    part.release();
    engine.watches.release(part.watch, observer);
  }

  private void stopLocating() {
    if (locator != null) {
      locator.stop();
      locator = null;
    }
  }
}
