package io.github.kubeinformer.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's Java compiles, and its links lead somewhere. This module has all that they need. */
class ManualTest {
  private static final String IMPORTS =
      """
      import static org.assertj.core.api.Assertions.assertThat;
      import io.fabric8.kubernetes.api.model.*;
      import io.fabric8.kubernetes.api.model.apps.Deployment;
      import io.fabric8.kubernetes.api.model.apps.StatefulSet;
      import io.fabric8.kubernetes.api.model.batch.v1.Job;
      import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
      import io.fabric8.kubernetes.api.model.gatewayapi.v1.HTTPRoute;
      import io.fabric8.kubernetes.api.model.gatewayapi.v1.HTTPRouteStatus;
      import io.fabric8.kubernetes.api.model.gatewayapi.v1.RouteParentStatus;
      import io.fabric8.kubernetes.api.model.networking.v1.Ingress;
      import io.fabric8.kubernetes.api.model.networking.v1.IngressClass;
      import io.fabric8.kubernetes.client.*;
      import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
      import io.fabric8.kubernetes.model.annotation.Group;
      import io.fabric8.kubernetes.model.annotation.Plural;
      import io.fabric8.kubernetes.model.annotation.Version;
      import io.github.kubeinformer.*;
      import io.github.kubeinformer.test.*;
      import io.micrometer.core.instrument.Gauge;
      import io.micrometer.core.instrument.MeterRegistry;
      import java.time.Duration;
      import java.util.*;
      import java.util.concurrent.*;
      import java.util.concurrent.atomic.*;
      import java.util.stream.Stream;
      import org.junit.jupiter.api.Test;
      import org.springframework.beans.factory.annotation.Autowired;
      import org.springframework.boot.SpringApplication;
      import org.springframework.boot.autoconfigure.SpringBootApplication;
      import org.springframework.boot.autoconfigure.ssl.SslBundleRegistrar;
      import org.springframework.boot.ssl.*;
      import org.springframework.boot.ssl.pem.*;
      import org.springframework.context.annotation.Bean;
      import org.springframework.context.annotation.Configuration;
      import org.springframework.http.codec.ServerSentEvent;
      import org.springframework.scheduling.annotation.Scheduled;
      import org.springframework.stereotype.Component;
      import org.springframework.web.bind.annotation.GetMapping;
      import org.springframework.web.bind.annotation.RestController;
      import reactor.adapter.JdkFlowAdapter;
      import reactor.core.publisher.Flux;
      """;

  static List<Path> pages() throws IOException {
    try (Stream<Path> top = Files.list(Path.of(".."));
        Stream<Path> docs = Files.list(Path.of("../docs"))) {
      return Stream.concat(top, docs).filter(file -> file.toString().endsWith(".md")).toList();
    }
  }

  static List<MatchResult> find(String pattern, Path page) throws IOException {
    return Pattern.compile(pattern).matcher(Files.readString(page)).results().toList();
  }

  /** A block with a package is a whole file. Any other gets a package of its own, and imports. */
  private static Path write(String block, String name, Path folder) throws IOException {
    Matcher type = Pattern.compile("(?m)^public class (\\w+)").matcher(block);
    return Files.writeString(
        Files.createDirectory(folder.resolve(name))
            .resolve((type.find() ? type.group(1) : name) + ".java"),
        block.startsWith("package ") ? block : "package " + name + ";" + IMPORTS + block);
  }

  @Test
  void javaCompiles(@TempDir Path folder) throws IOException {
    assertThat(compile(pages(), folder)).isGreaterThan(5);
  }

  /** Blocks are counted from 1, through all the pages that are compiled together. */
  static String packageOf(Path page, int block) {
    return page.getFileName().toString().replaceAll("\\W", "") + block;
  }

  /** Compiles the pages' Java into a folder, and returns how many blocks there are. */
  static int compile(List<Path> pages, Path folder) throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-proc:none",
                "-parameters",
                "-d",
                folder.toString(),
                "-cp",
                System.getProperty("java.class.path")));
    int blocks = 0;
    for (Path page : pages) {
      for (MatchResult block : find("(?s)```java\n(.*?)```", page)) {
        String name = packageOf(page, ++blocks);
        arguments.add(write(block.group(1), name, folder).toString());
      }
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));
    assertThat(status).as(errors.toString(UTF_8)).isZero();
    return blocks;
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksLeadSomewhere(Path page) throws IOException {
    for (MatchResult link : find("\\]\\(([^)#:]*)(?:#([^)]+))?\\)", page)) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).exists();
      if (link.group(2) != null) {
        assertThat(find("(?m)^#+ (.*)", target))
            .map(
                heading ->
                    heading
                        .group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
            .contains(link.group(2));
      }
    }
  }
}
