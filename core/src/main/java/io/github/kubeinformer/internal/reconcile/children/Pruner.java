package io.github.kubeinformer.internal.reconcile.children;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.support.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * Deletes the children that this reconciler has applied for a run's object, and that the run does
 * not want. It holds back while the run may be wrong about that. Thread-safe.
 */
public final class Pruner {
  private final RunContext run;
  private final Supplier<Identity> identity;
  private final Predicate<Address> wanted;
  private final Set<Address> pruned = ConcurrentHashMap.newKeySet();

  public Pruner(RunContext run, Supplier<Identity> identity, Predicate<Address> wanted) {
    this.run = run;
    this.identity = identity;
    this.wanted = wanted;
  }

  public void prune(String cluster, Tie tie, Class<? extends HasMetadata> type) {
    if (run.ownerCheck().orphansChildren()) {
      return;
    }
    ChildSearch search = new ChildSearch(run, tie);
    Map<Address, ChildSearch.Found> unwanted = new LinkedHashMap<>();
    List<Provenance> abandoned = new ArrayList<>(0);
    for (ChildSearch.Found found : search.in(cluster, type)) {
      Provenance child = found.child();
      Address address = child.address().anyVersion();
      if (wanted.test(address) || pruned.contains(address) || Json.isDeleting(child.object())) {
        continue;
      }
      Ownership ownership = ownershipOf(child);
      if (ownership == Ownership.ABANDONED) {
        abandoned.add(child);
      } else if ((ownership == Ownership.OURS || ownership == Ownership.SHARED)
          && isTiedBy(tie, child)) {
        unwanted.putIfAbsent(address, found);
      }
    }
    if (!abandoned.isEmpty()) {
      leaveAlone(abandoned);
    }
    if (!unwanted.isEmpty()
        && run.mayDelete(
            notPruning(unwanted.values().stream().map(ChildSearch.Found::child).toList()))) {
      unwanted.values().forEach(found -> remove(found, tie));
    }
    search.throwIfIncomplete();
  }

  private void remove(ChildSearch.Found found, Tie tie) {
    Provenance child = found.child();
    Address address = child.address();
    run.rights().need(found.informer(), "", tie == Tie.LABEL, "get");
    if (ownershipOf(child) == Ownership.OURS) {
      boolean onlyMetadata = Json.isOnlyMetadata(child.object());
      run.delete(
          address,
          child.object(),
          DeletionPropagation.BACKGROUND,
          live ->
              Json.hasSameIntent(child.object(), live, onlyMetadata)
                  && ownershipOf(child.orLater(run, live)) == Ownership.OURS);
    } else if (child.managers().contains(identity.get().applier().manager())) {
      run.rights().need(found.informer(), "", tie == Tie.LABEL, "patch");
      run.writer()
          .retrying(address, child.object(), current -> withdrawFrom(child.orLater(run, current)));
    }
    pruned.add(address.anyVersion());
  }

  private JsonNode withdrawFrom(Provenance child) {
    if (ownershipOf(child) != Ownership.SHARED) {
      throw run.next()
          .repeatInstead(child.address(), "has just been given up by another reconciler");
    }
    return new FieldManagers(run.writer(), identity.get().applier(), child).withdraw();
  }

  private void leaveAlone(List<Provenance> children) {
    String why =
        children.get(0).ownersMarks().stream()
            .filter(identity.get()::isOfFormerName)
            .map(mark -> Text.printable(mark.applier().name()))
            .findFirst()
            .map(
                name ->
                    "it was applied by reconciler '%1$s', which this application does not have. If that was renamed, give it its old name, as in @InformerReconciler(name = \"%1$s\"). Otherwise delete the child yourself."
                        .formatted(name))
            .orElse(
                "it has no mark, and the application has several reconcilers of this kind. Delete"
                    + " it yourself if none of them wants it.");
    run.next().leaveAlone(notPruning(children) + ", since " + why);
    // That reconciler may yet be registered from code.
    run.lookup().awaitMore();
  }

  private String notPruning(List<Provenance> children) {
    String more = children.size() == 1 ? "" : " and " + (children.size() - 1) + " more";
    return "Not pruning " + children.get(0).address() + more + " of " + run.owner().address();
  }

  private boolean isTiedBy(Tie tie, Provenance child) {
    return identity.get().managersOf(child, run.ownerCheck().stage()).stream()
        .anyMatch(manager -> child.tieOf(manager).equals(Optional.of(tie)));
  }

  private Ownership ownershipOf(Provenance child) {
    return Ownership.of(child, identity.get(), run.ownerCheck().stage());
  }
}
