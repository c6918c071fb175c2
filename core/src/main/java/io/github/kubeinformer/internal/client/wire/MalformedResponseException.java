package io.github.kubeinformer.internal.client.wire;

/** The bytes are not what the protocol allows. The message never quotes them. */
public sealed class MalformedResponseException extends RuntimeException {

  private static final long serialVersionUID = 1;

  /** A list that is whole, but of a resource that cannot be watched. */
  public static final class UnversionedList extends MalformedResponseException {
    private static final long serialVersionUID = 1;

    UnversionedList() {
      super("a list with no resourceVersion to watch from");
    }
  }

  public MalformedResponseException(String what) {
    super(what, null, false, false);
  }
}
