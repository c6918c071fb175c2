package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;

/**
 * Stands in for a builder whose trust is settled, and passes nothing on to it. fabric8's OIDC code
 * would otherwise set a trust of its own, which has the JVM's authorities beside the named one.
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
