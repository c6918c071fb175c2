package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.client.resource.Placement;
import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.election.Workload;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.support.Text;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Describes an application's leader-only and sharded handlers for its Leases. */
record Workloads(Supplier<List<SharedInformer<?>>> informers, String ownNamespace)
    implements Supplier<Workload> {
  @Override
  public Workload get() {
    List<SharedInformer<?>> all = informers.get();
    return new Workload(tasks(all, Role.LEADER), tasks(all, Role.SHARDS));
  }

  private Set<Workload.Task> tasks(List<SharedInformer<?>> all, Role role) {
    return all.stream()
        .flatMap(
            informer ->
                informer.handlers().list().stream()
                    .filter(handler -> handler.plan().role().equals(Optional.of(role)))
                    .map(handler -> task(informer.definition(), handler.name())))
        .collect(Collectors.toSet());
  }

  private Workload.Task task(Definition informer, String handler) {
    ResourceName resource = informer.resource().name();
    String coverage =
        String.join(
            " ",
            clusters(informer.placement()),
            namespaces(informer.coverage().scope()),
            informer.filter().labelSelector(),
            informer.filter().fieldSelector(),
            sorted(informer.filter().names()));
    return new Workload.Task(
        new ResourceName(resource.likelyPlural(), "", resource.group()).toString(),
        Integer.toHexString(coverage.hashCode()),
        Text.printable(handler));
  }

  private static String clusters(Placement placement) {
    if (placement instanceof Placement.One one) {
      return one.cluster();
    }
    return placement instanceof Placement.Some some ? sorted(some.clusters()) : "*";
  }

  private String namespaces(Scope scope) {
    if (scope instanceof Scope.Fixed fixed) {
      return sorted(fixed.namespaces());
    } else if (scope instanceof Scope.Selected selected) {
      return "*" + selected.labelSelector();
    }
    return scope instanceof Scope.Own ? ownNamespace : "*";
  }

  private static String sorted(Set<String> names) {
    return String.join(",", new TreeSet<>(names));
  }
}
