package io.github.kubeinformer.benchmarks;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * Serves generated objects over plain HTTP on loopback, for sizes and rates that a real API server
 * on the same machine cannot reach.
 */
final class ReplayServer implements AutoCloseable {

  private final Vertx vertx = Vertx.vertx();
  private final ExecutorService responders = Executors.newCachedThreadPool();
  private final Path folder = Files.createTempDirectory("replay");
  private final int port;

  private final Map<String, Replay> resources = new ConcurrentHashMap<>();

  private final Duration writeDelay;

  ReplayServer() throws IOException {
    this(Duration.ofMillis(1));
  }

  /** A write of a status takes this long, as it would behind a slow webhook. */
  ReplayServer(Duration writeDelay) throws IOException {
    this.writeDelay = writeDelay;
    port =
        Replay.join(vertx.createHttpServer().requestHandler(this::answer).listen(0, "127.0.0.1"))
            .actualPort();
  }

  Path kubeconfig() throws IOException {
    return kubeconfig(port);
  }

  /** Returns one for any loopback port. */
  Path kubeconfig(int at) throws IOException {
    return Files.writeString(
        folder.resolve(at + ".yaml"),
        """
        current-context: c
        clusters: [{name: c, cluster: {server: "http://127.0.0.1:%d"}}]
        users: [{name: u, user: {token: none}}]
        contexts: [{name: c, context: {cluster: c, user: u}}]
        """
            .formatted(at));
  }

  Replay serve(Kind kind, List<byte[]> objects) {
    Replay replay = new Replay(kind, objects, responders);
    resources.put(kind.plural, replay);
    return replay;
  }

  private void writeStatus(HttpServerRequest request, Buffer patch) {
    // The path ends in PLURAL/NAME/status.
    String[] path = request.path().split("/", -1);
    String written =
        requireNonNull(resources.get(path[path.length - 3]))
            .writeStatus(
                path[path.length - 2],
                JsonMapper.shared().readTree(patch.getBytes()).path("status"));
    request.response().putHeader("Content-Type", "application/json").end(written);
  }

  private void answer(HttpServerRequest request) {
    if (request.method().name().equals("PATCH") && request.path().endsWith("/status")) {
      request
          .body()
          .onSuccess(
              patch -> vertx.setTimer(writeDelay.toMillis(), timer -> writeStatus(request, patch)));
      return;
    }
    Replay replay = resources.get(StringUtils.getFilename(request.path()));
    if (replay == null) {
      request.response().setStatusCode(404).end();
    } else {
      replay.answer(request);
    }
  }

  @Override
  public void close() throws IOException {
    responders.shutdownNow();
    Replay.join(vertx.close());
    FileSystemUtils.deleteRecursively(folder);
  }
}
