package io.github.kubeinformer;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An immutable snapshot of an informer's status. It never holds an object's content. */
public interface InformerStatus {

  /** Returns the informer's name. */
  String name();

  /** Returns whether the cache can be trusted. */
  InformerState state();

  /** Returns when the informer entered this state. */
  Instant since();

  /**
   * Returns the time of the last contact with the server. With several watches, it is that of the
   * watch that has been silent longest.
   */
  Optional<Instant> lastContact();

  /** Returns the oldest of {@link #problems}. */
  default Optional<InformerProblem> problem() {
    return problems().stream().findFirst();
  }

  /** Returns one problem for each watch that is failing. */
  List<InformerProblem> problems();

  /** Returns how many objects are cached. */
  int objectCount();

  /**
   * Returns the cached objects that have so far failed to bind to the Java type, each with the
   * reason.
   */
  Map<ResourceKey, String> misfits();

  /** Returns the cached objects on which an index method or a view's projection threw. */
  Map<ResourceKey, String> projectionFailures();

  /** Returns the status of each handler and reconciler. */
  List<HandlerStatus> handlers();

  /** Returns the cluster that the informer is in. The application's own is {@code local}. */
  String cluster();
}
