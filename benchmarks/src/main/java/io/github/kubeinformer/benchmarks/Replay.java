package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * One resource of a {@link ReplayServer}. It pages lists, and resumes watches over HTTP or
 * WebSocket.
 */
final class Replay {
  /** Writes under way at a time. */
  private static final int WINDOW = 32;

  private final Kind kind;
  private final Executor responders;

  // Guarded by this. An event's version is its position, after the first version.
  private final List<byte[]> objects;
  private final List<String> events = new ArrayList<>();

  Replay(Kind kind, List<byte[]> objects, Executor responders) {
    this.kind = kind;
    this.objects = new ArrayList<>(objects);
    this.responders = responders;
  }

  synchronized long version() {
    return Served.FIRST_VERSION + events.size();
  }

  /**
   * Prepares an update of each object in a range. Watches hear of them when the lock is released.
   */
  synchronized void update(int from, int to) {
    for (int i = from; i < to; i++) {
      announce("MODIFIED", i, objects.get(i));
    }
  }

  synchronized void add(byte[] object) {
    objects.add(object);
    announce("ADDED", objects.size() - 1, object);
  }

  /** Replaces the status of the object that has this name, and returns the object. */
  synchronized String writeStatus(String name, JsonNode status) {
    for (int i = 0; i < objects.size(); i++) {
      ObjectNode object = (ObjectNode) JsonMapper.shared().readTree(objects.get(i));
      if (object.at("/metadata/name").asString().equals(name)) {
        announce(
            "MODIFIED", i, JsonMapper.shared().writeValueAsBytes(object.set("status", status)));
        return typed(objects.get(i));
      }
    }
    throw new NoSuchElementException(name);
  }

  synchronized void replace(List<byte[]> others) {
    for (int i = 0; i < others.size(); i++) {
      announce("DELETED", i, objects.get(i));
      announce("ADDED", i, others.get(i));
    }
  }

  /** Changes every so manyth object with no event, so that only a list finds it. */
  synchronized void changeSilently(int step, int round) {
    for (int i = 0; i < objects.size(); i += step) {
      objects.set(i, Served.atVersion(objects.get(i), Served.FIRST_VERSION + round));
    }
  }

  private void announce(String type, int position, byte[] object) {
    byte[] state = Served.atVersion(object, version() + 1);
    objects.set(position, state);
    events.add("{\"type\":\"" + type + "\",\"object\":" + typed(state) + "}\n");
    notifyAll();
  }

  private String typed(byte[] object) {
    return "{\"kind\":\"%s\",\"apiVersion\":\"%s\",".formatted(kind.kind, kind.apiVersion())
        + new String(object, 1, object.length - 1, UTF_8);
  }

  void answer(HttpServerRequest request) {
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
      int to = (int) Math.min(objects.size(), from + number(request, "limit", objects.size()));
      page = List.copyOf(objects.subList(from, to));
      next = to < objects.size() ? "" + to : "";
    }
    Buffer chunk =
        Buffer.buffer(
            "{\"kind\":\"%sList\",\"apiVersion\":\"%s\",\"metadata\":{\"resourceVersion\":\"%d\",\"continue\":\"%s\"},\"items\":["
                .formatted(kind.kind, kind.apiVersion(), version(), next));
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

  static <R> R join(Future<R> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }
}
