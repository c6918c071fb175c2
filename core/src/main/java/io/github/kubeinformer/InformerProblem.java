package io.github.kubeinformer;

import java.time.Instant;
import java.util.Optional;

/** Why an informer does not follow the server. The informer keeps trying. */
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

  /** Returns the namespace of the troubled watch, unless that covers the whole cluster. */
  Optional<String> namespace();

  /** Returns what is wrong, as a sentence for an operator. */
  String message();

  /** Returns what to do about it, as a sentence for an operator. */
  String cure();

  /** Returns when the unbroken run of failures began. */
  Instant since();
}
