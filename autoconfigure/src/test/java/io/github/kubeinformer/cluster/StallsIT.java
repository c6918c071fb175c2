package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.awaitProblem;
import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.controlplane.Ports;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Watches that fail without an error, and trouble that must stay where it is. */
@SideBySide
@Order(3)
@Patient
class StallsIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private final String ns = CLUSTER.namespace();
  private final CountDownLatch unblocked = new CountDownLatch(1);
  @AutoClose private final Gateway gateway = new Gateway(CLUSTER);
  @AutoClose private App app;

  StallsIT() throws Exception {}

  @ParameterizedTest
  @EnumSource(names = {"DROP_BODY", "DROP_BODY_AND_RESET"})
  void watchesThatLoseTheirBodyAreStaleAndCounted(Gateway.Treatment treatment) {
    gateway.treat("watch=true", treatment);
    app = App.start(gateway.connection(ns), "informers.watch.configmaps=");
    Informer<ConfigMap> informer = app.synced("configmaps");
    CLUSTER.put(ns, "missed", "1");

    Waits.awaitState(informer, InformerState.STALE);
    assertThat(informer.status().problem().orElseThrow().toString())
        .contains("closed early", "proxy");
    assertThat(((CachedInformer<?>) informer).lifecycle().figures().traffic().errors())
        .isPositive();

    gateway.heal();
    CLUSTER.awaitEqual(ns, informer);
  }

  @Test
  void watchesLastAsLongAsTheSettingSays() {
    app =
        App.start(
            gateway.connection(ns), "informers.longest-watch=5m", "informers.watch.configmaps=");

    eventually(
        () ->
            assertThat(gateway.requests)
                .anyMatch(request -> request.matches(".*timeoutSeconds=(2[4-9].|300)&.*")));
  }

  private String blockingProjection(ConfigMap object) {
    assertThatCode(unblocked::await).doesNotThrowAnyException();
    return "";
  }

  static class Indexes {
    final Semaphore leave = new Semaphore(0);

    @InformerIndex
    String blockingIndex(ConfigMap object) {
      leave.acquireUninterruptibly();
      return "";
    }
  }

  @Test
  void blockedProjectionsAndIndexMethodsAreNamedAndHoldUpNoOtherInformer() {
    app = new App(CLUSTER.connection(ns), "informers.watch.configmaps=").with(Indexes.class);
    Informer<ConfigMap> indexed = app.synced("configmaps");
    InformerSpec<ConfigMap> spec = InformerSpec.of(ConfigMap.class);
    // More watches than the pool has threads on any machine.
    List<CloseableInformer<ConfigMap>> projected =
        IntStream.range(0, 9).mapToObj(i -> app.open(spec.withLabelSelector("!a" + i))).toList();
    Informer<ConfigMap> other = app.open(spec.withLabelSelector("!other"));
    for (Informer<ConfigMap> informer : projected) {
      Waits.join(informer.whenSynced());
      informer.view(this::blockingProjection);
    }

    try {
      CLUSTER.put(ns, "a", "1");
      Stream.concat(projected.stream(), Stream.of(indexed))
          .forEach(informer -> Waits.awaitState(informer, InformerState.STALE));
      awaitProblem(indexed, "blocked in " + Indexes.class.getName() + ".blockingIndex");
      projected.forEach(informer -> awaitProblem(informer, "StallsIT.blockingProjection"));
      CLUSTER.put(ns, "b", "1");
      CLUSTER.awaitEqual(ns, other);
    } finally {
      unblocked.countDown();
      app.getBean(Indexes.class).leave.release(100);
    }

    CLUSTER.awaitEqual(ns, indexed);
    projected.forEach(informer -> CLUSTER.awaitEqual(ns, informer));
  }

  @ParameterizedTest
  @EnumSource(names = {"FAIL", "HANG"})
  void selectedNamespaceThatCannotBeListedHoldsNeitherReadinessNorARelist(
      Gateway.Treatment treatment) {
    Map<String, String> label = Map.of("team", ns);
    String healthy = CLUSTER.namespace(label);
    String troubled = CLUSTER.namespace(label);
    CLUSTER.put(healthy, "a", "1");
    gateway.treat("/" + troubled + "/", treatment);

    app =
        App.start(
            gateway.connection(ns), "informers.watch.configmaps.namespace-selector=team=" + ns);
    Informer<ConfigMap> informer = app.synced("configmaps");

    assertThat(app.isReady()).isTrue();
    assertThat(informer.keys()).containsExactly(new ResourceKey(healthy, "a"));
    assertThat(informer.status().problems())
        .map(InformerProblem::namespace)
        .contains(Optional.of(troubled));

    gateway.treat("/" + healthy + "/configmaps\\?limit=500", Gateway.Treatment.HANG);
    CompletionStage<Void> relisted = informer.relist();
    CLUSTER.label(healthy, Map.of());
    Waits.join(relisted);
  }

  @Test
  void hangingListsHoldUpNoOtherInformer() {
    gateway.treat("/secrets", Gateway.Treatment.HANG);
    app = App.start(gateway.connection(ns), "informers.watch.secrets.namespaces=a,b,c,d");
    eventually(() -> assertThat(gateway.requests).hasSizeGreaterThanOrEqualTo(4));

    Informer<ConfigMap> unrelated = app.open(InformerSpec.of(ConfigMap.class));
    Waits.join(unrelated.whenSynced());
    Waits.join(unrelated.relist());

    assertThat(app.informer("secrets").status().problems()).as("none has timed out yet").isEmpty();
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "NGINX", matches = ".+")
  void nginxWithItsDefaultBufferingIsWorkedWithAndNamed(@TempDir Path folder) throws Exception {
    int port = Ports.free();
    Path config =
        Files.writeString(
            folder.resolve("nginx.conf"),
            """
            daemon off; master_process off; pid nginx.pid; events {}
            http {
              access_log off;
              client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
              uwsgi_temp_path t; scgi_temp_path t;
              server {
                listen 127.0.0.1:%d;
                location / { proxy_pass %s; }
                # On a busy machine, the API server may be too slow to count as alive.
                location = /livez { return 200; }
              }
            }
            """
                .formatted(port, RealCluster.url(CLUSTER.port())));
    Process nginx =
        new ProcessBuilder(
                System.getenv("NGINX"), "-e", "stderr", "-p", folder + "/", "-c", config.toString())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("nginx.log").toFile())
            .start();
    try (Logs logs = new Logs()) {
      app =
          App.start(
              List.of(
                  "informers.client.master-url=http://127.0.0.1:" + port,
                  "informers.client.token=" + CLUSTER.token("admin")),
              "informers.watch.configmaps.namespaces=" + ns);
      Informer<ConfigMap> informer = app.synced("configmaps");

      eventually(
          () ->
              assertThat(logs.with("'" + ns + "' are answered only when they end"))
                  .singleElement()
                  .asString()
                  .contains("proxy_buffering off"));
      for (String value : List.of("1", "2", "3")) {
        CLUSTER.put(ns, "a", value);
        CLUSTER.awaitEqual(ns, informer);
      }
      assertThat(app.states("configmaps")).containsExactly(InformerState.SYNCED);
    } finally {
      nginx.destroyForcibly().onExit().join();
    }
  }
}
