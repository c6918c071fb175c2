package io.github.kubeinformer.internal.informer.tracking;

/** One question that was put to an informer. Equal ones always have equal answers. */
public record Read(Selection selection, Lens lens) {
  @Override
  public String toString() {
    return selection
        + (lens.view() == null ? "" : ", through a view")
        + (lens.presenceOnly() ? ", keys only" : "");
  }
}
