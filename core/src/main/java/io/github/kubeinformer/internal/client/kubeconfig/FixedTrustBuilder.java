package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;

/**
 * Wraps a builder whose trusted authorities are already set, and ignores all further settings.
 * fabric8's OIDC code would otherwise trust the JVM's authorities as well as the named one.
 */
final class FixedTrustBuilder
    extends StandardHttpClientBuilder<HttpClient, HttpClient.Factory, FixedTrustBuilder> {
  private final HttpClient.Builder real;

  FixedTrustBuilder(HttpClient.Factory factory, HttpClient.Builder real) {
    super(factory);
    this.real = real;
  }

  @Override
  public HttpClient build() {
    return real.build();
  }

  @Override
  protected FixedTrustBuilder newInstance(HttpClient.Factory factory) {
    return new FixedTrustBuilder(factory, real);
  }
}
