package io.github.kubeinformer;

/**
 * A cache was read before it was filled. Wait for {@link Informer#whenSynced} first. In Spring MVC
 * and WebFlux, a request that leaves this unhandled is answered with 503.
 */
public final class InformerNotSyncedException extends IllegalStateException {

  private static final long serialVersionUID = 1;

  /** Creates the exception, with a message that names the informer and why it has not synced. */
  public InformerNotSyncedException(String message) {
    super(message);
  }
}
