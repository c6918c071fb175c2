package io.github.kubeinformer.benchmarks;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.StringUtils;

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

  ReplayServer() throws IOException {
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

  private void answer(HttpServerRequest request) {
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
