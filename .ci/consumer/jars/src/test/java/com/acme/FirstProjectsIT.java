package com.acme;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.apps.DeploymentSpec;
import io.github.kubeinformer.controlplane.ControlPlane;
import io.github.kubeinformer.controlplane.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows the manual's first projects on a real API server, with the commands that the pages show.
 * No kubelet runs, so the test starts each jar itself, with the rights of the page's service
 * account.
 */
class FirstProjectsIT {
  private static final String NAMESPACE = "default";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

  @AutoClose private static ControlPlane plane;

  @TempDir Path folder;

  private final List<Replica> replicas = new ArrayList<>();

  @BeforeAll
  static void startCluster() throws Exception {
    plane = new ControlPlane(List.of());
    plane.start();
    eventually(() -> plane.admin.namespaces().withName(NAMESPACE).require());
  }

  @AfterEach
  void end() throws IOException {
    for (Replica replica : replicas) {
      replica.jar().close();
      System.out.println(Files.readString(replica.jar().output()));
    }
  }

  @Test
  void informerIsReadyOnceItHasItsRoleAndThenAnswersFromItsCache() throws Exception {
    Page page = new Page("first-informer");
    String readiness = page.curlPath("/actuator/health/readiness");
    plane
        .admin
        .resource(new ServiceAccountBuilder().withNewMetadata().withName("pods").and().build())
        .inNamespace(NAMESPACE)
        .create();
    Replica app = start(page.jar("target/pods-1.jar"), "pods", Map.of());
    eventually(() -> assertThat(app.jar().output()).content().contains("May not list pods"));
    eventually(() -> assertThat(app.get(readiness).statusCode()).isEqualTo(503));

    page.run("kubectl apply -f rbac.yaml");
    eventually(() -> assertThat(app.get(readiness).statusCode()).isEqualTo(200));
    String cart = page.curlPath("/pods/default/cart");
    assertThat(app.get(cart).statusCode()).isEqualTo(404);

    page.run("kubectl run cart --image=nginx");
    eventually(
        () -> assertThat(app.jar().output()).content().contains("ADDED: default/cart is pending"));
    assertThat(app.get(cart).body()).isEqualTo("Pending");
  }

  @Test
  void operatorPassesItsProbesAndMakesAGreetingReady() throws Exception {
    Page page = new Page("first-operator");
    page.run("kubectl apply -f target/classes/META-INF/fabric8/greetings.acme.com-v1.yml");
    page.run("kubectl wait --for=condition=Established crd/greetings.acme.com");
    page.run("kubectl apply -f deploy.yaml");
    DeploymentSpec deployment =
        plane
            .admin
            .apps()
            .deployments()
            .inNamespace(NAMESPACE)
            .withName("greetings")
            .require()
            .getSpec();
    PodSpec pod = deployment.getTemplate().getSpec();
    Container container = pod.getContainers().get(0);
    Map<String, String> environment = new HashMap<>();
    container.getEnv().forEach(entry -> environment.put(entry.getName(), entry.getValue()));
    for (int i = 0; i < deployment.getReplicas(); i++) {
      start(page.jar("target/greetings-1.jar"), pod.getServiceAccountName(), environment);
    }

    List<Probe> probes =
        List.of(
            container.getStartupProbe(),
            container.getLivenessProbe(),
            container.getReadinessProbe());
    assertThat(replicas).hasSize(2);
    for (Replica replica : replicas) {
      for (Probe probe : probes) {
        String path = probe.getHttpGet().getPath();
        eventually(() -> assertThat(replica.get(path).statusCode()).as(path).isEqualTo(200));
      }
    }

    page.run("kubectl apply -f greeting.yaml");
    page.run("kubectl wait --for=condition=Ready greeting/ada --timeout=2m");
    assertThat(page.run("kubectl get configmap ada -o jsonpath='{.data.text}'"))
        .isEqualTo("Bonjour, Ada");
    for (Replica replica : replicas) {
      assertThat(replica.jar().output()).content().doesNotContain("(403)", "ERROR");
    }
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Duration.ofMinutes(2)).ignoreExceptions().untilAsserted(assertion);
  }

  private Path kubeconfig(String token) throws IOException {
    return Files.writeString(
        Files.createTempFile(folder, "kubeconfig", ""), plane.kubeconfig(plane.port, token));
  }

  private Replica start(Path jar, String serviceAccount, Map<String, String> environment)
      throws IOException {
    String token =
        plane
            .admin
            .serviceAccounts()
            .inNamespace(NAMESPACE)
            .withName(serviceAccount)
            .tokenRequest()
            .getStatus()
            .getToken();
    int port = Ports.free();
    List<String> flags = List.of("-Dserver.address=127.0.0.1", "-Dserver.port=" + port);
    Replica replica =
        new Replica(RunningJar.start(jar, flags, environment, kubeconfig(token)), port);
    replicas.add(replica);
    return replica;
  }

  private record Replica(RunningJar jar, int port) {
    HttpResponse<String> get(String path) throws IOException, InterruptedException {
      return HTTP.send(
          HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
              .timeout(Duration.ofMinutes(1))
              .build(),
          HttpResponse.BodyHandlers.ofString());
    }
  }

  /** A page and the project that was built from it. Each method fails for what it does not show. */
  private final class Page {
    private final Path text;
    private final Path project;

    Page(String name) {
      text = Path.of("../../../docs", name + ".md");
      project = Path.of("..", name);
    }

    Path jar(String path) {
      assertThat(text).content().contains("java -jar " + path);
      return project.resolve(path);
    }

    String curlPath(String path) throws IOException {
      assertThat(Files.readAllLines(text)).contains("curl localhost:8080" + path);
      return path;
    }

    /** Runs a command as the cluster's administrator, and returns what it printed. */
    String run(String line) throws IOException, InterruptedException {
      assertThat(Files.readAllLines(text)).contains(line);
      ProcessBuilder command = new ProcessBuilder("/bin/sh", "-c", "exec " + line);
      command.environment().clear();
      command.environment().put("PATH", ControlPlane.ASSETS);
      command.environment().put("HOME", folder.toString());
      command.environment().put("KUBECONFIG", kubeconfig(plane.token("admin")).toString());
      Path output = folder.resolve("kubectl.log");
      command.directory(project.toFile()).redirectErrorStream(true).redirectOutput(output.toFile());
      Process process = command.start();
      try {
        assertThat(process.waitFor(3, TimeUnit.MINUTES)).as("%s ends", line).isTrue();
      } finally {
        process.destroyForcibly();
      }
      String printed = Files.readString(output);
      assertThat(process.exitValue()).as("%s%n%s", line, printed).isZero();
      return printed;
    }
  }
}
