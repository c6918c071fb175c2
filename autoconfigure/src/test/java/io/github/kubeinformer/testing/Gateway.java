package io.github.kubeinformer.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.util.function.Predicate;
import java.util.regex.Pattern;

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
    DROP_BODY_AND_RESET,
    /** The answer's headers pass, and its body waits for as long as this is the treatment. */
    LATE,
    /** 403, as without a RoleBinding. */
    FORBID,
    /** 404 that names no object, as for an API version that is not served. */
    NOT_SERVED,
    /** 429, with a Retry-After of two seconds. */
    THROTTLE,
    /** The server gets the request, and the client gets a 502. */
    LOSE_REPLY
  }

  /** Each as its method, a space, and its path and query. */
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

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  public List<String> connection(String namespace) {
    return List.of(
        "informers.client.master-url=" + url(), "informers.client.namespace=" + namespace);
  }

  /** Treats the requests in which the pattern is found in this way, and passes the rest. */
  public void treat(String pattern, Treatment treatment) {
    Predicate<String> found = Pattern.compile(pattern).asPredicate();
    rule = request -> found.test(request) ? treatment : Treatment.PASS;
  }

  /** Keeps the events of the open and later watches of a resource from the client. */
  public void delayWatches(String plural) {
    treat("/" + plural + "\\?.*watch=true", Treatment.LATE);
  }

  public void heal() {
    treat("", Treatment.PASS);
  }

  /** Returns the requests so far in which the pattern is found. */
  public List<String> requests(String pattern) {
    return requests.stream().filter(Pattern.compile(pattern).asPredicate()).toList();
  }

  private void handle(HttpExchange exchange) throws IOException {
    String request = exchange.getRequestMethod() + " " + exchange.getRequestURI();
    requests.add(request);
    try {
      switch (rule.apply(request)) {
        case PASS, LATE -> pass(exchange, request);
        case FORBID -> refuse(exchange, 403, "Forbidden");
        case NOT_SERVED -> refuse(exchange, 404, "NotFound");
        case THROTTLE -> {
          exchange.getResponseHeaders().add("Retry-After", "2");
          refuse(exchange, 429, "TooManyRequests");
        }
        case LOSE_REPLY -> {
          forward(exchange).body().close();
          exchange.sendResponseHeaders(502, -1);
        }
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

  private static void refuse(HttpExchange exchange, int code, String reason) throws IOException {
    exchange.sendResponseHeaders(code, 0);
    exchange
        .getResponseBody()
        .write(
            Wire.json("{'kind':'Status','code':%d,'reason':'%s'}", code, reason).getBytes(UTF_8));
  }

  private HttpResponse<InputStream> forward(HttpExchange exchange)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(
                URI.create(RealCluster.url(cluster.port()) + exchange.getRequestURI()))
            .method(
                exchange.getRequestMethod(),
                HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()))
            .header("Authorization", "Bearer " + cluster.token("admin"));
    for (String name : List.of("Accept", "Content-Type")) {
      exchange
          .getRequestHeaders()
          .getOrDefault(name, List.of())
          .forEach(value -> request.header(name, value));
    }
    return upstream.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
  }

  private void pass(HttpExchange exchange, String request)
      throws IOException, InterruptedException {
    HttpResponse<InputStream> answer = forward(exchange);
    exchange.sendResponseHeaders(answer.statusCode(), 0);
    exchange.getResponseBody().flush();
    try (InputStream body = answer.body()) {
      byte[] buffer = new byte[16 * 1024];
      for (int size = body.read(buffer); size >= 0; size = body.read(buffer)) {
        waitWhileLate(request);
        exchange.getResponseBody().write(buffer, 0, size);
        exchange.getResponseBody().flush();
      }
    }
    waitWhileLate(request);
  }

  private void waitWhileLate(String request) throws InterruptedException {
    while (rule.apply(request) == Treatment.LATE) {
      TimeUnit.MILLISECONDS.sleep(20);
    }
  }

  @Override
  public void close() {
    closed.countDown();
    server.stop(0);
    threads.shutdownNow();
  }
}
