package io.github.kubeinformer;

/** Changes what {@link Reconciliation#apply} does with one child. */
public enum ApplyOption {
  /**
   * Takes over an existing object that nothing else controls. From then on it is a child like any
   * other: it can be pruned, and it is deleted with its owner.
   */
  ADOPT
}
