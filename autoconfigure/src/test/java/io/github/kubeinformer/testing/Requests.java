package io.github.kubeinformer.testing;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Notes what one application's client writes, and can end that application's every effect. */
public final class Requests implements Interceptor {

  /** Each as "METHOD plural/name", but for those of Leases. */
  public final List<String> writes = new CopyOnWriteArrayList<>();

  private final AtomicInteger stepsLeft = new AtomicInteger(Integer.MAX_VALUE);
  private final AtomicReference<Runnable> beforeWrite = new AtomicReference<>(() -> {});
  private volatile Consumer<String> beforeEach = write -> {};
  private volatile boolean leasesFail;

  public KubernetesClient client(RealCluster cluster, String user, String namespace) {
    return client(RealCluster.url(cluster.port()), cluster, user, namespace);
  }

  /** The same through a proxy. */
  public KubernetesClient client(String url, RealCluster cluster, String user, String namespace) {
    return new KubernetesClientBuilder()
        .withConfig(
            new ConfigBuilder(Config.empty())
                .withMasterUrl(url)
                .withCaCertFile(cluster.certificate().toString())
                .withNamespace(namespace)
                .withHttp2Disable(true)
                .withOauthToken(cluster.token(user))
                .build())
        .withHttpClientBuilderConsumer(builder -> builder.addOrReplaceInterceptor("requests", this))
        .build();
  }

  /** After so many more writes and {@link #step}s none happens, as if the process were killed. */
  public void dieAfter(int steps) {
    stepsLeft.set(steps);
  }

  public boolean isDead() {
    return stepsLeft.get() < 0;
  }

  /** Call before an effect outside the cluster. */
  public void step() {
    if (stepsLeft.decrementAndGet() < 0) {
      throw new IllegalStateException("killed on purpose");
    }
  }

  public void beforeNextWrite(Runnable action) {
    beforeWrite.set(action);
  }

  public void beforeEachWrite(Consumer<String> action) {
    beforeEach = action;
  }

  public void failLeases(boolean fail) {
    leasesFail = fail;
  }

  @Override
  public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
    String path = request.uri().getPath();
    if (path.contains("/leases")) {
      if (leasesFail) {
        throw new IllegalStateException("failing on purpose");
      }
    } else if (!request.method().equals("GET")) {
      step();
      beforeWrite.getAndSet(() -> {}).run();
      String write = request.method() + " " + path.replaceFirst(".*/namespaces/[^/]+/", "");
      beforeEach.accept(write);
      writes.add(write);
    }
  }
}
