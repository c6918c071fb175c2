package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.internal.leader.Candidacy;
import io.github.kubeinformer.internal.spec.Scope;
import io.github.kubeinformer.internal.watch.Condition;
import io.github.kubeinformer.internal.watch.ResourceName;
import io.github.kubeinformer.internal.watch.ResourceType;
import io.github.kubeinformer.internal.watch.Target;
import io.github.kubeinformer.internal.watch.Traffic;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the engine shows of itself beyond each informer's status. Thread-safe. */
public final class Inspection {

  /** One informer's numbers. Unlike its status, they cost nothing for each waiting event. */
  public record Figures(
      InformerState state,
      int objects,
      long storedBytes,
      int misfits,
      Duration sinceContact,
      Traffic traffic) {}

  /** One watch, with the names of the informers that use it. */
  public record Watch(
      Target target,
      List<String> sharedBy,
      Condition condition,
      int objects,
      long storedBytes,
      Optional<Instant> lastContact) {}

  /**
   * What one informer must be allowed to list and watch.
   *
   * @param namespaces one empty name for the whole cluster
   */
  public record Need(String group, String plural, Set<String> namespaces, String fieldSelector) {}

  /** The Lease that some handler needs. */
  public record Lease(String namespace, String name, boolean leading, Optional<String> problem) {}

  private final Engine engine;

  public Inspection(Engine engine) {
    this.engine = engine;
  }

  public String ownNamespace() {
    return engine.ownNamespace;
  }

  public List<Handler> handlers(CachedInformer<?> informer) {
    return engine.reading(() -> List.copyOf(informer.control.handlers));
  }

  public Figures figures(CachedInformer<?> informer) {
    return engine.reading(informer.control::figures);
  }

  public List<Watch> watches() {
    synchronized (engine.lock) {
      Map<SharedWatch, List<String>> users = new LinkedHashMap<>();
      for (Control control : engine.controls()) {
        control
            .parts
            .watches()
            .distinct()
            .forEach(
                watch -> users.computeIfAbsent(watch, none -> new ArrayList<>()).add(control.name));
      }
      List<Watch> watches = new ArrayList<>();
      users.forEach(
          (watch, names) ->
              watches.add(
                  new Watch(
                      watch.target,
                      names,
                      watch.condition(),
                      watch.store.size(),
                      watch.store.bytes(),
                      watch.loop.lastContact())));
      return watches;
    }
  }

  public Optional<Lease> lease() {
    synchronized (engine.lock) {
      Candidacy term = engine.leadership.term();
      return engine.led().isEmpty()
          ? Optional.empty()
          : Optional.of(
              new Lease(
                  engine.leaseNamespace,
                  engine.lease.name(),
                  term != null && term.isLeading(),
                  engine.leadership.problem()));
    }
  }

  public List<Need> needs() {
    return engine.reading(() -> engine.controls().stream().flatMap(this::needsOf).toList());
  }

  private Stream<Need> needsOf(Control control) {
    ResourceType type = control.parts.type();
    ResourceName name = control.definition.resource().name();
    // Until it is served, a resource's plural and scope can only be taken for the usual ones.
    String plural = type != null ? type.plural() : name.likelyPlural();
    Scope scope =
        type == null || type.namespaced() ? control.definition.coverage().scope() : new Scope.All();
    Set<String> namespaces =
        scope instanceof Scope.Fixed fixed
            ? fixed.namespaces()
            : Set.of(scope instanceof Scope.Own ? engine.ownNamespace : "");
    Need own =
        new Need(name.group(), plural, namespaces, control.definition.filter().fieldSelector());
    return scope instanceof Scope.Selected
        ? Stream.of(own, new Need("", "namespaces", Set.of(""), ""))
        : Stream.of(own);
  }
}
