package com.acme;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.kubeinformer.controlplane.ControlPlane;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FatJarIT {
  @Test
  void followsTheClusterOfItsKubeconfig(@TempDir Path folder) throws Exception {
    try (ControlPlane plane = new ControlPlane(List.of())) {
      plane.start();
      Consumer<String> create =
          name ->
              await()
                  .ignoreExceptions()
                  .until(
                      () ->
                          plane.admin.resource(GreeterTest.MANIFEST.formatted(name)).create()
                              != null);
      create.accept("before");
      Path output = folder.resolve("output");
      ProcessBuilder command =
          new ProcessBuilder(
              Path.of(System.getProperty("java.home"), "bin", "java").toString(),
              System.getProperty("flag"),
              "-Dkubernetes.auth.tryServiceAccount=false",
              "-Dkubernetes.tryNamespacePath=false",
              "-jar",
              "target/consumer.jar");
      command.environment().clear();
      command
          .environment()
          .put(
              "KUBECONFIG",
              Files.writeString(
                      folder.resolve("kubeconfig"),
                      plane.kubeconfig(plane.port, plane.token("admin")))
                  .toString());
      Process app = command.redirectErrorStream(true).redirectOutput(output.toFile()).start();
      try {
        await()
            .atMost(Duration.ofMinutes(1))
            .untilAsserted(
                () ->
                    assertThat(output)
                        .content()
                        .contains("ADDED before of 1")
                        .contains(System.getProperty("expected").split(",")));
        create.accept("after");
        await()
            .atMost(Duration.ofMinutes(1))
            .untilAsserted(() -> assertThat(output).content().contains("ADDED after of 2"));
        app.destroy();
        assertThat(app.waitFor(1, TimeUnit.MINUTES)).as("ends when asked").isTrue();
        assertThat(output).content().contains("is STOPPED").doesNotContain("ERROR");
      } finally {
        app.destroyForcibly();
      }
    }
  }
}
