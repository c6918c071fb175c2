package io.github.kubeinformer.internal.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.internal.embedded.EmbeddedServer;
import io.github.kubeinformer.internal.manifest.Manifest;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.node.ObjectNode;

class TestClusterTest {
  @AutoClose
  private final TestCluster cluster =
      new TestCluster(new EmbeddedServer("default", InstantSource.system()), "default");

  @Test
  void laterOfTwoCrdsOfOneNameIsTheOneThatEachTestGets() {
    ObjectNode earlier = Manifest.read(new ClassPathResource("racks.crd.yaml")).get(0).json();
    ObjectNode later = earlier.deepCopy();
    later.withArray("/spec/versions").remove(1);
    cluster.install(earlier);
    cluster.install(later);

    cluster.clear(List.of());

    assertThat(cluster.server().catalog().find("acme.test/v1", "racks")).isPresent();
    assertThat(cluster.server().catalog().find("acme.test/v2", "racks")).isEmpty();
  }
}
