package io.github.kubeinformer.internal.reconcile.children;

/**
 * The application as its children's marks name it.
 *
 * @param name empty if it has none, and then nothing shows that a renamed method was its own
 * @param lease tells deployments of one name apart, which may have different reconcilers
 */
public record Application(String name, String lease) {

  /** One with a Lease and no name goes by the Lease's. */
  public Application {
    name = name.isEmpty() ? lease : name;
  }
}
