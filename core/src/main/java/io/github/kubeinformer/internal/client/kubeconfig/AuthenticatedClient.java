package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.http.StandardHttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.http.StandardWebSocketBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketResponse;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.utils.ImpersonatorInterceptor;
import io.fabric8.kubernetes.client.utils.TokenRefreshInterceptor;
import java.net.HttpURLConnection;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * fabric8's retries and interceptors, over whichever backend the connection has at the time. An
 * interceptor could not do this: it cannot wait without blocking, nor change a certificate.
 */
final class AuthenticatedClient
    extends StandardHttpClient<AuthenticatedClient, Connection, AuthenticatedClient.ClientBuilder> {

  static final class ClientBuilder
      extends StandardHttpClientBuilder<AuthenticatedClient, Connection, ClientBuilder> {

    private ClientBuilder(Connection connection) {
      super(connection);
    }

    @Override
    public HttpClient build() {
      return new AuthenticatedClient(
          this, client == null ? new AtomicBoolean() : client.getClosed());
    }

    @Override
    protected ClientBuilder newInstance(Connection connection) {
      return new ClientBuilder(connection);
    }
  }

  /** Takes the place of fabric8's token interceptor. */
  private record Identity(Connection connection) implements Interceptor {

    @Override
    public void before(BasicBuilder headers, HttpRequest request, RequestTags tags) {
      Access access = connection.access();
      RequestConfig ours = access.config().getRequestConfig();
      String asked = request.header(ImpersonatorInterceptor.IMPERSONATE_USER);
      if (asked == null && access.impersonates()) {
        // A RequestConfig of the application's own must not lift the kubeconfig's restriction.
        new ImpersonatorInterceptor(ours)
            .before(
                headers,
                request,
                new RequestTags() {
                  @Override
                  public <T> @Nullable T getTag(Class<T> type) {
                    return null;
                  }
                });
      }
      if (!access.uid().isEmpty()
          && (asked == null || asked.equals(ours.getImpersonateUsername()))) {
        headers.setHeader("Impersonate-Uid", access.uid());
      }
      if (!access.compression()) {
        headers.setHeader("Accept-Encoding", "identity");
      }
    }

    @Override
    public CompletableFuture<Boolean> afterFailure(
        BasicBuilder headers, HttpResponse<?> response, RequestTags tags) {
      boolean rejected = response.code() == HttpURLConnection.HTTP_UNAUTHORIZED;
      if (rejected) {
        connection.rejected();
      }
      return CompletableFuture.completedFuture(rejected);
    }
  }

  private final Connection connection;

  private AuthenticatedClient(ClientBuilder builder, AtomicBoolean closed) {
    super(builder, closed);
    this.connection = builder.getClientFactory();
  }

  static HttpClient.Builder builder(Connection connection, Map<String, Interceptor> backends) {
    Config config = connection.access().config();
    ClientBuilder builder = new ClientBuilder(connection);
    builder.tag(config.getRequestConfig());
    backends.forEach(builder::addOrReplaceInterceptor);
    // The backend's interceptors read a copy of the configuration, so replace them with ones that
    // see the application's changes.
    HttpClientUtils.createApplicableInterceptors(config, connection)
        .forEach(builder::addOrReplaceInterceptor);
    return builder.addOrReplaceInterceptor(TokenRefreshInterceptor.NAME, new Identity(connection));
  }

  @Override
  public CompletableFuture<HttpResponse<AsyncBody>> consumeBytesDirect(
      StandardHttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    return authenticated(request, (backend, ready) -> backend.send(ready.build(), consumer));
  }

  @Override
  public CompletableFuture<WebSocketResponse> buildWebSocketDirect(
      StandardWebSocketBuilder request, WebSocket.Listener listener) {
    return authenticated(
        request.asHttpRequest(),
        (backend, ready) -> backend.upgrade(ready, request.getSubprotocol(), listener));
  }

  private <R> CompletableFuture<R> authenticated(
      StandardHttpRequest request,
      BiFunction<Backend, StandardHttpRequest.Builder, CompletableFuture<R>> send) {
    long began = System.nanoTime();
    Duration timeout = request.getTimeout();
    boolean timed = timeout != null && timeout.toMillis() > 0;
    // The wait for credentials ends before the caller's own deadline, whose error would blame the
    // network.
    return connection.call(
        timed ? timeout.multipliedBy(3).dividedBy(4) : null,
        (backend, credentials) -> {
          StandardHttpRequest.Builder ready = request.newBuilder();
          if (!credentials.authorization().isEmpty()
              && request.header(TokenRefreshInterceptor.AUTHORIZATION) == null) {
            ready.setHeader(TokenRefreshInterceptor.AUTHORIZATION, credentials.authorization());
          }
          if (timed) {
            long left = timeout.minusNanos(System.nanoTime() - began).toMillis();
            ready.timeout(Math.max(1, left), TimeUnit.MILLISECONDS);
          }
          return send.apply(backend, ready);
        });
  }

  @Override
  protected void doClose() {
    connection.close();
  }

  @Override
  public String toString() {
    return connection.backend().http().getClass().getSimpleName() + " for " + connection.access();
  }
}
