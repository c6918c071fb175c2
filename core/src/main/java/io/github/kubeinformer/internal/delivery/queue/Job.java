package io.github.kubeinformer.internal.delivery.queue;

import java.util.Optional;

/** What is to be done in one turn of a key. */
public interface Job {
  /** The user's code. */
  interface Invocation {
    void run() throws Exception;
  }

  /** Does the slow preparation, with no lock held. Gives nothing if there is nothing to call. */
  Optional<Invocation> bind();

  /** Returns words for the log, such as "ADDED of 'shop/cart'". */
  String describe();

  /** Says how to go on after the invocation has thrown. */
  default Outcome judge(Throwable thrown) {
    return Outcome.FAILED;
  }

  /** Tells whether the invocation threw for lack of something that will come, and so is kept. */
  default boolean wasTooEarly(Throwable thrown) {
    return false;
  }

  /** Hears how it went, once the queue has taken note of that. */
  default void finish(Outcome outcome, boolean givenUp) {}
}
