package io.github.kubeinformer.test.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.controlplane.ControlPlane;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;

/** A developer runs an operator with no cluster, and changes things with the real kubectl. */
@EnabledOnOs(OS.LINUX)
class LocalRunIT {
  private static final String SHELF =
      "{apiVersion: run.test/v1, kind: Shelf, metadata: {name: second}, spec: {size: %s}}";
  private static final String DEPLOYMENT =
      """
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {a: b}},
        template: {metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: %s}]}}}}
      """;

  @TempDir Path home;

  private String kubectl(String words) throws Exception {
    List<String> command = new ArrayList<>(List.of(words.split(" ")));
    command.add(0, Path.of(ControlPlane.ASSETS, "kubectl").toString());
    command.add("--kubeconfig=" + LocalRunTest.kubeconfig());
    Path output = home.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    builder.environment().clear();
    builder.environment().put("HOME", home.toString());
    Process process = builder.directory(home.toFile()).start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as(words).isTrue();
    } finally {
      process.destroy();
    }
    assertThat(process.exitValue()).as(Files.readString(output)).isZero();
    return Files.readString(output);
  }

  private void apply(String manifest) throws Exception {
    Files.writeString(home.resolve("object.yaml"), "---\n" + manifest);
    assertThat(kubectl("apply -f object.yaml")).hasLineCount(1);
  }

  private void awaitSizes(String sizes) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> assertThat(kubectl("get cm -o jsonpath={..data.size}")).isEqualTo(sizes));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void kubectlChangesTheCluster(boolean real) throws Exception {
    try (ConfigurableApplicationContext app =
        Shelves.start(LocalShelves.class, "--informer-test.real-server=" + real)) {
      assertThat(app.getBean(Shelves.class).atStart).containsExactly("first");
      assertThat(Files.getPosixFilePermissions(LocalRunTest.kubeconfig()))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
      assertThat(listeners(app.getBean(KubernetesClient.class).getMasterUrl().getPort()))
          .isNotEmpty()
          .allMatch(address -> address.matches("(0{16}FFFF0000)?0100007F"), "is 127.0.0.1");

      apply(SHELF.formatted(2));
      awaitSizes("1 2");
      apply(SHELF.formatted(3));
      awaitSizes("1 3");
      kubectl("delete sh first");
      awaitSizes("3");

      apply(DEPLOYMENT.formatted("one"));
      apply(DEPLOYMENT.formatted("two"));
      kubectl("scale deploy web --replicas=4");
      assertThat(kubectl("get deploy web -o jsonpath={.spec..image},{.spec.replicas}"))
          .isEqualTo("two,4");
    }
    assertThat(LocalRunTest.kubeconfig()).doesNotExist();
  }

  /** Returns the addresses on which a port listens, as Linux writes them. */
  private static List<String> listeners(int port) throws Exception {
    List<String> addresses = new ArrayList<>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] fields = line.strip().split("\\s+");
        if (fields[3].equals("0A") && fields[1].endsWith(":%04X".formatted(port))) {
          addresses.add(fields[1].split(":")[0]);
        }
      }
    }
    return addresses;
  }
}
