package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * An object has left its informer without meeting the condition of {@link Informer#whenMatches}.
 */
public final class ResourceGoneException extends RuntimeException {

  private static final long serialVersionUID = 1;

  @SuppressWarnings("serial") // Kubernetes' model classes are serializable.
  private final HasMetadata lastState;

  private final boolean finalState;

  /** Creates the exception, with a message that names the object and quotes none of it. */
  public ResourceGoneException(String message, HasMetadata lastState, boolean isFinal) {
    super(message);
    this.lastState = lastState;
    this.finalState = isFinal;
  }

  /**
   * Returns the last state that was tested, as an instance of the informer's class. The name does
   * not begin with "get", so that no serializer copies the object into a log or an error response.
   */
  public HasMetadata lastState() {
    return lastState;
  }

  /**
   * Tells whether the object was deleted in {@link #lastState}. If not, it may have met the
   * condition unseen: it went during a break in the watch or before the wait began, or it only left
   * the informer's selectors.
   */
  public boolean isFinal() {
    return finalState;
  }
}
