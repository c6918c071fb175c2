package io.github.kubeinformer;

/**
 * Changes what {@link Reconciliation#apply} does with one child. {@link #RECREATE} cannot be
 * combined with {@link #ONCE} or {@link #RETAIN}.
 */
public enum ApplyOption {
  /**
   * Creates the child if the server has none, and never changes its content afterwards. The child
   * that exists is returned.
   */
  ONCE,

  /**
   * Lets the child outlive its owner: it gets no owner reference, and is never pruned. A later
   * owner of the same name takes it.
   */
  RETAIN,

  /**
   * Deletes the child and creates it again, if the server refuses the change but would accept the
   * child as a new object. While the old child is terminating, the run ends quietly, and another
   * follows.
   */
  RECREATE,

  /**
   * Takes over an existing object that nothing else controls. From then on it is a child like any
   * other: it can be pruned, and it is deleted with its owner.
   */
  ADOPT
}
