package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.testing.WebApp;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.DefaultValue;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The settings, meters and fields that the release's manual shows, as "released" lists them. */
class ReleaseTest {

  private static HttpServer server;
  private static WebApp app;
  private static WebApp fleet;

  /** Some fields show only while a call fails, or runs. */
  static class Handlers {
    final Semaphore leave = new Semaphore(0);

    @InformerHandler
    void failing(InformerEvent<Widget> event) throws IOException {
      throw new IOException("failing on purpose");
    }

    @InformerHandler
    void running(InformerEvent<Widget> event) throws InterruptedException {
      leave.acquire();
    }

    @InformerHandler(leaderOnly = true)
    void leading(InformerEvent<Widget> event) {}

    @InformerHandler(sharded = true, everyChange = true)
    void sharing(InformerEvent<Widget> event) {}

    @InformerReconciler
    void reconcile(Widget widget) {}
  }

  @BeforeAll
  static void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", ReleaseTest::answer);
    server.start();
    app = start("informers.watch.pods.readiness=ignore");
    ((Informer<?>) app.context.getBean("pods"))
        .subscribe(HandlerOptions.defaults().named("early"), event -> {});
    fleet =
        start(
            "informers.watch.widgets.all-clusters=true",
            "informers.cluster-secrets.label-selector=cluster");
  }

  private static WebApp start(String... settings) {
    return new WebApp(
        List.of(
            "informers.client.master-url=http://127.0.0.1:" + server.getAddress().getPort(),
            "informers.client.namespace=ns",
            "spring.application.name=shop",
            "management.endpoints.web.exposure.include=health,informers",
            "informers.watch.widgets.type=" + Widget.class.getName()),
        List.of(Handlers.class),
        settings);
  }

  /** Serves two widgets, of which one does not fit, and an empty Secret. It refuses all else. */
  private static void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    if (!path.endsWith("/widgets") && !path.endsWith("/secrets")) {
      exchange.sendResponseHeaders(403, -1);
      return;
    }
    exchange.sendResponseHeaders(200, 0);
    if (!exchange.getRequestURI().getQuery().contains("watch=true")) {
      String misfit = Wire.widget("misfit", "u", 2, 1, "\"large\"", 0);
      String secret =
          Wire.json("{'metadata':{'namespace':'ns','name':'empty','resourceVersion':'1'}}");
      String list =
          path.endsWith("/secrets")
              ? Wire.list(2, "", secret)
              : Wire.list(2, "", Wire.widget("w", 1), misfit);
      exchange.getResponseBody().write(list.getBytes(UTF_8));
      exchange.close();
    } else {
      exchange.getResponseBody().flush();
    }
  }

  @AfterAll
  static void stop() {
    for (WebApp each : List.of(app, fleet)) {
      each.context.getBean(Handlers.class).leave.release();
      each.close();
    }
    server.stop(0);
  }

  private static List<String> released(String name) throws IOException {
    return Files.readAllLines(Path.of("src/test/resources/released", name + ".txt"));
  }

  @Test
  void settingsKeepTheirNamesAndDefaults() throws IOException {
    assertThat(settings("informers", Settings.Properties.class)).containsAll(released("settings"));
  }

  private static Stream<String> settings(String prefix, Class<?> section) {
    Map<String, String> entries = Map.of("watch", ".pods", "clusters", ".east");
    return Key.of(section).stream()
        .flatMap(
            key -> {
              String name = prefix + "." + key.name();
              return key.section()
                  .map(inner -> settings(name + entries.getOrDefault(key.name(), ""), inner))
                  .orElseGet(() -> Stream.of((name + " " + defaultOf(key)).strip()));
            });
  }

  private static String defaultOf(Key key) {
    DefaultValue stated = key.declaration().getAnnotation(DefaultValue.class);
    if (stated != null) {
      return String.join(",", stated.value());
    }
    return key.type() == boolean.class ? "false" : "";
  }

  /** A new tag breaks too: it splits a series, and queries that match on all tags find nothing. */
  @Test
  void metersKeepTheirNamesKindsAndTags() {
    eventually(
        () ->
            assertThat(List.of(app, fleet))
                .flatMap(each -> each.context.getBean(MeterRegistry.class).getMeters())
                .map(meter -> describe(meter.getId()))
                .containsAll(released("meters")));
  }

  private static String describe(Meter.Id id) {
    return id.getName()
        + " "
        + id.getType()
        + " "
        + id.getTags().stream().map(Tag::getKey).toList()
        + (id.getBaseUnit() == null ? "" : " " + id.getBaseUnit());
  }

  @Test
  void endpointKeepsItsFields() {
    eventually(() -> assertThat(fields("informers")).containsAll(released("endpoint")));
  }

  @Test
  void healthKeepsItsFields() {
    eventually(() -> assertThat(fields("health/informers")).containsAll(released("health")));
  }

  private static Stream<String> fields(String path) throws IOException, InterruptedException {
    return Stream.of(app.get("/actuator/" + path), fleet.get("/actuator/" + path))
        .flatMap(answer -> fields("", JsonMapper.shared().readTree(answer.body())));
  }

  private static Stream<String> fields(String path, JsonNode node) {
    if (node.isObject()) {
      return node.propertyStream()
          .flatMap(field -> fields(path + "." + field.getKey(), field.getValue()));
    }
    return node.isArray()
        ? node.valueStream().flatMap(item -> fields(path + "[]", item))
        : Stream.of(path + " " + node.getNodeType());
  }
}
