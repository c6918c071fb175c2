package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Wire;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;

@SideBySide
@Patient
@Order(3)
class EveryChangeIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private final String ns = CLUSTER.namespace();

  static class Exporter {
    final Map<String, List<String>> states = new ConcurrentHashMap<>();

    @InformerHandler(everyChange = true)
    void export(InformerEvent<Pod> event) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      states
          .computeIfAbsent(event.key().name(), name -> new CopyOnWriteArrayList<>())
          .add(
              event.type()
                  + " "
                  + event.resource().getMetadata().getLabels().get("step")
                  + (event.afterGap() ? " after a gap" : ""));
    }
  }

  @Test
  void exporterWithASlowSinkSeesEveryStateInOrder() {
    try (App app = new App(CLUSTER.connection(ns), "informers.watch.pods=").with(Exporter.class)) {
      app.synced("pods");
      for (int i = 0; i < 100; i++) {
        Pod pod =
            new PodBuilder()
                .withNewMetadata()
                .withNamespace(ns)
                .withName("p" + i)
                .addToLabels("step", "0")
                .endMetadata()
                .withNewSpec()
                .addNewContainer()
                .withName("c")
                .withImage("c")
                .endContainer()
                .endSpec()
                .build();
        pod = CLUSTER.admin.resource(pod).create();
        for (int step = 1; step <= 4; step++) {
          pod = CLUSTER.admin.resource(Samples.labelled(pod, Map.of("step", "" + step))).update();
        }
        CLUSTER.admin.resource(pod).withGracePeriod(0).delete();
      }

      // The server announces a pod's deletion before it removes it.
      List<String> life =
          List.of(
              "ADDED 0",
              "UPDATED 1",
              "UPDATED 2",
              "UPDATED 3",
              "UPDATED 4",
              "UPDATED 4",
              "DELETED 4");
      eventually(
          () ->
              assertThat(app.getBean(Exporter.class).states.values())
                  .hasSize(100)
                  .containsOnly(life));
    }
  }

  /** Its sink is blocked until the other handler has heard of the last change. */
  static class Blocked {
    private final CountDownLatch sink = new CountDownLatch(1);
    private final Map<ResourceKey, Integer> last = new HashMap<>();
    @Autowired Informer<ConfigMap> informer;

    public static void main(String[] settings) {
      new App(
              List.of(settings),
              "informers.watch.configmaps=",
              "informers.handlers.backlog-limit=16MB")
          .with(Blocked.class)
          .synced("configmaps");
      System.out.println("synced");
    }

    @InformerHandler
    void other(InformerEvent<ConfigMap> event) {
      if (event.key().name().equals("end")) {
        System.out.println(
            "overflowing: "
                + informer.status().handlers().stream().filter(HandlerStatus::overflowing).count());
        sink.countDown();
      }
    }

    @InformerHandler(everyChange = true)
    void export(InformerEvent<ConfigMap> event) throws InterruptedException {
      sink.await();
      int step = Integer.parseInt(event.resource().getData().get("value"));
      boolean lost = step != Objects.requireNonNullElse(last.put(event.key(), step), 0) + 1;
      System.out.println(
          event.key().name()
              + " at "
              + step
              + (lost ? " lost" : "")
              + (event.afterGap() ? " flagged" : "")
              + ".");
    }
  }

  @Test
  void blockedSinkCostsNoMoreThanTheLimitAndEachLossIsFlagged() throws Exception {
    try (Jvm app = new Jvm(Blocked.class, "64m", CLUSTER.connection(ns))) {
      Waits.within(Duration.ofMinutes(2)).until(() -> app.output().contains("synced"));
      String megabyte = Samples.noise(1, 750_000);
      HttpClient http = CLUSTER.http();
      for (int i = 0; i < 3; i++) {
        ConfigMap large = Samples.configMap(ns, "c" + i, "1");
        large.getData().put("noise", megabyte);
        CLUSTER.put(large);
      }
      // Only the watch carries each whole state, since encrypting them is most of this test's cost.
      for (int i = 3; i < 120; i++) {
        HttpRequest patch =
            HttpRequest.newBuilder(
                    URI.create(
                        RealCluster.url(CLUSTER.port())
                            + "/api/v1/namespaces/"
                            + ns
                            + "/configmaps/c"
                            + i % 3))
                .header("Authorization", "Bearer " + CLUSTER.token("admin"))
                .header("Content-Type", "application/merge-patch+json")
                .header("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1")
                .method(
                    "PATCH",
                    HttpRequest.BodyPublishers.ofString(
                        Wire.json("{'data':{'value':'%d'}}", i / 3 + 1)))
                .build();
        assertThat(http.send(patch, HttpResponse.BodyHandlers.discarding()).statusCode())
            .isEqualTo(200);
      }
      CLUSTER.put(ns, "end", "1");

      eventually(
          () ->
              assertThat(app.output())
                  .contains(
                      "overflowing: 1",
                      "c0 at 40 lost flagged.",
                      "c1 at 40 lost flagged.",
                      "c2 at 40 lost flagged.",
                      "c0 at 5.")
                  .doesNotContain("lost."));
      assertThat(app.process.isAlive()).isTrue();
    } finally {
      CLUSTER.admin.configMaps().inNamespace(ns).delete();
    }
  }
}
