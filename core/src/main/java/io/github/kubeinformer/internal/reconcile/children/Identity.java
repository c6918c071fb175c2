package io.github.kubeinformer.internal.reconcile.children;

import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One reconciler, as its marks name it.
 *
 * @param lease tells deployments of one application apart; empty if it is the application's name
 * @param annotated it is an annotated method. All of those are registered before the first run.
 * @param finalizer the name of its finalizer, or empty
 * @param otherNames those of the application's other reconcilers of the owner's kind
 */
public record Identity(
    Applier applier, String lease, boolean annotated, String finalizer, Set<String> otherNames) {

  /** Returns this reconciler's mark for a child. */
  Mark mark(Address child, Address owner, Tie tie, Mark.Terms terms) {
    return new Mark(
        Mark.nameOf(child),
        Mark.clusterOf(child, owner),
        Mark.nameOf(owner),
        Mark.clusterOf(owner, child),
        tie,
        applier,
        lease,
        tie == Tie.LABEL ? finalizer : "",
        annotated,
        terms);
  }

  /** Returns those of a child's field managers that count as this reconciler's. */
  Set<String> managersOf(Provenance child, OwnerCheck.Stage owner) {
    Set<String> ours = new HashSet<>(Set.of(applier.manager()));
    if (otherNames.isEmpty() || child.managers().contains(applier.manager())) {
      ours.add(Applier.SHARED_MANAGER);
    }
    if (owner != OwnerCheck.Stage.LIVING && child.ownersMarks().isEmpty()) {
      ours.addAll(child.managers());
    } else if (owner != OwnerCheck.Stage.LIVING && !finalizer.isEmpty()) {
      // Once our finalizer is removed, nothing else cleans up after the marks that name it.
      child.ownersMarks().stream()
          .filter(mark -> mark.finalizer().equals(finalizer))
          .forEach(mark -> ours.add(mark.applier().manager()));
    }
    ours.retainAll(child.managers());
    return ours;
  }

  /** Tells whether a mark is this application's, under a name that is not registered. */
  boolean isOfFormerName(Mark mark) {
    return !applier.application().isEmpty()
        && mark.applier().application().equals(applier.application())
        && mark.lease().equals(lease)
        && !mark.applier().equals(applier)
        && !otherNames.contains(mark.applier().name());
  }

  /**
   * Returns the marks whose fields an apply takes over, since it shows that their reconciler was
   * renamed to this one. A mark stays if it protects the child in a way that ours would not.
   */
  List<Mark> renamedOn(Provenance child, Mark.Terms ours) {
    if (child.markOf(applier).isPresent()) {
      return List.of();
    }
    return child.ownersMarks().stream()
        .filter(mark -> mark.annotated() && isOfFormerName(mark))
        .filter(
            mark ->
                (ours.once() || !mark.terms().once())
                    && (ours.retained() || !mark.terms().retained()))
        .toList();
  }
}
