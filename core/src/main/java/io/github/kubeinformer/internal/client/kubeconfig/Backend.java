package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.http.StandardHttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.http.StandardWebSocketBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketResponse;
import io.github.kubeinformer.internal.client.AbortableClient;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Stages;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of fabric8's HTTP clients, for one set of certificates. Pooled connections and resumed TLS
 * sessions keep the certificate that they began with, so new certificates need a new backend. The
 * old one closes when its last response has ended.
 */
final class Backend {

  private static final Logger log = LoggerFactory.getLogger(Backend.class);
  private static final String VERTX = "io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory";
  private static final String JDK = "io.fabric8.kubernetes.client.jdkhttp";

  private final Tls tls;
  private final StandardHttpClient<?, ?, ?> http;
  private final Map<String, Interceptor> interceptors;

  /**
   * What keeps this backend open: its calls and sockets, and the backend itself until it is
   * retired.
   */
  private final Set<Object> holders = ConcurrentHashMap.newKeySet();

  Backend(HttpClient.Factory factory, Access access, Tls tls) {
    KeyManager[] keys = tls.keyManagers();
    TrustManager[] trust = tls.trustManagers(access);
    Config withoutTls =
        new ConfigBuilder(access.config())
            .withAutoConfigure(false)
            .withCaCertData(null)
            .withCaCertFile(null)
            .withClientCertData(null)
            .withClientCertFile(null)
            .withTlsServerName(null)
            .build();
    var builder = (StandardHttpClientBuilder<?, ?, ?>) factory.newBuilder(withoutTls);
    builder.sslContext(keys, trust);
    String name = access.config().getTlsServerName();
    configureTls(builder, name == null || name.matches(ProxyChoice.ADDRESS) ? null : name);
    if (builder.getClass().getPackageName().equals(JDK) && builder.getProxyAddress() != null) {
      checkProxyOfJdk(builder, access.config().getMasterUrl().startsWith("https:"));
    }
    this.tls = tls;
    this.http = (StandardHttpClient<?, ?, ?>) builder.build();
    this.interceptors = builder.getInterceptors();
    holders.add(this);
  }

  static boolean isVertx(HttpClient.Factory backends) {
    return backends.getClass().getName().equals(VERTX);
  }

  private static void configureTls(
      StandardHttpClientBuilder<?, ?, ?> builder, @Nullable String serverName) {
    if (isVertx(builder.getClientFactory())) {
      ConfigurationException.at(
          "tls-server-name", () -> VertxSettings.configure(builder, serverName));
    } else if (serverName != null) {
      log.warn(
          "tls-server-name is checked against the server's certificate, but not sent in the"
              + " handshake. A gateway that routes by it needs fabric8's Vert.x backend.");
    }
  }

  private static void checkProxyOfJdk(StandardHttpClientBuilder<?, ?, ?> builder, boolean https) {
    String tunnels = "jdk.http.auth.tunneling.disabledSchemes";
    if (builder.getProxyType() != HttpClient.ProxyType.HTTP) {
      throw new ConfigurationException(
          "proxy-url or HTTPS_PROXY names a SOCKS proxy, which the JDK's HTTP client cannot use.",
          "Use an HTTP proxy, or fabric8's Vert.x backend.");
    } else if (https
        && builder.getProxyAuthorization() != null
        && System.getProperty(tunnels) == null) {
      throw new ConfigurationException(
          "proxy-url or HTTPS_PROXY has a password, which the JDK's HTTP client holds back.",
          "Start Java with -D" + tunnels + "= or use fabric8's Vert.x backend.");
    }
  }

  CompletableFuture<HttpResponse<AsyncBody>> send(
      StandardHttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    var answer = AbortableClient.send(http, request, consumer);
    holdUntil(answer.thenCompose(response -> response.body().done()));
    return answer;
  }

  CompletableFuture<WebSocketResponse> upgrade(
      StandardHttpRequest.Builder request,
      @Nullable String subprotocol,
      WebSocket.Listener listener) {
    CompletableFuture<Void> closed = new CompletableFuture<>();
    var answer =
        http.buildWebSocketDirect(
            new StandardWebSocketBuilder(http, request).subprotocol(subprotocol),
            new WebSocket.Listener() {
              @Override
              public void onOpen(WebSocket socket) {
                holdUntil(closed);
                listener.onOpen(socket);
              }

              @Override
              public void onMessage(WebSocket socket, String text) {
                listener.onMessage(socket, text);
              }

              @Override
              public void onMessage(WebSocket socket, ByteBuffer bytes) {
                listener.onMessage(socket, bytes);
              }

              @Override
              public void onClose(WebSocket socket, int code, String reason) {
                listener.onClose(socket, code, reason);
                closed.complete(null);
              }

              @Override
              public void onError(WebSocket socket, Throwable error) {
                listener.onError(socket, error);
                closed.complete(null);
              }
            });
    holdUntil(answer);
    return answer;
  }

  boolean uses(Tls material) {
    return tls.equals(material);
  }

  Map<String, Interceptor> interceptors() {
    return interceptors;
  }

  HttpClient http() {
    return http;
  }

  void retire() {
    release(this);
  }

  void holdUntil(CompletableFuture<?> end) {
    holders.add(end);
    Stages.onDone(end, failure -> release(end));
  }

  private void release(Object holder) {
    holders.remove(holder);
    if (holders.isEmpty()) {
      http.close();
    }
  }
}
