package io.github.kubeinformer.internal.client.kubeconfig;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.github.kubeinformer.testing.Logs;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SharedVertxTest {
  @AutoClose private final Logs logs = new Logs("io");
  @AutoClose private final SharedVertx vertx = SharedVertx.forManyClusters();
  @AutoClose private final HttpClient client = vertx.backends().newBuilder().build();

  @AutoClose
  private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());

  SharedVertxTest() throws IOException {}

  private CompletableFuture<?> post(int bytes) {
    return client.sendAsync(
        client
            .newHttpRequestBuilder()
            .uri("http://127.0.0.1:" + server.getLocalPort())
            .post("text/plain", "x".repeat(bytes))
            .build(),
        String.class);
  }

  /** A cluster that is removed just as a request starts does the same, but only by chance. */
  @Test
  void connectionThatClosesDuringAWriteFailsTheRequestAndLogsNoError() throws IOException {
    CompletableFuture<?> answer = post(16 * 1024 * 1024);
    try (Socket unread = server.accept()) {
      assertThat(unread.getInputStream().read()).isEqualTo('P');
      client.close();
      unread.setSoLinger(true, 0);
    }

    eventually(() -> assertThat(answer).isCompletedExceptionally());
    throughout(
        Duration.ofSeconds(1), () -> assertThat(logs.with("Promise already completed")).isEmpty());
  }

  @Test
  void anyOtherFailureOnANetworkThreadIsStillLogged() throws IOException {
    client
        .consumeBytes(
            client.newHttpRequestBuilder().uri("http://127.0.0.1:" + server.getLocalPort()).build(),
            (chunks, body) ->
                Vertx.currentContext()
                    .runOnContext(
                        none -> {
                          throw new IllegalStateException("on purpose");
                        }))
        .thenAccept(response -> response.body().consume());
    try (Socket socket = server.accept()) {
      assertThat(socket.getInputStream().read()).isEqualTo('G');
      socket
          .getOutputStream()
          .write("HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nx".getBytes(UTF_8));

      eventually(
          () -> assertThat(logs.with("on purpose")).singleElement().asString().startsWith("ERROR"));
    }
  }
}
