package io.github.kubeinformer;

/**
 * A cached object cannot be bound to the informer's Java type. The message names the key and the
 * field. There is no cause, because the mapper's own exception would quote the object's content.
 */
public final class ResourceBindingException extends RuntimeException {

  private static final long serialVersionUID = 1;

  /** Creates the exception, with a message that names the key and the field. */
  public ResourceBindingException(String message) {
    super(message);
  }
}
