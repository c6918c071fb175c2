package io.github.kubeinformer.testing;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** A plain HTTP proxy on loopback in front of a real API server, which can mistreat requests. */
public final class Gateway implements AutoCloseable {

  /** What is done with a request. */
  public enum Treatment {
    PASS,
    FAIL,
    HANG,
    /** The answer's headers pass and its body does not; after 1.5 s it is ended. */
    DROP_BODY,
    /** The same, but the connection is broken off. */
    DROP_BODY_AND_RESET
  }

  public final List<String> requests = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
  private final RealCluster cluster;
  private final HttpClient upstream;
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile Function<String, Treatment> rule = request -> Treatment.PASS;

  public Gateway(RealCluster cluster) throws Exception {

    this.cluster = cluster;
    this.upstream = cluster.http();
    server.setExecutor(threads);
    server.createContext("/", exchange -> handle(exchange));
    server.start();
  }

  public List<String> connection(String namespace) {
    return List.of(
        "informers.client.master-url=http://127.0.0.1:" + server.getAddress().getPort(),
        "informers.client.namespace=" + namespace);
  }

  /** Treats the requests whose path and query contain the text in this way, and passes the rest. */
  public void treat(String text, Treatment treatment) {
    rule = request -> request.contains(text) ? treatment : Treatment.PASS;
  }

  private void handle(HttpExchange exchange) throws IOException {
    String request = exchange.getRequestURI().toString();
    requests.add(request);
    try {
      switch (rule.apply(request)) {
        case PASS -> pass(exchange, RealCluster.url(cluster.port()) + request);
        case FAIL -> exchange.sendResponseHeaders(500, -1);
        // Longer than any client waits, and not for ever, which would leak a thread each time.
        case HANG -> closed.await(90, TimeUnit.SECONDS);
        case DROP_BODY -> dropBody(exchange);
        case DROP_BODY_AND_RESET -> {
          dropBody(exchange);
          throw new IOException("breaking off on purpose");
        }
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
    exchange.close();
  }

  private void dropBody(HttpExchange exchange) throws IOException, InterruptedException {
    exchange.sendResponseHeaders(200, 0);
    exchange.getResponseBody().flush();
    closed.await(1500, TimeUnit.MILLISECONDS);
  }

  private void pass(HttpExchange exchange, String url) throws IOException, InterruptedException {
    HttpResponse<InputStream> answer =
        upstream.send(
            HttpRequest.newBuilder(URI.create(url))
                .header("Accept", exchange.getRequestHeaders().getFirst("Accept"))
                .header("Authorization", "Bearer " + cluster.token("admin"))
                .build(),
            HttpResponse.BodyHandlers.ofInputStream());
    exchange.sendResponseHeaders(answer.statusCode(), 0);
    exchange.getResponseBody().flush();
    try (InputStream body = answer.body()) {
      byte[] buffer = new byte[16 * 1024];
      for (int size = body.read(buffer); size >= 0; size = body.read(buffer)) {
        exchange.getResponseBody().write(buffer, 0, size);
        exchange.getResponseBody().flush();
      }
    }
  }

  @Override
  public void close() {
    closed.countDown();
    server.stop(0);
    threads.shutdownNow();
  }
}
