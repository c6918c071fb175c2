package io.github.kubeinformer.testing;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A whole Boot application with a web server and Actuator, on a free loopback port. */
public final class WebApp implements AutoCloseable {

  @EnableAutoConfiguration
  static class Everything {}

  public final ConfigurableApplicationContext context;
  private final HttpClient http = HttpClient.newHttpClient();

  public WebApp(List<String> connection, List<Class<?>> beans, String... settings) {
    context =
        new SpringApplicationBuilder(beans.toArray(Class<?>[]::new))
            .sources(Everything.class)
            .bannerMode(Banner.Mode.OFF)
            .properties(
                "server.port=0",
                "server.address=127.0.0.1",
                "management.endpoint.health.show-details=always")
            .properties(connection.toArray(String[]::new))
            .properties(settings)
            .run();
  }

  public HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return send("GET", "local.server.port", path);
  }

  public HttpResponse<String> send(String method, String portProperty, String path)
      throws IOException, InterruptedException {
    URI uri =
        URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty(portProperty) + path);
    return http.send(
        HttpRequest.newBuilder(uri).method(method, HttpRequest.BodyPublishers.noBody()).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  public int probe(String group) throws IOException, InterruptedException {
    return get("/actuator/health/" + group).statusCode();
  }

  @Override
  public void close() {
    context.close();
  }
}
