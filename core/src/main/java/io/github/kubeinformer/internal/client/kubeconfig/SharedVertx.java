package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A few network threads for any number of fabric8's Vert.x backends, each of which would have two
 * for every processor. This class is loaded only if Vert.x is in use.
 */
final class SharedVertx {
  private static final Logger log = LoggerFactory.getLogger(SharedVertx.class);
  private static final int THREADS = 4;

  private static final String JAVAS_RESOLVER = "vertx.disableDnsResolver";

  private final Vertx vertx;

  private SharedVertx(int networkThreads) {
    vertx =
        Vertx.builder()
            .withTransport(new HeapTransport())
            .with(
                new VertxOptions()
                    .setUseDaemonThread(true)
                    .setEventLoopPoolSize(networkThreads)
                    .setInternalBlockingPoolSize(THREADS)
                    .setWorkerPoolSize(THREADS)
                    .setFileSystemOptions(
                        new FileSystemOptions()
                            .setFileCachingEnabled(false)
                            .setClassPathResolvingEnabled(false)))
            .build()
            .exceptionHandler(SharedVertx::report);
  }

  /** Its threads resolve names without blocking, so that one cluster's DNS delays no other. */
  static synchronized SharedVertx forManyClusters() {
    return new SharedVertx(THREADS);
  }

  /**
   * Its threads resolve names as the rest of the JVM does, like fabric8's. Vert.x has only a system
   * property for that, which it reads when an instance is made.
   */
  static synchronized SharedVertx forOneCluster() {
    boolean unset = System.getProperties().putIfAbsent(JAVAS_RESOLVER, "true") == null;
    try {
      // With more threads, most requests would pass from the caller's to their connection's.
      return new SharedVertx(1);
    } finally {
      if (unset) {
        System.clearProperty(JAVAS_RESOLVER);
      }
    }
  }

  /**
   * If either side closes a connection while a request is being written, fabric8 fails that request
   * twice, and the second try throws. The caller has the first failure, so nothing is wrong.
   */
  private static void report(Throwable unhandled) {
    if (unhandled instanceof IllegalStateException
        && "Promise already completed".equals(unhandled.getMessage())) {
      log.debug("A request that had failed was failed again.", unhandled);
    } else {
      log.error("Unhandled exception on a network thread.", unhandled);
    }
  }

  HttpClient.Factory backends() {
    return new Vertx5HttpClientFactory(vertx);
  }

  /** Netty logs an error if its threads end while connections are still being closed. */
  void close() {
    vertx.setTimer(200, timer -> vertx.close());
  }
}
