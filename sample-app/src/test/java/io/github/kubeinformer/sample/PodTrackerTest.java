package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

@InformerTest(PodTracker.class)
class PodTrackerTest {
  @Autowired EmbeddedCluster cluster;
  @Autowired PodTracker tracker;

  private Pod apply(String name, String phase) {
    return cluster.apply(
        new PodBuilder()
            .withNewMetadata()
            .withName(name)
            .endMetadata()
            .withNewSpec()
            .withNodeName("n")
            .addNewContainer()
            .withName("app")
            .withImage("app")
            .endContainer()
            .endSpec()
            .withNewStatus()
            .withPhase(phase)
            .endStatus()
            .build());
  }

  @Test
  void countsPodsByPhaseAndFindsThemByNode() {
    apply("a", "Pending");
    Pod other = apply("b", "Pending");
    apply("a", "Running");
    assertThat(tracker.summary().phases()).isEqualTo(Map.of("Pending", 1, "Running", 1));
    cluster.delete(other);
    assertThat(tracker.summary().phases()).isEqualTo(Map.of("Running", 1));
    assertThat(tracker.podsOn("n"))
        .containsExactly(new PodTracker.PodLine("default/a", "Running", "n"));
  }
}
