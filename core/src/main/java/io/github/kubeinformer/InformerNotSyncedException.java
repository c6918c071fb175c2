package io.github.kubeinformer;

/** A cache was read before it was filled. Wait for {@link Informer#whenSynced} first. */
public final class InformerNotSyncedException extends IllegalStateException {

  private static final long serialVersionUID = 1;

  /** Creates the exception, with a message that names the informer and why it has not synced. */
  public InformerNotSyncedException(String message) {
    super(message);
  }
}
