package io.github.kubeinformer.internal.client;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.http.StandardWebSocketBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketResponse;
import io.github.kubeinformer.internal.support.Stages;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * One of fabric8's clients, with its interceptors, whose requests can be broken off. The API server
 * drops a request whose client has hung up, but cancelling one of fabric8's futures leaves the
 * connection open.
 *
 * @param <C> the client underneath
 * @param <F> its factory
 * @param <B> its builder
 */
public final class AbortableClient<
        C extends HttpClient,
        F extends HttpClient.Factory,
        B extends StandardHttpClientBuilder<C, F, B>>
    extends StandardHttpClient<C, F, B> {

  private static final String VERTX = "io.fabric8.kubernetes.client.vertx5.Vertx5HttpClient";

  /**
   * Carries the future that aborts a request through the clients between this one and the network.
   */
  private record Abortable(AsyncBody.Consumer<List<ByteBuffer>> body, CompletableFuture<?> aborted)
      implements AsyncBody.Consumer<List<ByteBuffer>> {
    @Override
    public void consume(List<ByteBuffer> chunks, AsyncBody source) throws Exception {
      body.consume(chunks, source);
    }
  }

  private final StandardHttpClient<?, ?, ?> underneath;
  private final CompletableFuture<?> aborted;
  private final Duration timeout;

  @SuppressWarnings("unchecked") // It is the client's own builder.
  private AbortableClient(
      StandardHttpClient<?, ?, ?> underneath, CompletableFuture<?> aborted, Duration timeout) {
    super((B) underneath.newBuilder(), underneath.getClosed());
    this.underneath = underneath;
    this.aborted = aborted;
    this.timeout = timeout;
  }

  /**
   * Sends a request which, sent or still waiting, ends when the future completes. The caller must
   * complete that at the request's timeout: fabric8's own timer costs an exception for each answer.
   */
  static CompletableFuture<HttpResponse<byte[]>> call(
      HttpClient client,
      HttpRequest.Builder request,
      Duration timeout,
      CompletableFuture<?> aborted) {
    return client instanceof StandardHttpClient<?, ?, ?> standard
        ? new AbortableClient<>(standard, aborted, timeout)
            .sendAsync(request.timeout(0, TimeUnit.MILLISECONDS).build(), byte[].class)
        : client.sendAsync(request.build(), byte[].class);
  }

  /**
   * Passes a request to the next client, and aborts it there if the consumer is an {@link
   * Abortable} whose future completes.
   */
  public static CompletableFuture<HttpResponse<AsyncBody>> send(
      StandardHttpClient<?, ?, ?> next,
      StandardHttpRequest request,
      AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    if (!(consumer instanceof Abortable abortable)) {
      return next.consumeBytesDirect(request, consumer);
    } else if (abortable.aborted().isDone()) {
      return CompletableFuture.failedFuture(new CancellationException());
    } else if (next.getClass().getName().equals(VERTX)) {
      return VertxCall.send(next, request, consumer, abortable.aborted());
    }
    // The JDK's client hangs up when its future is cancelled.
    CompletableFuture<HttpResponse<AsyncBody>> answer = next.consumeBytesDirect(request, consumer);
    Stages.onDone(abortable.aborted(), failure -> answer.cancel(true));
    return answer;
  }

  @Override
  public CompletableFuture<HttpResponse<AsyncBody>> consumeBytesDirect(
      StandardHttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    // The clients underneath still need the timeout, to limit their wait for credentials.
    StandardHttpRequest.Builder timed = request.newBuilder();
    timed.timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
    return send(underneath, timed.build(), new Abortable(consumer, aborted));
  }

  @Override
  public CompletableFuture<WebSocketResponse> buildWebSocketDirect(
      StandardWebSocketBuilder request, WebSocket.Listener listener) {
    return underneath.buildWebSocketDirect(request, listener);
  }

  @Override
  protected void doClose() {
    underneath.close();
  }
}
