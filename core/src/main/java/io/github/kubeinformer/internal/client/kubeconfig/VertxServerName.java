package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientBuilder;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.netty.handler.ssl.DelegatingSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslProvider;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.spi.tls.DefaultSslContextFactory;
import io.vertx.core.spi.tls.SslContextFactory;
import io.vertx.ext.web.client.WebClientOptions;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;

/**
 * Sends {@code tls-server-name} in the handshake, where a gateway chooses the cluster or its
 * certificate by it. It needs Vert.x.
 */
final class VertxServerName extends JdkSSLEngineOptions {

  private final SNIHostName name;

  private VertxServerName(SNIHostName name) {
    this.name = name;
  }

  @SuppressWarnings("unchecked")
  static HttpClient.Builder send(String name, HttpClient.Builder builder) {
    VertxServerName engine = new VertxServerName(new SNIHostName(name.replaceFirst("\\.$", "")));
    return ((Vertx5HttpClientBuilder<Vertx5HttpClientFactory>) builder)
        .clientFactory(
            new Vertx5HttpClientFactory() {
              @Override
              protected void additionalConfig(
                  WebClientOptions http, WebSocketClientOptions sockets, PoolOptions pool) {
                http.setSslEngineOptions(engine);
                sockets.setSslEngineOptions(engine);
              }
            });
  }

  @Override
  public JdkSSLEngineOptions copy() {
    return this;
  }

  @Override
  public SslContextFactory sslContextFactory() {
    return new DefaultSslContextFactory(SslProvider.JDK, false) {
      @Override
      public SslContext create() throws SSLException {
        return new DelegatingSslContext(super.create()) {
          @Override
          protected void initEngine(SSLEngine engine) {
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setServerNames(List.of(name));
            engine.setSSLParameters(parameters);
          }
        };
      }
    };
  }
}
