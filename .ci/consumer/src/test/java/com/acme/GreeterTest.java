package com.acme;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@InformerTest
@ExtendWith(OutputCaptureExtension.class)
class GreeterTest {
  private static final String MANIFEST =
      "apiVersion: v1\n"
          + "kind: ConfigMap\n"
          + "metadata: {name: %s, namespace: default, labels: {greeting: hello}}";

  @Test
  void greets(@Autowired EmbeddedCluster cluster, CapturedOutput output) {
    cluster.applyManifest(MANIFEST.formatted("a"));
    assertThat(output).contains("ADDED a of 1");
  }
}
