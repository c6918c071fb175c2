package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.controlplane.Ports;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.springframework.util.Assert;

/**
 * The sample's packaged application converges new sites, in the environment that its Deployment
 * sets.
 */
record SmallPod(RealServer server, int sites, Results results) {
  private static final String GROUP = "sample.kubeinformer.github.io";
  private static final String NAMESPACE = "small-pod";
  private static final Path LOG = Path.of("benchmarks/target/small-pod.log");
  private static final Duration STEP = Duration.ofMillis(50);
  private static final String SITE =
      """
      {"apiVersion":"%1$s/v1","kind":"Site","metadata":{"name":"site-%2$d"},
       "spec":{"host":"site-%2$d.example","page":"<h1>Site %2$d</h1>","tlsSecret":"tls"}}
      """;

  static void measure(RealCases real, Size size, Results results)
      throws IOException,
          GeneralSecurityException,
          InterruptedException,
          ExecutionException,
          TimeoutException {
    List<String> archived = ClassArchive.ofSample();
    for (int round = 0; round < size.rounds(); round++) {
      // The sample watches all namespaces, so it would find the sites of an earlier turn.
      if (round > 0) {
        real.close();
      }
      SmallPod pod = new SmallPod(real.server(), size.orFew(2_000), results);
      pod.prepare();
      pod.converge("The sample with %,d sites: ".formatted(pod.sites), archived);
    }
  }

  /** Measures a first start with one site, as a plain jar and with the image's class archive. */
  static void measureFirstStart(RealServer server, Size size, Results results)
      throws IOException, InterruptedException, ExecutionException, TimeoutException {
    List<String> archived = ClassArchive.ofSample();
    SmallPod pod = new SmallPod(server, 1, results);
    pod.prepare();
    for (int round = 0; round < size.rounds(); round++) {
      pod.converge("The sample's first start as a jar: ", List.of("-jar", ClassArchive.JAR));
      pod.removeWhatItMade();
      pod.converge("The sample's first start with a class archive: ", archived);
      pod.removeWhatItMade();
    }
  }

  private void removeWhatItMade() {
    KubernetesClient admin = server.admin();
    var all = admin.genericKubernetesResources(GROUP + "/v1", "Site").inNamespace(NAMESPACE);
    all.resources()
        .forEach(
            site ->
                site.patch(
                    PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\":{\"finalizers\":null}}"));
    all.delete();
    admin.leases().inNamespace(NAMESPACE).delete();
    admin.configMaps().inNamespace(NAMESPACE).delete();
    admin.apps().deployments().inNamespace(NAMESPACE).delete();
  }

  private void prepare() throws IOException {
    server.define(
        Files.readString(
            Path.of("sample-app/target/classes/META-INF/fabric8/sites." + GROUP + "-v1.yml")));
    server.addNamespace(NAMESPACE);
    server
        .admin()
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace(NAMESPACE)
                .withName("tls")
                .endMetadata()
                .withType("kubernetes.io/tls")
                .withStringData(Map.of("tls.crt", "certificate", "tls.key", "none"))
                .build())
        .create();
  }

  private void addSites() {
    String path = "/apis/" + GROUP + "/v1/namespaces/" + NAMESPACE + "/sites";
    IntStream.range(0, sites)
        .parallel()
        .forEach(i -> server.admin().raw(path, "POST", SITE.formatted(GROUP, i)));
  }

  /**
   * A site's first run begins by adding its finalizer, and ends by saying that its Deployment is
   * not ready. It stays so, since no controller runs here.
   */
  private void converge(String measure, List<String> program)
      throws IOException, InterruptedException, ExecutionException, TimeoutException {
    addSites();
    CompletableFuture<Long> firstRun = new CompletableFuture<>();
    CompletableFuture<Long> converged = new CompletableFuture<>();
    Set<ResourceKey> done = ConcurrentHashMap.newKeySet();
    try (Starter observer = new Starter(server.kubeconfig())) {
      observer
          .synced(InformerSpec.of("sites.v1." + GROUP).inNamespaces(NAMESPACE))
          .subscribe(
              event -> {
                GenericKubernetesResource site = event.resource();
                if (!site.getFinalizers().isEmpty()) {
                  firstRun.complete(System.nanoTime());
                }
                if ("ChildNotReady".equals(site.get("status", "conditions", 0, "reason"))
                    && done.add(event.key())
                    && done.size() == sites) {
                  converged.complete(System.nanoTime());
                }
              });
      int port = Ports.free();
      ProcessBuilder command = sample(port, program);
      long began = System.nanoTime();
      Process sample = command.start();
      try {
        Duration idle = idleUntil(firstRun, sample);
        Duration cpuToFirstRun = cpuOf(sample);
        CompletableFuture.anyOf(converged, sample.onExit())
            .get(Fork.LONGEST.toSeconds(), TimeUnit.SECONDS);
        Assert.state(sample.isAlive(), "The sample has ended. See " + LOG + ".");
        Duration cpu = cpuOf(sample);
        // A pod is probed, and the first request loads much of the web stack.
        URI.create("http://127.0.0.1:" + port + "/actuator/health/liveness")
            .toURL()
            .openStream()
            .close();

        results.add(measure + "peak resident, MiB", peakKibibytes(sample) / 1024.0);
        results.add(
            measure + "time from launch to the first run, s", (firstRun.join() - began) / 1e9);
        results.add(
            measure + "CPU from launch to the first run, s", cpuToFirstRun.toMillis() / 1e3);
        results.add(measure + "idle before the first run, s", idle.toMillis() / 1e3);
        results.add(measure + "time from launch to converged, s", (converged.join() - began) / 1e9);
        results.add(measure + "CPU from launch to converged, s", cpu.toMillis() / 1e3);
      } finally {
        // An orderly end lets the JVM print what a flag has asked for, such as its native memory.
        sample.destroy();
        sample.waitFor(30, TimeUnit.SECONDS);
        sample.destroyForcibly().waitFor();
      }
    }
  }

  /** Returns the sum of the steps of time in which the process used under a quarter of a core. */
  private static Duration idleUntil(CompletableFuture<?> end, Process process)
      throws InterruptedException {
    Duration idle = Duration.ZERO;
    for (Duration waited = Duration.ZERO;
        !end.isDone() && process.isAlive() && waited.compareTo(Fork.LONGEST) < 0;
        waited = waited.plus(STEP)) {
      Duration before = cpuOf(process);
      TimeUnit.MILLISECONDS.sleep(STEP.toMillis());
      if (cpuOf(process).minus(before).compareTo(STEP.dividedBy(4)) < 0) {
        idle = idle.plus(STEP);
      }
    }
    return idle;
  }

  private static Duration cpuOf(Process process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO);
  }

  private ProcessBuilder sample(int port, List<String> program) throws IOException {
    List<String> command = Fork.java(List.of());
    command.addAll(program);
    command.addAll(
        List.of(
            "--server.address=127.0.0.1",
            "--server.port=" + port,
            "--informers.client.kubeconfig=" + server.kubeconfig(),
            "--informers.client.namespace=" + NAMESPACE));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(LOG.toFile());
    builder.environment().clear();
    server
        .admin()
        .resourceList(Files.readString(Path.of("sample-app/deploy.yaml")))
        .items()
        .stream()
        .filter(Deployment.class::isInstance)
        .flatMap(
            item ->
                ((Deployment) item)
                    .getSpec().getTemplate().getSpec().getContainers().get(0).getEnv().stream())
        .forEach(variable -> builder.environment().put(variable.getName(), variable.getValue()));
    return builder;
  }

  private static long peakKibibytes(Process process) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }
}
