package io.github.kubeinformer.internal.client;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.github.kubeinformer.internal.support.LogBudget;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Timer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The API server, reached over the application's authenticated fabric8 client. Thread-safe. */
public final class ApiServer {
  private static final Logger log = LoggerFactory.getLogger(ApiServer.class);
  private static final int MOST_WARNINGS = 100;

  /** For how long a request waits for a busy server, and is sent again, before it fails. */
  private static final Duration PATIENCE_WHEN_BUSY = Duration.ofSeconds(10);

  /** The text of a header such as {@code 299 - "v1 Endpoints is deprecated"}. */
  private static final Pattern WARNING = Pattern.compile("299 \\S+ \"((?:[^\"\\\\]++|\\\\.)*+)\"");

  private final HttpClient http;
  private final String root;
  private final String place;
  private final Liveness liveness;
  private final Timer timer;
  private final Throttle throttle;
  private final LogBudget pauses;
  private final Set<String> warnings = ConcurrentHashMap.newKeySet();

  /**
   * {@code place} names the cluster in messages, such as " in cluster 'east'". It is empty for the
   * application's own cluster.
   */
  public ApiServer(KubernetesClient client, String place, Timer timer) {
    this.place = place;
    this.timer = timer;
    this.throttle = new Throttle(timer);
    this.pauses = new LogBudget(timer, 1);
    // fabric8's own retries are unseen and ignore Retry-After. The derived client is never closed:
    // that would close its parent.
    RequestConfig once =
        new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
            .withRequestRetryBackoffLimit(0)
            .build();
    this.http = client.getHttpClient().newBuilder().tag(once).build();
    this.root = StringUtils.trimTrailingCharacter(client.getMasterUrl().toString(), '/');
    this.liveness =
        new Liveness(
            timer,
            timeout ->
                http.sendAsync(
                    builder(Request.get(List.of("livez"), Map.of()), timeout).build(),
                    byte[].class));
  }

  public String place() {
    return place;
  }

  static Stream<String> headers(HttpResponse<?> response, String name) {
    return response.headers().entrySet().stream()
        .filter(header -> header.getKey().equalsIgnoreCase(name))
        .flatMap(header -> header.getValue().stream());
  }

  static @Nullable String header(HttpResponse<?> response, String name) {
    return headers(response, name).findFirst().orElse(null);
  }

  /**
   * Sends a request and waits for all of its answer. A write is broken off when the wait ends, so
   * that the server does not carry it out later. A busy server is waited for, for a while.
   *
   * @throws KubernetesClientException if no answer comes, or the thread is interrupted
   */
  public Reply call(Request request, Duration timeout) {
    return call(() -> request, timeout, true);
  }

  /**
   * Like {@link #call(Request, Duration)}, but builds the request anew for each try. The supplier
   * may throw to prevent a try.
   *
   * @param patient whether to wait for a busy server. If not, the answer is a 429 at once.
   */
  public Reply call(Supplier<Request> request, Duration timeout, boolean patient) {
    return call(request, timeout, patient ? PATIENCE_WHEN_BUSY : Duration.ZERO, true);
  }

  /**
   * Sends a request that other work must not wait for. It waits for a pause that the server has
   * asked for, but its own refusal starts none, and it is not sent again.
   */
  public Reply callInBackground(Request request, Duration timeout) {
    return call(() -> request, timeout, PATIENCE_WHEN_BUSY, false);
  }

  private Reply call(
      Supplier<Request> request, Duration timeout, Duration patience, boolean mayPause) {
    long deadline = timer.nanos() + patience.toNanos();
    try {
      while (throttle.await(deadline)) {
        Request sent = request.get();
        HttpResponse<byte[]> response = sendAndWait(sent, timeout);
        byte[] body = Objects.requireNonNullElse(response.body(), new byte[0]);
        boolean paused =
            mayPause
                && !response.isSuccessful()
                && throttle.note(response.code(), header(response, "Retry-After"), body);
        if (paused) {
          pauses.spend(
              more ->
                  log.warn(
                      "The API server{} has asked for a pause of {}, so no run sends it a request"
                          + " meanwhile.{}",
                      place,
                      throttle.left().truncatedTo(ChronoUnit.MILLIS),
                      more));
        }
        // After any other answer, the request may have been carried out.
        if (!paused || response.code() != 429) {
          return new Reply(
              response.code(), JsonReply.parse(body), sent.body() == null ? null : sent);
        }
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new KubernetesClientException("Interrupted while waiting for the API server.");
    }
    ObjectNode busy =
        JsonMapper.shared()
            .createObjectNode()
            .put("reason", "TooManyRequests")
            .put("message", "Too many requests, please try again later");
    busy.putObject("details").put("retryAfterSeconds", throttle.left().toSeconds() + 1);
    return new Reply(429, busy);
  }

  /**
   * Returns for how much longer calls fail at once, because the server has asked for a longer pause
   * than they wait.
   */
  public Duration busyFor() {
    return throttle.left().minus(PATIENCE_WHEN_BUSY);
  }

  private HttpResponse<byte[]> sendAndWait(Request request, Duration timeout)
      throws InterruptedException {
    CompletableFuture<Void> abandoned = new CompletableFuture<>();

    CompletableFuture<HttpResponse<byte[]>> answer =
        Stages.of(
            () ->
                request.body() == null
                    ? http.sendAsync(builder(request, timeout).build(), byte[].class)
                    : AbortableClient.call(http, builder(request, timeout), timeout, abandoned));
    try {
      HttpResponse<byte[]> response = answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
      noteWarnings(response, text -> shownOf(request, text));
      return response;
    } catch (InterruptedException interrupted) {
      abandoned.complete(null);
      throw interrupted;
    } catch (ExecutionException | TimeoutException unanswered) {
      abandoned.complete(null);
      if (unanswered.getCause() instanceof Error ofThisProcess) {
        throw ofThisProcess;
      }
      Failure failure = Failure.thrown(unanswered);
      throw new KubernetesClientException(
          "The API server"
              + place
              + " has not answered"
              + (failure.detail().isEmpty() ? " in time." : " (" + failure.detail() + ")."));
    }
  }

  CompletableFuture<HttpResponse<AsyncBody>> send(
      Request request, Duration timeout, AsyncBody.Consumer<List<ByteBuffer>> body) {
    return http.consumeBytes(builder(request, timeout).build(), body);
  }

  CompletableFuture<WebSocket> upgrade(
      Request request, Duration timeout, WebSocket.Listener listener) {
    WebSocket.Builder builder = http.newWebSocketBuilder().uri(request.uri(root));
    request.headers().forEach(builder::header);
    return builder
        .header("Origin", root)
        .connectTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
        .buildAsync(listener);
  }

  Liveness liveness() {
    return liveness;
  }

  /** Logs each of the server's warnings, such as of a deprecated version, once. */
  void noteWarnings(HttpResponse<?> response) {
    noteWarnings(response, UnaryOperator.identity());
  }

  /** A policy's warning about a write can quote the object, and also its stored state. */
  private static String shownOf(Request request, String warning) {
    return request.body() != null && request.isAboutSecrets()
        ? "A write of a Secret has met a warning, which may quote its content. Try it with kubectl."
        : new Redaction(false, List.of(request.content())).apply(warning);
  }

  private void noteWarnings(HttpResponse<?> response, UnaryOperator<String> shown) {
    headers(response, "Warning")
        .flatMap(header -> WARNING.matcher(header).results())
        .map(warning -> printable(shown.apply(warning.group(1).replaceAll("\\\\(.)", "$1"))))
        .filter(text -> warnings.size() < MOST_WARNINGS && warnings.add(text))
        .forEach(text -> log.warn("The API server{} warns: {}", place, text));
  }

  private HttpRequest.Builder builder(Request request, Duration timeout) {
    HttpRequest.Builder builder =
        http.newHttpRequestBuilder()
            .uri(request.uri(root))
            .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
    request.headers().forEach(builder::header);
    Request.Body body = request.body();
    return body == null ? builder : builder.method(body.method(), body.type(), body.text());
  }
}
