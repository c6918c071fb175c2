package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.springframework.util.Assert;

/** The least that a sync could take: the same client reads all pods, and drops the bytes. */
final class FloorTrial implements Trial {
  private final long beganCpu = Gauges.cpuNanos();
  private final long began = System.nanoTime();
  private final KubernetesClient client;

  /** Takes a kubeconfig. */
  FloorTrial(List<String> arguments) {
    client = Starter.ownClient(Path.of(arguments.get(0))).build();
  }

  /** Returns the time and CPU since before the client was made. */
  @Override
  public LongStream obey(String command, int count) {
    HttpClient http = client.getHttpClient();
    HttpRequest all =
        http.newHttpRequestBuilder()
            .uri(client.getMasterUrl() + "api/v1/pods")
            .header("Accept-Encoding", "gzip")
            .build();
    send(http, all);
    return LongStream.of(System.nanoTime() - began, Gauges.cpuNanos() - beganCpu);
  }

  /** Waits for the whole reply, and drops it. */
  static void send(HttpClient http, HttpRequest request) {
    HttpResponse<AsyncBody> response =
        http.consumeBytes(request, (dropped, body) -> body.consume()).join();
    Assert.state(
        response.isSuccessful(),
        () -> request.uri() + " was refused with " + response.code() + ".");
    response.body().consume();
    response.body().done().join();
  }

  @Override
  public void close() {
    client.close();
  }
}
