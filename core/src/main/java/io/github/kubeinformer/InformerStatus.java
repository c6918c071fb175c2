package io.github.kubeinformer;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An immutable snapshot of an informer's condition. It never holds an object's content. */
public interface InformerStatus {

  /** Returns the informer's name. */
  String name();

  /** Returns whether the cache can be trusted. */
  InformerState state();

  /** Returns when the informer entered this state. */
  Instant since();

  /**
   * Returns when the server was last heard; with several watches, by the one longest in silence.
   */
  Optional<Instant> lastContact();

  /** Returns the oldest of {@link #problems}. */
  default Optional<InformerProblem> problem() {
    return problems().stream().findFirst();
  }

  /** Returns what keeps the informer from following the server, one for each troubled watch. */
  List<InformerProblem> problems();

  /** Returns how many objects are cached. */
  int objectCount();

  /** Returns the cached objects found so far not to fit the Java type, each with the reason. */
  Map<ResourceKey, String> misfits();

  /** Returns the cached objects on which an index method or a view's projection threw. */
  Map<ResourceKey, String> projectionFailures();

  /** Returns the condition of each open subscription. */
  List<HandlerStatus> handlers();

  /** Returns the cluster that the informer is in. The application's own is {@code local}. */
  String cluster();
}
