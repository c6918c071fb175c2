package io.github.kubeinformer.internal.wire;

/** The bytes are not what the protocol allows. The message never quotes them. */
public final class MalformedResponseException extends RuntimeException {

  private static final long serialVersionUID = 1;

  public MalformedResponseException(String what) {
    super(what, null, false, false);
  }
}
