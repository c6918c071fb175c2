package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.awaitProblem;
import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A term begins only once the caches have caught up. The late informers reach the same server by
 * way of a relay, as a cluster of their own, so that the Leases are on time.
 */
@SideBySide
@Patient
class CatchUpIT extends ReplicasCase {
  @TempDir Path folder;

  CatchUpIT() throws IOException {}

  private WebApp withLateInformer() throws IOException {
    Path kubeconfig =
        Files.writeString(
            folder.resolve("far.yaml"), CLUSTER.inlineKubeconfig(relay.port(), "admin", ns));
    return new WebApp(
        settings(
            CLUSTER.port(),
            "admin",
            "informers.clusters.far.kubeconfig=" + kubeconfig,
            "informers.watch.late.resource=configmaps",
            "informers.watch.late.cluster=far"),
        List.of());
  }

  private String late() {
    return "configmaps in namespace '" + ns + "' in cluster 'far'";
  }

  @ParameterizedTest
  @EnumSource(Election.class)
  void handlerIsCalledForNothingUntilALateCacheHasCaughtUpAndTheReplicaSaysSo(Election mode)
      throws Exception {
    CLUSTER.put(ns, "a", "old");
    try (WebApp app = withLateInformer()) {
      Waits.join(informer(app.context, "late").whenSynced());
      Runnable release = relay.holdAnswers();
      CLUSTER.put(ns, "a", "new");
      List<String> calls = handle(app.context, "late", mode.options());

      String reason = "This replica is catching up with " + late();
      eventually(
          () ->
              assertThat(health(app))
                  .containsPattern(
                      "\"" + mode.healthDetail + "\":\\{[^}]*\"catchingUp\":\"" + reason));
      eventually(() -> assertThat(logs.with(reason)).isNotEmpty());
      assertThat(calls).isEmpty();

      release.run();
      eventually(() -> assertThat(calls).containsExactly("ADDED a=new"));
      assertThat(health(app)).doesNotContain("catchingUp");
    }
  }

  @ParameterizedTest
  @EnumSource(Election.class)
  void partThatCannotCatchUpHoldsUpOnlyItsOwnHandler(Election mode) throws Exception {
    CLUSTER.put(ns, "a", "old");
    try (App first = start();
        WebApp app = withLateInformer()) {
      List<String> earlier = handle(first, mode);
      eventually(() -> assertThat(earlier).isNotEmpty());
      Waits.join(informer(app.context, "late").whenSynced());
      Runnable release = relay.holdAnswers();
      CLUSTER.put(ns, "a", "new");
      List<String> timely = handle(app.context, mode);
      List<String> late = handle(app.context, "late", mode.options());
      first.close();

      eventually(() -> assertThat(timely).containsExactly("ADDED a=new"));
      assertThat(logs.with("This replica takes over without " + late())).isNotEmpty();
      assertThat(informer(app.context, "late").status().state()).isEqualTo(InformerState.STALE);
      throughout(Duration.ofSeconds(2), () -> assertThat(late).isEmpty());

      release.run();
      eventually(() -> assertThat(late).containsExactly("ADDED a=new"));
    }
  }

  @ParameterizedTest
  @EnumSource(Election.class)
  void replicaThatCannotCatchUpAtAllLetsAnotherTry(Election mode) throws Exception {
    CLUSTER.put(ns, "a", "old");
    String user = CLUSTER.user();
    CLUSTER.grant(user, ns, "leases", "get", "list", "create", "patch", "delete");
    Runnable revoke = CLUSTER.grant(user, ns, "configmaps", "list", "watch");
    try (WebApp blind =
            new WebApp(settings(CLUSTER.port(), user, "informers.longest-watch=5s"), List.of());
        App other = start()) {
      Informer<ConfigMap> informer = informer(blind.context, "configmaps");
      Waits.join(informer.whenSynced());
      revoke.run();
      awaitProblem(informer, "May not");
      CLUSTER.put(ns, "a", "new");
      List<String> blindCalls = handle(blind.context, mode);
      eventually(
          () -> assertThat(health(blind)).contains("\"catchingUp\":\"This replica is catching up"));
      List<String> calls = handle(other, mode);

      String reason =
          "cannot catch up with configmaps in namespace '"
              + ns
              + "', so it lets another try. May not";
      eventually(() -> assertThat(health(blind)).contains(reason));
      eventually(() -> assertThat(calls).containsExactly("ADDED a=new"));
      assertThat(logs.with(reason)).isNotEmpty();
      assertThat(blindCalls).isEmpty();
    }
  }
}
