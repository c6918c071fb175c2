package io.github.kubeinformer.test;

import java.time.Duration;

/** How the methods of an {@link EmbeddedCluster} wait for the application. */
interface Pace {
  /** Waits until the application has nothing left to do. */
  void rest();

  /** Waits between two objects of one manifest. */
  default void restBetweenObjects() {
    rest();
  }

  /** Moves virtual time on, and waits after each timer. */
  void advance(Duration time);
}
