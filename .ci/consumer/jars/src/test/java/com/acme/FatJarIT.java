package com.acme;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.kubeinformer.controlplane.ControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FatJarIT {
  private static final String MANIFEST =
      "apiVersion: v1\n"
          + "kind: ConfigMap\n"
          + "metadata: {name: %s, namespace: default, labels: {greeting: hello}}";

  @AutoClose private static ControlPlane plane;

  private RunningJar app;

  private final Path kubeconfig;

  FatJarIT(@TempDir Path folder) {
    kubeconfig = folder.resolve("kubeconfig");
  }

  @BeforeAll
  static void startCluster() throws Exception {
    plane = new ControlPlane(List.of());
    plane.start();
  }

  @AfterEach
  void end() {
    if (app != null) {
      app.close();
    }
    plane.admin.configMaps().inNamespace("default").withLabel("greeting").delete();
  }

  private static void create(String name) {
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> plane.admin.resource(MANIFEST.formatted(name)).create() != null);
  }

  private void run(String module, String flag) throws IOException {
    Files.writeString(kubeconfig, plane.kubeconfig(plane.port, plane.token("admin")));
    Path jar = Path.of("../%s/target/%<s-1.jar".formatted(module));
    app = RunningJar.start(jar, List.of(flag), Map.of(), kubeconfig);
  }

  /** Each row says how to run a jar, and what it must then say of itself. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          aot               | -Dspring.aot.enabled=true               | aot=true,clients=[kubernetesClient],backend=Vertx
          jdk-backend       | -Xmx96m                                 | aot=false,clients=[kubernetesClient],backend=Jdk
          spring-cloud      | -Dspring.main.cloud-platform=kubernetes | clients=[kubernetesClient],definedBy=Fabric8AutoConfiguration
          spring-cloud-2025 | -Dspring.main.cloud-platform=kubernetes | boot=4.1.,definedBy=Fabric8AutoConfiguration
          boot-4.0          | -Dspring.aot.enabled=true               | aot=true,boot=4.0.
          """)
  void followsTheClusterOfItsKubeconfig(String module, String flag, String expected)
      throws Exception {
    create("before");
    run(module, flag);
    await()
        .atMost(Duration.ofMinutes(3))
        .untilAsserted(
            () ->
                assertThat(app.output())
                    .content()
                    .contains("ADDED before of 1", "alias=true")
                    .contains(expected.split(",")));
    create("after");
    await()
        .atMost(Duration.ofMinutes(3))
        .untilAsserted(() -> assertThat(app.output()).content().contains("ADDED after of 2"));
    app.process().destroy();
    assertThat(app.process().waitFor(3, TimeUnit.MINUTES)).as("ends when asked").isTrue();
    assertThat(app.output()).content().contains("is STOPPED").doesNotContain("ERROR");
  }

  @Test
  void bomKeepsTheEmbeddedClusterOutOfTheJarAndLeavesBootsVersionAlone() throws IOException {
    try (JarFile jar = new JarFile("../spring-cloud-2025/target/spring-cloud-2025-1.jar")) {
      assertThat(jar.stream().map(JarEntry::getName))
          .anyMatch(name -> name.contains("/kubernetes-client-8."))
          .noneMatch(name -> name.matches(".*/kubernetes-.*-7\\..*"))
          .noneMatch(name -> name.matches(".*(starter-test|control-plane|mock).*"));
    }
    assertThat(Path.of("../../../bom/target/.flattened-pom.xml"))
        .content()
        .doesNotContain("<parent>", "org.springframework");
  }

  @Test
  void kotlinClassesAreReadAndWrittenWithAClientThatKnowsNothingOfKotlin() throws Exception {
    plane
        .admin
        .resource(Files.readString(Path.of("../kotlin/src/main/resources/apps.crd.yaml")))
        .create();
    String manifest =
        """
        apiVersion: acme.test/v1
        kind: App
        metadata: {name: a, namespace: default}
        spec: {image: i, isPublic: false, xRay: true}
        status: {replicas: 1, isPublic: true, xRay: false, theirs: kept}
        """;
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> plane.admin.resource(manifest).create() != null);
    plane.admin.resource(manifest).updateStatus();

    run("kotlin", "-Down-client=true");
    await()
        .atMost(Duration.ofMinutes(3))
        .untilAsserted(
            () ->
                assertThat(plane.admin.resource(manifest).get())
                    .as("%s", Files.readString(app.output()))
                    .extracting("additionalProperties.status")
                    .isEqualTo(
                        Map.of("replicas", 3, "isPublic", false, "xRay", true, "theirs", "kept")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          boot-3.5  | needs Spring Boot 4.0 or later, and found 3.5.16.
          fabric8-7 | Kubernetes client 8.0 or later, and found 7.9.0.
          """)
  void libraryThatIsTooOldIsNamedWithTheVersionNeeded(String module, String analysis)
      throws Exception {
    run(module, "-Xmx96m");
    assertThat(app.process().waitFor(3, TimeUnit.MINUTES)).as("ends by itself").isTrue();
    assertThat(app.output())
        .content()
        .contains("APPLICATION FAILED TO START", analysis)
        .doesNotContain("\tat ");
  }
}
