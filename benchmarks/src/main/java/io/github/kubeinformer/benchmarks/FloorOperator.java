package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * The least that converging could take: the same client sends each site's three writes, as many
 * sites at a time as the operators do. It has no informer, and it drops the replies.
 */
final class FloorOperator extends OperatorTrial {
  private static final Applier APPLIER = Applier.of("", "floor");
  private static final String APPLY = "application/apply-patch+yaml";

  /** Each has a site's name, and then the path, content type and body of each write. */
  private final Queue<String[]> sites = new ConcurrentLinkedQueue<>();

  private final ExecutorService threads = Executors.newFixedThreadPool(CONCURRENCY);
  private @Nullable KubernetesClient client;

  /** Takes a kubeconfig, a namespace and the file of the writes. */
  FloorOperator(List<String> arguments) throws IOException {
    super(arguments, Starter::ownClient);
    Files.readAllLines(Path.of(arguments.get(2))).forEach(line -> sites.add(line.split("\t", -1)));
  }

  /** Another JVM prepares the writes, so that the measured one starts as cold as the operators. */
  static Path prepare(KubernetesClient admin, String namespace, Path file) throws IOException {
    return Files.write(
        file,
        admin.resources(Site.class).inNamespace(namespace).list().getItems().stream()
            .map(site -> writes(site, admin.getKubernetesSerialization()))
            .toList());
  }

  private static String writes(Site site, KubernetesSerialization json) {
    ObjectMeta owner = site.getMetadata();
    StringJoiner line = new StringJoiner("\t").add(owner.getName());
    for (HasMetadata child : List.<HasMetadata>of(site.page(), site.server())) {
      OwnerReference reference = child.addOwnerReference(site);
      reference.setController(true);
      reference.setBlockOwnerDeletion(true);
      // The starter also sends a mark, and a version that lets the apply only create.
      String key = owner.getNamespace() + "/" + owner.getName();
      child.getMetadata().setResourceVersion("1");
      child
          .getMetadata()
          .setAnnotations(
              Map.of(
                  APPLIER.annotation(),
                  json.asJson(
                      Map.of(
                          "child",
                          child.getKind() + " " + key,
                          "owner",
                          "Site.acme.test " + key,
                          "reconciler",
                          APPLIER.name()))));
      line.add(
              "/%s/%s/namespaces/%s/%s/%s?fieldManager=floor&force=true"
                  .formatted(
                      child instanceof ConfigMap ? "api" : "apis",
                      child.getApiVersion(),
                      owner.getNamespace(),
                      child.getPlural(),
                      owner.getName()))
          .add(APPLY)
          .add(json.asJson(child));
    }
    // The Deployment has no UID yet, so the status has another of the same length.
    return line.add(
            Kind.SITES.path(owner.getNamespace())
                + "/"
                + owner.getName()
                + "/status?fieldManager=floor")
        .add("application/merge-patch+json")
        .add(
            json.asJson(
                Map.of(
                    "metadata",
                    Map.of("resourceVersion", owner.getResourceVersion()),
                    "status",
                    new Site.Status(owner.getGeneration(), owner.getUid()))))
        .toString();
  }

  @Override
  void start(KubernetesClient client, String namespace) {
    this.client = client;
    CompletableFuture.allOf(
            Stream.generate(() -> CompletableFuture.runAsync(() -> work(client), threads))
                .limit(CONCURRENCY)
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }

  private void work(KubernetesClient client) {
    HttpClient http = client.getHttpClient();
    String server = StringUtils.trimTrailingCharacter(client.getMasterUrl().toString(), '/');
    for (String[] site = sites.poll(); site != null; site = sites.poll()) {
      for (int i = 1; i < site.length; i += 3) {
        FloorTrial.send(
            http,
            http.newHttpRequestBuilder()
                .uri(server + site[i])
                .header("Accept", "application/json")
                .patch(site[i + 1], site[i + 2])
                .build());
      }
      noteRun(site[0]);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    if (client != null) {
      client.close();
    }
  }
}
