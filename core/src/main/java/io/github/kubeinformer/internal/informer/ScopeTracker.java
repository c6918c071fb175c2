package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.Cluster;
import io.github.kubeinformer.internal.watch.ResourceLocator;
import io.github.kubeinformer.internal.watch.SharedWatch;
import io.github.kubeinformer.internal.watch.protocol.Condition;
import io.github.kubeinformer.internal.watch.protocol.Problem;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds and removes an informer's partitions as namespaces, and the resource itself, come and go.
 * Confined to the control lock.
 */
final class ScopeTracker {
  /**
   * What is known of the scope as a whole.
   *
   * @param known every partition that is needed exists
   * @param healthy the watch of namespaces, if there is one, has no problem
   * @param absent the resource is not served
   * @param fixed the only namespaces that may be asked for, or null for any
   */
  record Scoped(boolean known, boolean healthy, boolean absent, @Nullable Set<String> fixed) {}

  private enum Source {
    SETTINGS,
    DISCOVERY,
    PRESENCE,
    NAMESPACES
  }

  private final Definition definition;
  private final Cluster cluster;
  private final Threads threads;
  private final Partitions partitions;
  private final Problems problems;
  private final Runnable observer;

  /** Finds the version and scope of a resource that is named without a class. */
  private final ResourceSearch forType;

  /** Finds out whether the resource is served, while there is no watch that would notice. */
  private final ResourceSearch forPresence;

  private @Nullable ResourceType type;

  private @Nullable NamespaceWatch selected;
  private @Nullable Problem conflict;

  /** The type for which the partitions were made. */
  private @Nullable ResourceType populated;

  /** The observer runs, with no lock held, when {@link #refresh} may find something new. */
  ScopeTracker(
      Definition definition,
      Cluster cluster,
      Threads threads,
      Partitions partitions,
      Problems problems,
      Runnable observer) {
    this.definition = definition;
    this.cluster = cluster;
    this.threads = threads;
    this.partitions = partitions;
    this.problems = problems;
    this.observer = observer;
    this.type = definition.resource().type();
    ResourceName name = definition.resource().sought().orElse(definition.resource().name());
    this.forType = new ResourceSearch(cluster, name, observer);
    this.forPresence = new ResourceSearch(cluster, name, observer);
  }

  /** Returns null until the resource has been found. */
  @Nullable ResourceType type() {
    return type;
  }

  Optional<SharedWatch> namespaceWatch() {
    return Optional.ofNullable(selected).map(NamespaceWatch::watch);
  }

  void hurry() {
    forType.hurry();
    forPresence.hurry();
  }

  /** Adds and removes the partitions that have come into or gone out of scope. */
  Scoped refresh() {
    Optional<ResourceName> sought = definition.resource().sought();
    ResourceLocator.Finding finding = sought.map(this::locate).orElse(ResourceLocator.Finding.NONE);
    problems.set(Source.DISCOVERY, finding.problem());
    ResourceType served = type;
    if (served == null || conflict != null) {
      partitions.removeAll();
      populated = null;
      lookForPresence(false);
      return new Scoped(false, true, finding.absent(), served == null ? null : fixed(served));
    }
    Set<String> fixed = fixed(served);
    boolean known = true;
    boolean healthy = true;
    if (fixed == null && definition.coverage().scope() instanceof Scope.Selected selector) {
      Condition namespaces = followNamespaces(served, selector);
      known = namespaces.hasContent();
      healthy = namespaces.problem() == null;
    } else if (!served.equals(populated)) {
      (fixed == null ? Set.of("") : fixed).forEach(namespace -> partitions.add(served, namespace));
    }
    populated = served;
    // Every server has the core group.
    boolean unwatched = known && partitions.current().isEmpty() && !served.group().isEmpty();
    ResourceLocator.Finding presence = lookForPresence(unwatched);
    if (unwatched) {
      boolean settled = !presence.equals(ResourceLocator.Finding.NONE) && !presence.absent();
      return new Scoped(settled, healthy, presence.absent(), fixed);
    }
    return new Scoped(
        known, healthy, sought.isPresent() ? finding.absent() : partitions.isAnyAbsent(), fixed);
  }

  /**
   * Reports only an absence as a problem. A failed discovery proves nothing, and an informer with
   * no namespace is right to be empty.
   */
  private ResourceLocator.Finding lookForPresence(boolean needed) {
    forPresence.setNeeded(needed);
    ResourceLocator.Finding finding = forPresence.finding();
    problems.set(Source.PRESENCE, finding.absent() ? finding.problem() : null);
    return finding;
  }

  void close() {
    forType.setNeeded(false);
    forPresence.setNeeded(false);
    if (selected != null) {
      selected.close();
      selected = null;
    }
    Stream.of(Source.values()).forEach(source -> problems.set(source, null));
  }

  private @Nullable Set<String> fixed(ResourceType served) {
    Scope scope = definition.coverage().scope();
    if (!served.namespaced()) {
      return Set.of("");
    } else if (scope instanceof Scope.Fixed named) {
      return named.namespaces();
    }
    return scope instanceof Scope.Own ? Set.of(cluster.ownNamespace()) : null;
  }

  private Condition followNamespaces(ResourceType served, Scope.Selected selector) {
    if (selected == null) {
      selected = new NamespaceWatch(cluster, selector.labelSelector(), threads, observer);
    }
    // Read the condition first. If it says that a list has been applied, all of that list's
    // namespaces are then among the changes.
    Condition condition = selected.watch().condition();
    problems.set(Source.NAMESPACES, condition.problem());
    for (String namespace : selected.takeChanged(!served.equals(populated))) {
      if (selected.contains(namespace)) {
        partitions.add(served, namespace);
        partitions.setTerminating(namespace, selected.isTerminating(namespace));
      } else {
        partitions.removeNamespace(namespace);
      }
    }
    return condition;
  }

  /** A resource that is named without a class is looked up whenever it is unknown or missing. */
  private ResourceLocator.Finding locate(ResourceName name) {
    ResourceLocator.Finding finding = forType.finding();
    ResourceType found =
        type == null ? cluster.watches().served(name).orElse(finding.type()) : finding.type();
    if (found != null && !found.equals(type)) {
      type = found;
      partitions.retire();
      conflict = definition.coverage().conflictWith(found).map(this::problemOf).orElse(null);
      problems.set(Source.SETTINGS, conflict);
    }
    boolean missing = type == null || conflict != null || partitions.isAnyAbsent();
    forType.setNeeded(missing);
    return missing ? finding : ResourceLocator.Finding.NONE;
  }

  private Problem problemOf(ConfigurationException error) {
    return Problem.of(
        InformerProblem.Stage.DISCOVERY,
        "",
        error.description(),
        error.cure(),
        threads.timer().now());
  }
}
