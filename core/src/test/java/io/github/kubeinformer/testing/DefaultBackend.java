package io.github.kubeinformer.testing;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;

/** Keeps tests on Vert.x, as applications are, although the JDK's backend is on the class path. */
public final class DefaultBackend implements HttpClient.Factory {

  @Override
  public HttpClient.Builder newBuilder() {
    return new Vertx5HttpClientFactory().newBuilder();
  }

  @Override
  public int priority() {
    return 1;
  }
}
