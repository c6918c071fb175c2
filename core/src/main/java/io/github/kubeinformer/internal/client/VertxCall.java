package io.github.kubeinformer.internal.client;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClient;
import io.github.kubeinformer.internal.support.Stages;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One write over the connections of fabric8's Vert.x backend, whose own API cannot abort a request.
 * The answer is read whole. Loaded only if that backend is in use.
 */
final class VertxCall implements HttpResponse<AsyncBody>, AsyncBody {

  private final HttpRequest request;
  private final HttpClientResponse response;
  private final AsyncBody.Consumer<List<ByteBuffer>> consumer;
  private final AtomicReference<@Nullable Buffer> unread;
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  private VertxCall(
      HttpRequest request,
      HttpClientResponse response,
      Buffer body,
      AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    this.request = request;
    this.response = response;
    this.unread = new AtomicReference<>(body);
    this.consumer = consumer;
  }

  static CompletableFuture<HttpResponse<AsyncBody>> send(
      HttpClient backend,
      StandardHttpRequest request,
      AsyncBody.Consumer<List<ByteBuffer>> consumer,
      CompletableFuture<?> aborted) {
    RequestOptions options =
        new RequestOptions()
            .setAbsoluteURI(request.uri().toString())
            .setMethod(HttpMethod.valueOf(request.method()))
            .putHeader("Content-Type", request.getContentType());
    request
        .headers()
        .forEach((name, values) -> values.forEach(value -> options.addHeader(name, value)));
    return ((Vertx5HttpClient<?>) backend)
        .getHttpClient()
        .request(options)
        .compose(
            connected ->
                sendUnlessAborted(connected, request.bodyString(), aborted)
                    .compose(
                        response ->
                            response
                                .body()
                                .<HttpResponse<AsyncBody>>map(
                                    body -> new VertxCall(request, response, body, consumer))))
        .toCompletionStage()
        .toCompletableFuture();
  }

  private static Future<HttpClientResponse> sendUnlessAborted(
      HttpClientRequest request, String body, CompletableFuture<?> aborted) {
    Stages.onDone(aborted, failure -> request.reset());
    return aborted.isDone() ? Future.failedFuture(new CancellationException()) : request.send(body);
  }

  @Override
  public int code() {
    return response.statusCode();
  }

  @Override
  public List<String> headers(String name) {
    return response.headers().getAll(name);
  }

  @Override
  public Map<String, List<String>> headers() {
    Map<String, List<String>> all = new HashMap<>();
    response
        .headers()
        .forEach(
            (name, value) -> all.computeIfAbsent(name, first -> new ArrayList<>(1)).add(value));
    return all;
  }

  @Override
  public AsyncBody body() {
    return this;
  }

  @Override
  public HttpRequest request() {
    return request;
  }

  @Override
  public Optional<HttpResponse<?>> previousResponse() {
    return Optional.empty();
  }

  @Override
  public void consume() {
    Buffer body = unread.getAndSet(null);
    if (body != null) {
      try {
        consumer.consume(List.of(ByteBuffer.wrap(body.getBytes())), this);
        done.complete(null);
      } catch (Exception refused) {
        done.completeExceptionally(refused);
      }
    }
  }

  @Override
  public CompletableFuture<Void> done() {
    return done;
  }

  @Override
  public void cancel() {
    done.cancel(false);
  }
}
