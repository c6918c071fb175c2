package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerNotSyncedException;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** What a request gets that reads before the sync. This module has both web stacks. */
class NotSyncedTest {

  @EnableAutoConfiguration
  static class Application {
    @Bean
    Filter servletFilter(Informer<Pod> pods) {
      return (request, response, chain) -> {
        if (((HttpServletRequest) request).getRequestURI().equals("/filtered")) {
          pods.list();
        }
        chain.doFilter(request, response);
      };
    }

    @Bean
    WebFilter webFilter(Informer<Pod> pods) {
      return (exchange, chain) ->
          exchange.getRequest().getPath().value().equals("/filtered")
              ? Mono.fromRunnable(pods::list)
              : chain.filter(exchange);
    }

    /** It has the order of Boot's own, as one that replaces Boot's does. */
    @Bean
    @Order(-1)
    WebExceptionHandler ownErrors() {
      return (exchange, thrown) -> {
        if (thrown instanceof InformerNotSyncedException
            && "own".equals(exchange.getRequest().getURI().getQuery())) {
          exchange.getResponse().setStatusCode(HttpStatus.CONFLICT);
          return exchange.getResponse().setComplete();
        }
        return Mono.error(thrown);
      };
    }
  }

  @Profile("not-synced")
  @RestController
  record Reading(Informer<Pod> pods) {
    @GetMapping("/now")
    int now() {
      return pods.list().size();
    }

    @GetMapping("/later")
    CompletableFuture<Integer> later() {
      return CompletableFuture.supplyAsync(this::now);
    }

    @GetMapping("/wrapped")
    int wrapped() {
      return later().join();
    }

    @GetMapping("/broken")
    int broken() {
      throw new IllegalStateException("failing on purpose");
    }
  }

  @Profile("not-synced")
  @RestController
  record Handling(Informer<Pod> pods) {
    @GetMapping("/handled")
    int now() {
      return pods.list().size();
    }

    @ExceptionHandler(InformerNotSyncedException.class)
    ResponseEntity<Void> early() {
      return ResponseEntity.status(HttpStatus.CONFLICT).build();
    }
  }

  private final HttpClient http = HttpClient.newHttpClient();

  private String answer(ConfigurableApplicationContext app, String path) throws Exception {
    String port = app.getEnvironment().getProperty("local.server.port");
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(response.body()).as("keeps the reason to itself").doesNotContain("pods");
    return response.statusCode() + " " + response.headers().allValues("Retry-After");
  }

  @ParameterizedTest
  @EnumSource(names = {"SERVLET", "REACTIVE"})
  void isToldToTryAgainUnlessTheApplicationAnswers(WebApplicationType web) throws Exception {
    boolean reactive = web == WebApplicationType.REACTIVE;
    try (ServerSocket silent = new ServerSocket(0, 10, InetAddress.getByName("127.0.0.1"));
        ConfigurableApplicationContext app =
            new SpringApplicationBuilder(Application.class, Reading.class, Handling.class)
                .sources(reactive ? NettyReactiveWebServerFactory.class : Application.class)
                .web(web)
                .profiles("not-synced")
                .properties(
                    "spring.config.name=none",
                    "server.port=0",
                    "server.address=127.0.0.1",
                    "informers.client.master-url=http://127.0.0.1:" + silent.getLocalPort(),
                    "informers.watch.pods=")
                .run()) {
      for (String path : List.of("/now", "/later", "/wrapped", "/filtered")) {
        assertThat(answer(app, path)).as(path).isEqualTo("503 [1]");
      }
      assertThat(answer(app, "/handled")).isEqualTo("409 []");
      assertThat(answer(app, "/broken")).isEqualTo("500 []");
      if (reactive) {
        assertThat(answer(app, "/now?own")).isEqualTo("409 []");
      }
    }
  }
}
