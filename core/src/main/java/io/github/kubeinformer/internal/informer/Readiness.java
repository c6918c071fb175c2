package io.github.kubeinformer.internal.informer;

/** What an informer asks of the application's readiness. */
public enum Readiness {
  SYNCED,
  HANDLED,
  FRESH,
  IGNORE
}
