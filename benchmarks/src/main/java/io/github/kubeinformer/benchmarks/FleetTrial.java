package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.Pod;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/** A Boot application with a handler for the pods of all its clusters. */
final class FleetTrial implements Trial {
  private static final String HEAP = "256m";

  private final Semaphore calls = new Semaphore(0);
  private final long began = System.nanoTime();
  private final ConfigurableApplicationContext application;

  @EnableAutoConfiguration
  @Configuration(proxyBeanMethods = false)
  static class Inventory {
    private final Semaphore calls;

    Inventory(Semaphore calls) {
      this.calls = calls;
    }

    @InformerHandler
    void changed(InformerEvent<Pod> event) {
      calls.release();
    }
  }

  /** Takes a kubeconfig for each cluster, the application's own first. */
  FleetTrial(List<String> kubeconfigs) {
    ManagementFactory.getThreadMXBean().resetPeakThreadCount();
    SpringApplicationBuilder builder =
        new SpringApplicationBuilder(Inventory.class)
            .bannerMode(Banner.Mode.OFF)
            .web(WebApplicationType.NONE)
            .initializers(context -> context.getBeanFactory().registerSingleton("calls", calls))
            .properties(
                "logging.level.io.github.kubeinformer=error",
                "informers.client.kubeconfig=" + kubeconfigs.get(0),
                "informers.watch.pods.all-namespaces=true",
                "informers.watch.pods.all-clusters=true");
    for (int i = 1; i < kubeconfigs.size(); i++) {
      builder.properties("informers.clusters.c" + i + ".kubeconfig=" + kubeconfigs.get(i));
    }
    application = builder.run();
  }

  static void measure(Size size, Results results) throws IOException {
    int clusters = Math.max(10, size.watches() / 10);
    int pods = size.pods() / 100;
    try (ReplayServer server = new ReplayServer();
        Socket refusing = new Socket();
        ServerSocket silent = new ServerSocket(0, 1000, InetAddress.getLoopbackAddress())) {
      // This holds a port without listening on it.
      refusing.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      Replay replay = server.serve(Kind.PODS, Served.of(Pods.services(pods)));
      int unreachable = clusters / 10;
      List<Path> fleet =
          new ArrayList<>(Collections.nCopies(clusters - unreachable, server.kubeconfig()));
      for (int i = 0; i < unreachable; i++) {
        fleet.add(server.kubeconfig(i % 2 == 0 ? refusing.getLocalPort() : silent.getLocalPort()));
      }
      for (int round = 0; round < size.rounds(); round++) {
        long[] one = run(fleet.subList(0, 1), 1, replay, pods, size);
        long[] all = run(fleet, clusters - unreachable, replay, pods, size);
        String measure =
            "%d clusters of %d pods, %d unreachable, in -Xmx%s: "
                .formatted(clusters, pods, unreachable, HEAP);
        results.add(measure + "peak threads beyond one cluster's", (double) (all[0] - one[0]));
        results.add(measure + "live heap, MB", all[1] / 1e6);
        results.add(measure + "time until all pods are handled, s", all[2] / 1e9);
      }
    }
  }

  /** Every pod changes once, and then each watch has time to be renewed. */
  private static long[] run(List<Path> fleet, int reachable, Replay replay, int pods, Size size)
      throws IOException {
    try (Fork fork = Fork.trying(FleetTrial.class, HEAP, fleet.toArray())) {
      long handled = fork.ask("calls " + reachable * pods)[0];
      replay.update(0, pods);
      fork.ask("calls " + reachable * pods);
      long[] footprint = fork.ask("footprint " + size.seconds() * 5 / 2);
      return new long[] {footprint[0], footprint[1], handled};
    }
  }

  @Override
  public LongStream obey(String command, int count) throws InterruptedException {
    if (command.equals("calls")) {
      calls.acquire(count);
      return LongStream.of(System.nanoTime() - began);
    }
    TimeUnit.SECONDS.sleep(count);
    return LongStream.of(
        ManagementFactory.getThreadMXBean().getPeakThreadCount(), Gauges.liveHeap());
  }

  @Override
  public void close() {
    application.close();
  }
}
