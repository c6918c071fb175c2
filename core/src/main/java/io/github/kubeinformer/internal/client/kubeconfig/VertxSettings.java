package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientBuilder;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.net.ClientOptionsBase;
import io.vertx.ext.web.client.WebClientOptions;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** The settings that fabric8 has no option for. Loaded only with its Vert.x backend. */
final class VertxSettings extends Vertx5HttpClientFactory {
  /**
   * Each warning of an admission policy is a header, in the answer to a write that has been stored.
   * Vert.x would refuse that answer past 8 KiB. This is the limit of the JDK's client.
   */
  private static final int MOST_HEADER_BYTES = 384 * 1024;

  private final @Nullable VertxServerName serverName;

  private VertxSettings(@Nullable String serverName) {
    this.serverName = serverName == null ? null : new VertxServerName(serverName);
  }

  /** {@code serverName} is to be sent in the handshake in place of the host's name. */
  @SuppressWarnings("unchecked")
  static HttpClient.Builder configure(HttpClient.Builder builder, @Nullable String serverName) {
    return ((Vertx5HttpClientBuilder<Vertx5HttpClientFactory>) builder)
        .clientFactory(new VertxSettings(serverName));
  }

  @Override
  protected void additionalConfig(
      WebClientOptions http, WebSocketClientOptions sockets, PoolOptions pool) {
    http.setMaxHeaderSize(MOST_HEADER_BYTES);
    for (ClientOptionsBase options : List.of(http, sockets)) {
      if (serverName != null) {
        options.setSslEngineOptions(serverName);
      }
      // This is how a JVM with -XX:TieredStopAtLevel=1 describes itself.
      if (System.getProperty("java.vm.info", "").contains("emulated-client")) {
        preferChaCha(options);
      }
    }
  }

  /**
   * Only the optimizing compiler uses the processor's instructions for AES. Without it, AES takes
   * four times as long as ChaCha20, and a fifth of an operator's CPU.
   */
  private static void preferChaCha(ClientOptionsBase options) {
    Stream.of(((SSLSocketFactory) SSLSocketFactory.getDefault()).getDefaultCipherSuites())
        .sorted(Comparator.comparing(suite -> !suite.contains("CHACHA20")))
        .forEach(options::addEnabledCipherSuite);
  }
}
