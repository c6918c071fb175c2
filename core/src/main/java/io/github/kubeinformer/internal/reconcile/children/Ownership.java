package io.github.kubeinformer.internal.reconcile.children;

import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import java.util.Set;

/** Whose an existing object is, and so what a reconciler's run may do to it as a child. */
enum Ownership {
  /** Only this reconciler has a share in it. It may be changed, and deleted. */
  OURS,

  /** Others have a share too. Our own fields may be changed or removed. It is not deleted. */
  SHARED,

  /** Some reconciler wants it to outlive its owner. It may be changed, and is never deleted. */
  RETAINED,

  /**
   * It is the owner's, but another reconciler's, application's or controller's. Applying it gives
   * us a share. It is not deleted.
   */
  THEIRS,

  /**
   * It is the owner's, but under a name that this application no longer has, or under none.
   * Applying it gives us a share. It is not deleted, since only a person can tell whether it was
   * ours.
   */
  ABANDONED,

  /** It is nobody's. It is changed only with {@code ADOPT}. */
  UNOWNED,

  /** It belongs to another owner, and is never touched. */
  FOREIGN;

  /**
   * Every change and every deletion of a child asks this, about the state that it is conditional
   * on.
   */
  static Ownership of(Provenance child, Identity us, OwnerCheck.Stage owner) {
    if (!child.isOwners()) {
      return child.otherOwner().isPresent() ? FOREIGN : UNOWNED;
    } else if (child.isRetained()) {
      return RETAINED;
    }
    Set<String> ours = us.managersOf(child, owner);
    if (ours.isEmpty()) {
      boolean abandoned =
          child.managers().contains(Applier.SHARED_MANAGER)
              || child.ownersMarks().stream().anyMatch(us::isOfFormerName);
      return abandoned ? ABANDONED : THEIRS;
    } else if (child.isAnotherControllers()) {
      return SHARED;
    }
    // Nobody cleans up after the last finalizer.
    return ours.containsAll(child.managers()) || owner == OwnerCheck.Stage.GOING_LAST
        ? OURS
        : SHARED;
  }
}
