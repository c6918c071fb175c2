package io.github.kubeinformer.test.faults;

import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.FaultTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.TestPropertySource;

/** A user's test, which {@link Runs} launches. Maven does not, since many are meant to fail. */
@TestPropertySource(properties = "spring.config.name=faults")
@Import(Cloud.class)
abstract class Scenario {
  /** Switches each operator of the catalogue between its bug and its cure. */
  static volatile boolean mended;

  @Autowired EmbeddedCluster cluster;
  @Autowired Cloud cloud;

  @BeforeEach
  void emptyTheCloud() {
    cloud.databases.clear();
  }

  void play() {
    cluster.apply(Order.named("cart", "1"));
  }

  @Test
  void plainly() {
    play();
    cluster.assertNothingFailing();
  }

  @FaultTest
  void withFaults() {
    play();
  }

  @FaultTest(maxFaults = 8)
  void withEightFaults() {
    play();
  }
}
