package io.github.kubeinformer;

/**
 * Changes what {@link Reconciliation#apply} or {@link Reconciliation#applyIn} does with one child.
 * Combining {@link #RECREATE} with {@link #ONCE} or {@link #RETAIN} makes that call throw {@link
 * TerminalReconcileException}.
 */
public enum ApplyOption {
  /**
   * Creates the child if it does not exist, and never changes its content afterwards. If the child
   * exists, {@code apply} returns the existing object.
   */
  ONCE,

  /**
   * Lets the child outlive its owner: the child gets no owner reference, and is never pruned. A
   * later owner of the same name adopts it.
   */
  RETAIN,

  /**
   * Deletes the child and creates it again, if its manifest has changed outside the metadata, and
   * the server refuses the change as invalid but would accept the child as a new object. While the
   * old child is terminating, {@code apply} ends the run by throwing an exception, which the
   * reconciler should let pass. That run does not count as failed, and another run follows once the
   * child is deleted.
   *
   * <p>The old child's pods end before the new child is created, but a StatefulSet keeps its pods
   * and claims if it can. If another reconciler also applies the child, if a StatefulSet's claims
   * would be deleted, or if a Service has a fixed cluster IP or node port, nothing is deleted, and
   * {@code apply} throws {@link TerminalReconcileException}.
   */
  RECREATE,

  /**
   * Takes over an existing object that nothing else controls. From then on the object is a child
   * like any other: it can be pruned, and it is deleted with its owner.
   */
  ADOPT
}
