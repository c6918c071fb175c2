package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import java.io.File;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * What a client, or this starter with one informer and handler, adds to a Boot application's start.
 */
final class StartUp {
  private StartUp() {}

  @EnableAutoConfiguration
  @Configuration(proxyBeanMethods = false)
  static class Plain {
    public static void main(String[] arguments) throws ClassNotFoundException {
      long began = System.nanoTime();
      new SpringApplicationBuilder(Plain.class, Class.forName(arguments[0]))
          .bannerMode(Banner.Mode.OFF)
          .web(WebApplicationType.NONE)
          .properties(
              "informers.client.kubeconfig=" + arguments[1],
              "informers.watch.pods.all-namespaces=true")
          .run();
      System.out.println(System.nanoTime() - began);
    }
  }

  static class WithClient {
    @Bean
    KubernetesClient client(@Value("${informers.client.kubeconfig}") File kubeconfig) {
      return new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(kubeconfig)).build();
    }
  }

  static class WithHandler {
    @InformerHandler
    void changed(InformerEvent<Pod> event) {}
  }

  static void measure(Size size, Results results) throws IOException {
    try (ReplayServer server = new ReplayServer()) {
      server.serve(Kind.PODS, Served.of(Pods.services(10)));
      // Differences of short times are noisy, so this takes more rounds than the other cases.
      for (int round = 0; round < size.rounds() * size.rounds(); round++) {
        double plain = seconds(Plain.class, server);
        results.add("Start-up of a plain Boot application, s", plain);
        String added = "Added to it by the starter, or by a bare client bean, s";
        results.add(added, Contender.Name.FABRIC8, seconds(WithClient.class, server) - plain);
        results.add(added, seconds(WithHandler.class, server) - plain);
      }
    }
  }

  private static double seconds(Class<?> bean, ReplayServer server) throws IOException {
    String classPath =
        Stream.of(Fork.CLASS_PATH.split(File.pathSeparator))
            .filter(
                entry -> bean == WithHandler.class || !entry.matches(".*autoconfigure.target.*"))
            .collect(Collectors.joining(File.pathSeparator));
    try (Fork fork =
        new Fork(RealCases.HEAP, classPath, Plain.class, bean.getName(), server.kubeconfig())) {
      return fork.answer()[0] / 1e9;
    }
  }
}
