package io.github.kubeinformer;

import java.time.Instant;
import java.util.Optional;

/** The reason why an informer cannot keep its cache current. The informer keeps retrying. */
public interface InformerProblem {

  /** The request that failed. */
  enum Stage {
    /** Finding out how the resource is served. */
    DISCOVERY,
    /** Listing the objects. */
    LIST,
    /** Watching for changes. */
    WATCH
  }

  /** Returns the request that failed. */
  Stage stage();

  /** Returns the namespace of the failing watch; empty if the watch covers the whole cluster. */
  Optional<String> namespace();

  /** Returns what is wrong, as a sentence for people to read. */
  String message();

  /** Returns how to fix the problem, as a sentence for people to read. */
  String cure();

  /** Returns when the current series of failures began. */
  Instant since();
}
