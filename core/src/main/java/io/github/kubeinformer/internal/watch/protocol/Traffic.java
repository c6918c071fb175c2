package io.github.kubeinformer.internal.watch.protocol;

/**
 * Counts what one or more watches have done so far, for the meters.
 *
 * @param events additions, changes and deletions from watches
 * @param lists whole lists that were applied
 * @param reconnects watches that followed a broken one or a failure
 * @param errors requests that failed
 */
public record Traffic(long events, long lists, long reconnects, long errors) {

  public static final Traffic NONE = new Traffic(0, 0, 0, 0);

  static final Traffic EVENT = new Traffic(1, 0, 0, 0);
  static final Traffic LIST = new Traffic(0, 1, 0, 0);
  static final Traffic RECONNECT = new Traffic(0, 0, 1, 0);
  static final Traffic ERROR = new Traffic(0, 0, 0, 1);

  public Traffic plus(Traffic more) {
    return new Traffic(
        events + more.events,
        lists + more.lists,
        reconnects + more.reconnects,
        errors + more.errors);
  }
}
