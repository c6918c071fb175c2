package io.github.kubeinformer.internal.reconcile.children;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.support.Text;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Deletes the children that this reconciler has applied for a run's object, and that the run does
 * not want. It holds back while the run may be wrong about that. Confined to the run.
 */
public final class Pruner {

  private final RunContext run;
  private final Siblings siblings;
  private final Predicate<Address> wanted;
  private final Set<Address> pruned = new HashSet<>();

  public Pruner(RunContext run, Siblings siblings, Predicate<Address> wanted) {
    this.siblings = siblings;
    this.run = run;
    this.wanted = wanted;
  }

  public void prune(String cluster, Tie tie, Class<? extends HasMetadata> type) {
    if (run.owner().orphansChildren()) {
      return;
    }

    List<CachedInformer<?>> informers = run.lookup().ofType(cluster, type);
    if (informers.isEmpty()) {
      throw run.lookup()
          .uncovered(
              cluster,
              "any " + type.getSimpleName(),
              Objects.toString(HasMetadata.getApiVersion(type), ""),
              HasMetadata.getKind(type),
              false);
    }
    ChildSearch search = new ChildSearch(run, tie);
    Map<Address, ChildSearch.Found> unwanted = new LinkedHashMap<>();
    for (CachedInformer<?> informer : informers) {
      if (tie == Tie.REFERENCE) {
        run.rights().need(informer, "", "delete");
      } else {
        run.refuseIfUnreachable(informer, "");
      }
      for (ChildSearch.Found found : search.in(informer)) {
        Address address = found.child().address().anyVersion();
        if (!wanted.test(address) && !pruned.contains(address) && isOurs(found.child(), tie)) {
          unwanted.putIfAbsent(address, found);
        }
      }
    }
    if (!unwanted.isEmpty()
        && isSure(unwanted.keySet(), unwanted.values().iterator().next().child())) {
      unwanted.values().forEach(found -> remove(found, tie));
    }
    search.throwIfIncomplete();
  }

  private boolean isOurs(Provenance child, Tie tie) {
    if (!child.isOwners() || Json.isDeleting(child.object()) || child.isRetained()) {
      return false;
    } else if (hasOwnName(child)) {
      return child.tieOf(run.applier().manager()).equals(Optional.of(tie));
    }
    Set<String> inherited = inherited(child);
    return inherited.containsAll(child.managers())
        && inherited.stream().anyMatch(manager -> child.tieOf(manager).equals(Optional.of(tie)));
  }

  private boolean hasOwnName(Provenance child) {
    return child.managers().contains(run.applier().manager());
  }

  /** Returns the managers under which this reconciler may have applied a child before. */
  private Set<String> inherited(Provenance child) {
    Set<String> managers = new HashSet<>(Set.of(Applier.SHARED_MANAGER));
    siblings.earlierNames(child).forEach(mark -> managers.add(mark.applier().manager()));
    // An object that has only left our selectors may be another instance's now, with its children.
    if (run.owner().isGoing()) {
      siblings.underOurFinalizer(child).forEach(mark -> managers.add(mark.applier().manager()));
    }
    return managers;
  }

  private boolean isSure(Set<Address> all, Provenance first) {
    String more = all.size() == 1 ? "" : " and " + (all.size() - 1) + " more";
    return run.hasReadAll("Not pruning " + first.address() + more + " of " + run.writer().primary())
        && run.owner().isConfirmed();
  }

  private void holdBack(String what, String why) {
    run.next()
        .holdBack("Not pruning " + what + " of " + run.writer().primary() + ", since " + why + ".");
  }

  private void remove(ChildSearch.Found found, Tie tie) {
    Provenance child = found.child();
    Optional<String> doubt = run.owner().isGoing() ? Optional.empty() : doubtAbout(child);
    if (doubt.isPresent()) {
      holdBack(child.address().toString(), doubt.get());
      run.next().poll();
      return;
    }
    boolean shared =
        child.isAnotherControllers() || (isShared(child) && !run.owner().isLastToCleanUp());
    String[] verbs = shared ? new String[] {"get", "patch"} : new String[] {"delete"};
    if (tie == Tie.LABEL) {
      run.rights().needInAnyCluster(found.informer(), verbs);
    } else {
      run.rights().need(found.informer(), "", verbs);
    }
    run.writer().keep(child.address(), child.object());
    if (shared) {
      new FieldManagers(run, child).withdraw(siblings.earlierNames(child));
    } else {
      run.writer().delete(child.address(), child.object());
    }
    pruned.add(child.address().anyVersion());
  }

  /** Says why a child may be a sibling's after all. */
  private Optional<String> doubtAbout(Provenance child) {

    if (siblings.hasTwin()) {
      return Optional.of(
          "a reconciler of another informer has this name and this object too. Give each its own"
              + " name with ReconcilerOptions.named");
    }
    Optional<String> awaited = hasOwnName(child) ? siblings.awaitedNamesake() : Optional.empty();
    if (!hasOwnName(child) && child.managers().contains(Applier.SHARED_MANAGER)) {
      awaited = siblings.awaitedAny();
    }
    return awaited
        .or(
            () ->
                siblings.earlierNames(child).stream()
                    .flatMap(mark -> siblings.awaitedRival(mark).stream())
                    .findFirst())
        .map(
            name ->
                "it may be a child of reconciler "
                    + Text.quoted(name)
                    + ", which has not run for this object on this replica. If it runs on another,"
                    + " scale to one replica until this is pruned, or delete the child by hand");
  }

  private boolean isShared(Provenance child) {
    Set<String> others = child.managers();
    others.remove(run.applier().manager());
    others.removeAll(inherited(child));

    return !others.isEmpty();
  }
}
