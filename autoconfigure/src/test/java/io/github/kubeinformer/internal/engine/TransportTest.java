package io.github.kubeinformer.internal.engine;

import static io.github.kubeinformer.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A plain HTTP server on a real socket, which refuses WebSocket upgrades. */
class TransportTest {

  private static final InformerSpec<Widget> WIDGETS = InformerSpec.of(Widget.class);
  private static final int OBJECTS = 2000;
  private static final String PADDING = "x".repeat(100_000);

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1000);
  private final List<String> connection =
      List.of("informers.client.master-url=http://127.0.0.1:" + server.getAddress().getPort());

  TransportTest() throws IOException {
    server.createContext("/", this::answer);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    if (exchange.getRequestHeaders().containsKey("Upgrade")) {
      exchange.sendResponseHeaders(503, -1);
      return;
    }
    exchange.sendResponseHeaders(200, 0);
    PrintStream body = new PrintStream(exchange.getResponseBody(), true, UTF_8);
    if (exchange.getRequestURI().getQuery().contains("watch=true")) {
      body.print(Wire.event("ADDED", Wire.widget("watched", 11)));
      return;
    }
    body.print("{\"items\":[" + Wire.widget("listed", 1));
    for (int i = 2; i < OBJECTS && exchange.getRequestURI().getPath().contains("/large/"); i++) {
      body.print("," + Wire.widget("w" + i, "u", 1, 1, 1, "\"" + PADDING + "\""));
    }
    body.print("],\"metadata\":{\"resourceVersion\":\"10\"}}");
    exchange.close();
  }

  @Test
  void hundredsOfWatchesNeedNoUpgradeAndNoThreadEach() {
    try (App app = App.start(connection)) {
      int before = Thread.getAllStackTraces().size();
      List<CloseableInformer<Widget>> informers =
          IntStream.range(0, 200).mapToObj(i -> app.open(WIDGETS.inNamespaces("n" + i))).toList();
      eventually(
          () -> assertThat(informers).allMatch(informer -> informer.status().objectCount() == 2));
      eventually(
          () ->
              assertThat(Thread.getAllStackTraces().size())
                  .isLessThan(before + 10 + 3 * Runtime.getRuntime().availableProcessors()));
    }
  }

  @Test
  void responseOf200MegabytesPassesThroughAHeapOf48() throws Exception {
    try (Jvm jvm = new Jvm(Reader.class, "48m", connection)) {
      jvm.awaitSuccess();
    }
  }

  static class Reader {
    public static void main(String[] connection) {
      try (App app = App.start(List.of(connection))) {
        Informer<Widget> informer = app.open(WIDGETS.inNamespaces("large"));
        eventually(() -> assertThat(informer.status().objectCount()).isEqualTo(OBJECTS));
      }
    }
  }
}
