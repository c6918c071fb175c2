package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** Counts a client's requests, and its successful writes of a status. Thread-safe. */
final class RequestCount implements Interceptor {
  private final AtomicLong sent = new AtomicLong();
  private final Set<String> statuses = ConcurrentHashMap.newKeySet();
  private final Semaphore firstStatuses = new Semaphore(0);
  private final String path;

  /** Only requests whose path has this in it count. */
  RequestCount(String path) {
    this.path = path;
  }

  KubernetesClient addTo(KubernetesClientBuilder builder) {
    return builder
        .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("count", this))
        .build();
  }

  long sent() {
    return sent.get();
  }

  /** Waits until so many objects have been given a status. */
  void awaitStatuses(int count) throws InterruptedException {
    firstStatuses.acquire(count);
    statuses.clear();
  }

  @Override
  public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
    if (request.uri().getPath().contains(path)) {
      sent.incrementAndGet();
    }
  }

  @Override
  public void after(
      HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> body) {
    String written = request.uri().getPath();
    if (response.isSuccessful() && written.endsWith("/status") && statuses.add(written)) {
      firstStatuses.release();
    }
  }
}
