package io.github.kubeinformer.internal.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.concurrent.Turns;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The API server, reached over the application's authenticated fabric8 client. Thread-safe. */
public final class ApiServer {

  private static final int SWEEP_REQUESTS = 8;
  private static final Duration SWEEP_TIMEOUT = Duration.ofSeconds(4);

  private final HttpClient http;
  private final String root;
  private final Timer timer;

  /** Only a few lists run at a time, so that many informers do not storm a server. */
  private final Turns listTurns = new Turns(4);

  private final AtomicBoolean sweeping = new AtomicBoolean();

  public ApiServer(KubernetesClient client, Timer timer) {
    // fabric8's own retries are unseen and ignore Retry-After. The derived client is never closed:
    // that would close its parent.
    RequestConfig once =
        new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
            .withRequestRetryBackoffLimit(0)
            .build();
    this.http = client.getHttpClient().newBuilder().tag(once).build();
    this.root = StringUtils.trimTrailingCharacter(client.getMasterUrl().toString(), '/');
    this.timer = timer;
  }

  static List<String> groupPath(String group, String version) {
    return group.isEmpty() ? List.of("api", version) : List.of("apis", group, version);
  }

  static @Nullable String header(HttpResponse<?> response, String name) {
    return response.headers().entrySet().stream()
        .filter(header -> header.getKey().equalsIgnoreCase(name))
        .flatMap(header -> header.getValue().stream())
        .findFirst()
        .orElse(null);
  }

  /** Parameters with an empty value are left out. */
  URI uri(List<String> path, Map<String, String> query) {
    StringJoiner parameters = new StringJoiner("&", "?", "").setEmptyValue("");
    query.forEach(
        (name, value) -> {
          if (!value.isEmpty()) {
            parameters.add(name + "=" + encode(value));
          }
        });
    return URI.create(
        root
            + path.stream().map(segment -> "/" + encode(segment)).collect(Collectors.joining())
            + parameters);
  }

  CompletableFuture<HttpResponse<AsyncBody>> get(
      URI uri,
      String accept,
      boolean gzip,
      Duration timeout,
      AsyncBody.Consumer<List<ByteBuffer>> body) {
    HttpRequest.Builder request = request(uri, accept, timeout);
    return http.consumeBytes(
        (gzip ? request.header("Accept-Encoding", "gzip") : request).build(), body);
  }

  CompletableFuture<WebSocket> upgrade(
      URI uri, String accept, Duration timeout, WebSocket.Listener listener) {
    return http.newWebSocketBuilder()
        .uri(uri)
        .header("Accept", accept)
        .header("Origin", root)
        .connectTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
        .buildAsync(listener);
  }

  Turns listTurns() {
    return listTurns;
  }

  /**
   * When one connection has gone silent, the idle ones in the client's pool probably have too, and
   * each would cost a real request its whole timeout. Throwaway requests use them up side by side.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The answers do not matter.
  void sweepIdleConnections() {
    if (sweeping.compareAndSet(false, true)) {
      timer.after(SWEEP_TIMEOUT, () -> sweeping.set(false));
      for (int i = 0; i < SWEEP_REQUESTS; i++) {
        http.sendAsync(
            request(uri(List.of("version"), Map.of()), "application/json", SWEEP_TIMEOUT).build(),
            byte[].class);
      }
    }
  }

  private HttpRequest.Builder request(URI uri, String accept, Duration timeout) {
    return http.newHttpRequestBuilder()
        .uri(uri)
        .header("Accept", accept)
        .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
