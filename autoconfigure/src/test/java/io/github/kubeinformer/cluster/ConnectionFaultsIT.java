package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.awaitProblem;
import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Silence, refusals and credentials on real connections. How soon each is noticed is tested on
 * virtual time, in {@code PacingTest} and {@code EvidenceTest}.
 */
@SideBySide
@Order(3)
@Patient
class ConnectionFaultsIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private final String ns = CLUSTER.namespace();
  @AutoClose private final Relay relay = new Relay(CLUSTER.port());
  @AutoClose private App app;

  ConnectionFaultsIT() throws IOException {}

  private Informer<ConfigMap> start(String user, String... settings) {
    app =
        App.start(
            Stream.concat(
                    CLUSTER.connection(relay.port(), user, ns).stream(),
                    Stream.of("informers.watch.configmaps="))
                .toList(),
            settings);
    return app.informer("configmaps");
  }

  private void awaitCaughtUp(Informer<ConfigMap> informer, int objects) {
    eventually(() -> assertThat(informer.status().objectCount()).isEqualTo(objects));
    CLUSTER.awaitEqual(ns, informer);
  }

  @Test
  void watchThatGoesSilentIsCaughtUp() {
    Informer<ConfigMap> informer = start("admin");
    Recorder<ConfigMap> handler = Recorder.on(informer);
    // Several connections lie idle in the pool, and die with it.
    KubernetesClient client = app.getBean(KubernetesClient.class);
    IntStream.range(0, 4)
        .mapToObj(
            i ->
                CompletableFuture.runAsync(
                    () -> client.configMaps().list(), task -> new Thread(task).start()))
        .toList()
        .forEach(Waits::join);
    relay.silence();
    CLUSTER.put(ns, "missed", "1");

    awaitCaughtUp(informer, 1);
    CLUSTER.awaitEqual(ns, informer, handler);
    eventually(
        () ->
            assertThat(app.states("configmaps"))
                .containsExactly(InformerState.SYNCED, InformerState.STALE, InformerState.SYNCED));
    assertThat(app.stateChanges.get(1).problem().orElseThrow().message()).contains("went silent");
  }

  @Test
  void listThatGoesSilentIsCaughtUp() {
    IntStream.range(0, 5).forEach(i -> CLUSTER.put(ns, "c" + i, Samples.noise(i, 100_000)));
    relay.after(200_000, relay::silence);
    Informer<ConfigMap> informer = start("admin");
    eventually(() -> assertThat(relay.hasTrapSprung()).isTrue());
    awaitCaughtUp(informer, 5);
  }

  @Test
  void handshakeThatGoesSilentIsCaughtUp() {
    CLUSTER.put(ns, "a", "1");
    relay.silenceNext(1);
    awaitCaughtUp(start("admin"), 1);
  }

  @Test
  void ordinaryEndsOfWatchesAreNotStale() {
    Informer<ConfigMap> informer = start("admin");
    Waits.join(informer.whenSynced());
    Instant synced = informer.status().lastContact().orElseThrow();
    eventually(
        () ->
            assertThat(informer.status().lastContact().orElseThrow())
                .isAfter(synced.plusSeconds(30)));
    assertThat(app.states("configmaps")).containsExactly(InformerState.SYNCED);
  }

  @Test
  void objectRecreatedWhileDisconnectedIsDeletedAndThenAdded() {
    CLUSTER.put(ns, "a", "1");
    Informer<ConfigMap> informer = start("admin");
    Recorder<ConfigMap> handler = Recorder.on(informer);
    relay.setDown(true);
    CLUSTER.delete(ns, "a");
    CLUSTER.put(ns, "a", "2");
    relay.setDown(false);

    CLUSTER.awaitEqual(ns, informer, handler);
    assertThat(handler.seen())
        .containsExactly("ADDED a INITIAL", "DELETED a WATCH", "ADDED a WATCH");
  }

  @Test
  void refusalAtStartNamesTheMissingVerbResourceAndNamespace() {
    CLUSTER.put(ns, "a", "1");
    String user = CLUSTER.user();
    Informer<ConfigMap> informer = start(user);
    assertThat(
            awaitProblem(informer, "May not list configmaps in namespace '" + ns + "' (403)")
                .cure())
        .contains("Grant list and watch");
    CLUSTER.grant(user, ns, "configmaps", "list");
    assertThat(awaitProblem(informer, "May not watch configmaps").stage())
        .isEqualTo(InformerProblem.Stage.WATCH);
    assertThat(app.isReady()).isFalse();

    CLUSTER.grant(user, ns, "configmaps", "watch");
    CLUSTER.awaitEqual(ns, informer);
    assertThat(app.isReady()).isTrue();
  }

  @Test
  void revokedRightsAreStaleAndKeepTheCache() {
    CLUSTER.put(ns, "a", "1");
    String user = CLUSTER.user();
    Runnable revoke = CLUSTER.grant(user, ns, "configmaps", "list", "watch");
    Informer<ConfigMap> informer = start(user);
    CLUSTER.awaitEqual(ns, informer);
    revoke.run();
    Waits.awaitState(informer, InformerState.STALE);
    CLUSTER.put(ns, "b", "1");
    assertThat(informer.keys()).hasSize(1);

    CLUSTER.grant(user, ns, "configmaps", "list", "watch");
    CLUSTER.awaitEqual(ns, informer);
  }

  @ParameterizedTest
  @ValueSource(strings = {"token-file", "kubeconfig"})
  void rotatedCredentialsAreUsedWithoutARestart(String key, @TempDir Path folder)
      throws IOException {
    UnaryOperator<String> content =
        token -> key.equals("token-file") ? token + "\n" : CLUSTER.kubeconfig(relay.port(), token);
    Path file = Files.writeString(folder.resolve("credentials"), content.apply("expired"));
    Informer<ConfigMap> informer =
        start("admin", "informers.client.token=", "informers.client." + key + "=" + file);
    CLUSTER.put(ns, "a", "1");
    awaitProblem(informer, "rejects the credentials (401)");
    Files.writeString(file, content.apply(CLUSTER.token("admin")));
    CLUSTER.awaitEqual(ns, informer);
  }
}
