package io.github.kubeinformer.internal.requests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BufferUtil;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.http.StandardWebSocketBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketResponse;
import io.github.kubeinformer.internal.client.AbortableClient;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;

/**
 * An HTTP client that passes all that it sends through {@link ApplicationRequests}. One of
 * fabric8's interceptors could not do this, since it can neither answer in the server's place nor
 * hold a watch's events back.
 */
final class ObservedClient
    extends StandardHttpClient<ObservedClient, ObservedClient.Route, ObservedClient.ClientBuilder> {
  private static final Pattern AFTER_LINE_END = Pattern.compile("(?<=\n)");

  /** The way to one cluster's server. The namespace is the application's own there. */
  record Route(
      ApplicationRequests requests, String cluster, String namespace, KubernetesClient plain)
      implements HttpClient.Factory {
    @Override
    public HttpClient.Builder newBuilder() {
      return new ClientBuilder(this);
    }

    StandardHttpClient<?, ?, ?> server() {
      return (StandardHttpClient<?, ?, ?>) plain.getHttpClient();
    }
  }

  static final class ClientBuilder
      extends StandardHttpClientBuilder<ObservedClient, Route, ClientBuilder> {
    private ClientBuilder(Route route) {
      super(route);
    }

    @Override
    public HttpClient build() {
      return new ObservedClient(this, client == null ? new AtomicBoolean() : client.getClosed());
    }

    @Override
    protected ClientBuilder newInstance(Route route) {
      return new ClientBuilder(route);
    }
  }

  private final Route route;
  private final ApplicationRequests requests;

  private ObservedClient(ClientBuilder builder, AtomicBoolean closed) {
    super(builder, closed);
    this.route = builder.getClientFactory();
    this.requests = route.requests();
  }

  @Override
  public CompletableFuture<HttpResponse<AsyncBody>> consumeBytesDirect(
      StandardHttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    ApiCall call = begin(request);
    try {
      Optional<Answer> answer =
          requests
              .interference()
              .answer(
                  call,
                  () -> {
                    Answer real = Answer.from(route.server(), request);
                    requests.roles().answered(call, route.namespace(), real.code());
                    return real;
                  });
      CompletableFuture<HttpResponse<AsyncBody>> response =
          answer
              .map(it -> CompletableFuture.completedFuture(it.replay(request, consumer)))
              .orElseGet(() -> send(call, consumer));
      requests.keepBusyUntil(response);
      return response;
    } catch (CompletionException unanswered) {
      return CompletableFuture.failedFuture(
          Objects.requireNonNullElse(unanswered.getCause(), unanswered));
    } finally {
      requests.end();
    }
  }

  private CompletableFuture<HttpResponse<AsyncBody>> send(
      ApiCall call, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    CompletableFuture<HttpResponse<AsyncBody>> response =
        AbortableClient.send(
            route.server(),
            call.request(),
            call.verb().equals("watch") ? holdable(call, consumer) : consumer);
    // Only the answer tells whether a patch has created its object, which takes a further right.
    return !call.verb().equals("patch")
        ? response
        : response.thenApply(
            it -> {
              requests.roles().answered(call, route.namespace(), it.code());
              return it;
            });
  }

  @Override
  public CompletableFuture<WebSocketResponse> buildWebSocketDirect(
      StandardWebSocketBuilder request, WebSocket.Listener listener) {
    ApiCall call = begin(request.asHttpRequest());
    requests.end();
    return route
        .server()
        .buildWebSocketDirect(
            request, call.verb().equals("watch") ? holdable(call, listener) : listener);
  }

  @Override
  protected void doClose() {
    route.plain().close();
  }

  private ApiCall begin(StandardHttpRequest request) {
    ApiCall call = ApiCall.of(route.cluster(), request);
    requests.roles().check(call, route.namespace());
    requests.begin();
    return call;
  }

  private AsyncBody.Consumer<List<ByteBuffer>> holdable(
      ApiCall watch, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    return (chunks, body) -> {
      // Each line is an event, and a slow informer gets one at a time.
      String text = new String(BufferUtil.toArray(chunks), ISO_8859_1);
      for (String line : AFTER_LINE_END.splitAsStream(text).toList()) {
        requests
            .events()
            .pass(
                watch,
                () -> {
                  try {
                    consumer.consume(List.of(ISO_8859_1.encode(line)), body);
                  } catch (Exception refused) {
                    body.done().completeExceptionally(refused);
                  }
                });
      }
    };
  }

  private WebSocket.Listener holdable(ApiCall watch, WebSocket.Listener listener) {
    LateEvents events = requests.events();
    return new WebSocket.Listener() {
      @Override
      public void onOpen(WebSocket socket) {
        listener.onOpen(socket);
      }

      @Override
      public void onMessage(WebSocket socket, String text) {
        events.pass(watch, () -> listener.onMessage(socket, text));
      }

      @Override
      public void onMessage(WebSocket socket, ByteBuffer bytes) {
        ByteBuffer kept = BufferUtil.copy(bytes);
        events.pass(watch, () -> listener.onMessage(socket, kept));
      }

      @Override
      public void onClose(WebSocket socket, int code, String reason) {
        events.pass(watch, () -> listener.onClose(socket, code, reason));
      }

      @Override
      public void onError(WebSocket socket, Throwable error) {
        events.pass(watch, () -> listener.onError(socket, error));
      }
    };
  }
}
