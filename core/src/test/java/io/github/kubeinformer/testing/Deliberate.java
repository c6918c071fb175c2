package io.github.kubeinformer.testing;

/**
 * A failure without a stack trace, for tests that would otherwise spend their time logging those.
 */
public final class Deliberate extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Deliberate() {
    super("failing on purpose", null, false, false);
  }
}
