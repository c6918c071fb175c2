package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.util.StringUtils;

/**
 * Serves generated pods over plain HTTP on loopback, for sizes and rates that a real API server on
 * the same machine cannot reach. It pages lists, and resumes watches over HTTP or WebSocket.
 */
final class ReplayServer implements AutoCloseable {
  /** Writes under way at a time. */
  private static final int WINDOW = 32;

  private final Vertx vertx = Vertx.vertx();
  private final ExecutorService responders = Executors.newCachedThreadPool();
  private final Path kubeconfig = Files.createTempFile("replay", ".yaml");

  // Guarded by this. An event's version is its position, after the first version.
  private final List<byte[]> pods;
  private final List<String> events = new ArrayList<>();

  ReplayServer(List<byte[]> pods) throws IOException {
    this.pods = new ArrayList<>(pods);
    int port =
        join(vertx.createHttpServer().requestHandler(this::answer).listen(0, "127.0.0.1"))
            .actualPort();
    Files.writeString(
        kubeconfig,
        """
        current-context: c
        clusters: [{name: c, cluster: {server: "http://127.0.0.1:%d"}}]
        users: [{name: u, user: {token: none}}]
        contexts: [{name: c, context: {cluster: c, user: u}}]
        """
            .formatted(port));
  }

  Path kubeconfig() {
    return kubeconfig;
  }

  synchronized long version() {
    return Served.FIRST_VERSION + events.size();
  }

  /** Prepares an update of each pod in a range. Watches hear of them when the lock is released. */
  synchronized void update(int from, int to) {
    for (int i = from; i < to; i++) {
      announce("MODIFIED", i, pods.get(i));
    }
  }

  synchronized void replace(List<byte[]> others) {
    for (int i = 0; i < others.size(); i++) {
      announce("DELETED", i, pods.get(i));
      announce("ADDED", i, others.get(i));
    }
  }

  /** Changes every so manyth pod with no event, so that only a list finds it. */
  synchronized void changeSilently(int step, int round) {
    for (int i = 0; i < pods.size(); i += step) {
      pods.set(i, Served.atVersion(pods.get(i), Served.FIRST_VERSION + round));
    }
  }

  private void announce(String type, int position, byte[] pod) {
    byte[] state = Served.atVersion(pod, version() + 1);
    pods.set(position, state);
    events.add(
        "{\"type\":\""
            + type
            + "\",\"object\":{\"kind\":\"Pod\",\"apiVersion\":\"v1\","
            + new String(state, 1, state.length - 1, UTF_8)
            + "}\n");
    notifyAll();
  }

  private void answer(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    if (!"true".equals(request.getParam("watch"))) {
      responders.execute(
          () ->
              list(
                  request,
                  response.setChunked(true).putHeader("Content-Type", "application/json")));
    } else if (request.getHeader("Upgrade") == null) {
      Future<Void> head =
          response.setChunked(true).putHeader("Content-Type", "application/json").write("");
      head.onSuccess(
          sent -> responders.execute(() -> watch(request, response::write, response::end)));
    } else {
      request
          .toWebSocket()
          .onSuccess(
              socket ->
                  responders.execute(
                      () -> watch(request, socket::writeTextMessage, socket::close)));
    }
  }

  private void list(HttpServerRequest request, HttpServerResponse response) {
    int from = (int) number(request, "continue", 0);
    List<byte[]> page;
    String next;
    synchronized (this) {
      int to = (int) Math.min(pods.size(), from + number(request, "limit", pods.size()));
      page = List.copyOf(pods.subList(from, to));
      next = to < pods.size() ? "" + to : "";
    }
    Buffer chunk =
        Buffer.buffer(
            "{\"kind\":\"PodList\",\"apiVersion\":\"v1\",\"metadata\":{\"resourceVersion\":\"%d\",\"continue\":\"%s\"},\"items\":["
                .formatted(version(), next));
    for (int i = 0; i < page.size(); i++) {
      chunk.appendString(i == 0 ? "" : ",").appendBytes(page.get(i));
      if (i % WINDOW == WINDOW - 1) {
        join(response.write(chunk));
        chunk = Buffer.buffer(chunk.length());
      }
    }
    join(response.end(chunk.appendString("]}")));
  }

  private void watch(
      HttpServerRequest request, Function<String, Future<Void>> send, Supplier<Future<Void>> end) {
    long deadline =
        System.nanoTime() + TimeUnit.SECONDS.toNanos(number(request, "timeoutSeconds", 600));
    int sent = (int) (number(request, "resourceVersion", version()) - Served.FIRST_VERSION);
    try {
      while (deadline - System.nanoTime() > 0) {
        List<String> batch = eventsAfter(sent, deadline);
        join(Future.all(batch.stream().map(send).toList()));
        sent += batch.size();
      }
      join(end.get());
    } catch (InterruptedException | CompletionException | IllegalStateException closedOrHungUp) {
      return;
    }
  }

  private synchronized List<String> eventsAfter(int sent, long deadline)
      throws InterruptedException {
    while (events.size() == sent && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    return List.copyOf(events.subList(sent, Math.min(events.size(), sent + WINDOW)));
  }

  private static long number(HttpServerRequest request, String parameter, long otherwise) {
    String text = request.getParam(parameter);
    return StringUtils.hasText(text) ? Long.parseLong(text) : otherwise;
  }

  private static <R> R join(Future<R> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }

  @Override
  public void close() throws IOException {
    responders.shutdownNow();
    join(vertx.close());
    Files.delete(kubeconfig);
  }
}
