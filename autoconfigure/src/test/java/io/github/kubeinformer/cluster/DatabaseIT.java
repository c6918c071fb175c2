package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.controlplane.ControlPlane;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Database;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Requests;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * An operator of databases that has no client of its own, under Kubernetes' own garbage collector.
 */
@SideBySide
class DatabaseIT {

  @RegisterExtension static final RealCluster CLUSTER = new RealCluster();

  private static Process collector;
  @TempDir private static Path folder;

  private final String ns = CLUSTER.namespace();
  private Requests requests;
  @AutoClose private App app;

  static class Databases {
    @InformerReconciler(condition = "Ready", timeout = "${timeout:0}", leaderOnly = false)
    void reconcile(Database database, Reconciliation run) throws InterruptedException {
      switch (database.getSpec().schema()) {
        case "throws" -> throw new IllegalStateException("private");
        case "hangs" -> new CountDownLatch(1).await();
        default -> build(database, run);
      }
    }

    private void build(Database database, Reconciliation run) {
      run.apply(
          Samples.secret(null, "db", "password", UUID.randomUUID().toString()),
          ApplyOption.ONCE,
          ApplyOption.RETAIN);
      run.apply(
          parse(
              PersistentVolumeClaim.class,
              "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"),
          ApplyOption.RETAIN);
      run.apply(parse(Service.class, "{clusterIP: None, selector: {app: db}}"));
      String pods = "{metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}}";
      if (!run.ready(
          run.apply(
              parse(
                  StatefulSet.class,
                  "{selector: {matchLabels: {app: db}}, template: " + pods + "}")))) {
        return;
      }
      String migration =
          "{template: {spec: {restartPolicy: Never, containers: [{name: %s, image: migrate}]}}}";
      run.ready(
          run.apply(
              parse(Job.class, migration.formatted(database.getSpec().schema())),
              ApplyOption.RECREATE));
      Stream.of(Secret.class, PersistentVolumeClaim.class, Job.class).forEach(run::prune);
    }

    private static <T extends HasMetadata> T parse(Class<T> type, String spec) {
      return new KubernetesSerialization().unmarshal("metadata: {name: db}\nspec: " + spec, type);
    }
  }

  @BeforeAll
  static void startTheGarbageCollector() throws IOException {
    Database.install(CLUSTER);
    Files.writeString(
        folder.resolve("kubeconfig"), CLUSTER.kubeconfig(CLUSTER.port(), CLUSTER.token("admin")));
    collector =
        program(
                "kube-controller-manager",
                "--controllers=garbagecollector",
                "--leader-elect=false",
                "--secure-port=0")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
  }

  @AfterAll
  static void stopTheGarbageCollector() {
    collector.destroyForcibly().onExit().join();
  }

  private static ProcessBuilder program(String name, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(ControlPlane.ASSETS, name).toString(),
                "--kubeconfig=" + folder.resolve("kubeconfig")));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).redirectErrorStream(true);
  }

  private String kubectl(String arguments) throws IOException {
    String all = arguments + " --namespace=" + ns + " --cache-dir=" + folder.resolve(ns);
    return new String(
        program("kubectl", all.split(" ")).start().getInputStream().readAllBytes(), UTF_8);
  }

  private void start(int stepsToLive, String... settings) {
    Optional.ofNullable(app).ifPresent(App::close);
    Requests own = new Requests();
    own.dieAfter(stepsToLive);
    requests = own;
    List<String> watched =
        new ArrayList<>(
            List.of(
                "spring.application.name=shop",
                "informers.watch.databases.type=" + Database.class.getName()));
    Stream.of("secrets", "persistentvolumeclaims", "services", "statefulsets", "jobs")
        .forEach(name -> watched.add("informers.watch." + name + "="));
    app = new App(watched, settings);
    app.registerBean(KubernetesClient.class, () -> own.client(CLUSTER, "admin", ns));
    app.with(Databases.class);
  }

  private <T extends HasMetadata> Resource<T> live(Class<T> type) {
    return CLUSTER.admin.resources(type).inNamespace(ns).withName("db");
  }

  private void setSchema(String schema) {
    CLUSTER.admin.resource(Database.of(ns, "db", schema)).serverSideApply();
  }

  private void setStatus(Class<? extends HasMetadata> type, String status) {
    eventually(() -> assertThat(live(type).get()).isNotNull());
    live(type)
        .subresource("status")
        .patch(PatchContext.of(PatchType.JSON_MERGE), Wire.json("{'status':" + status + "}"));
  }

  /** Plays the controllers that no process here is. */
  private void becomeReady() {
    setStatus(
        StatefulSet.class,
        "{'observedGeneration':1,'replicas':1,'readyReplicas':1,'updatedReplicas':1}");
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    setStatus(
        Job.class,
        "{'startTime':'%1$s','completionTime':'%1$s','conditions':[{'type':'SuccessCriteriaMet','status':'True'},{'type':'Complete','status':'True'}]}"
            .formatted(now));
    awaitReason("Reconciled");
  }

  private void awaitReason(String reason) {
    eventually(
        () -> {
          Database database = live(Database.class).get();
          assertThat(database.getStatus()).isNotNull();
          assertThat(database.getStatus().observedGeneration())
              .isEqualTo(database.getMetadata().getGeneration());
          assertThat(database.getStatus().conditions().get(0).getReason()).isEqualTo(reason);
        });
  }

  @Test
  void kubectlFollowsAChildAThrowAndATimeoutAndShowsWhy() throws IOException {
    String wait = "wait --for=condition=Ready --timeout=0 database/db";
    start(Integer.MAX_VALUE, "timeout=4s");
    setSchema("one");
    awaitReason("ChildNotReady");
    assertThat(kubectl(wait)).doesNotContain("condition met");
    assertThat(kubectl("describe database/db"))
        .containsIgnoringWhitespaces("StatefulSet '" + ns + "/db' is not ready");
    assertThat(live(Job.class).get()).as("one child after another").isNull();

    becomeReady();
    assertThat(kubectl(wait)).contains("condition met");

    for (Map.Entry<String, String> failure :
        List.of(Map.entry("throws", "ReconcileFailed"), Map.entry("hangs", "TimedOut"))) {
      setSchema(failure.getKey());
      awaitReason(failure.getValue());
      assertThat(kubectl(wait)).doesNotContain("condition met");
      eventually(
          () ->
              assertThat(kubectl("describe database/db"))
                  .containsPattern("Warning +" + failure.getValue())
                  .doesNotContain("private"));
    }
  }

  @Test
  void passwordAndClaimOutlastAKillAtEachStepAndTheirOwner() {
    setSchema("one");
    Set<Object> kept = new HashSet<>();
    for (int step = 0; step < 4; step++) {
      start(1);
      eventually(() -> assertThat(requests.isDead()).isTrue());
      kept.add(live(Secret.class).get().getData());
    }
    start(Integer.MAX_VALUE);
    becomeReady();
    String claim = live(PersistentVolumeClaim.class).get().getMetadata().getUid();

    live(Database.class).delete();
    eventually(
        () ->
            assertThat(
                    Stream.of(Service.class, StatefulSet.class, Job.class)
                        .map(type -> live(type).get()))
                .containsOnlyNulls());
    setSchema("one");
    becomeReady();

    assertThat(kept).containsExactly(live(Secret.class).get().getData());
    assertThat(live(PersistentVolumeClaim.class).get().getMetadata())
        .returns(claim, ObjectMeta::getUid)
        .returns(null, ObjectMeta::getDeletionTimestamp);
  }

  @Test
  void changedJobIsRemadeOnceAndAnInvalidChangeDeletesNothing() {
    start(Integer.MAX_VALUE);
    setSchema("one");
    becomeReady();

    setSchema("Not_a_name");
    awaitReason("ReconcileFailed");
    assertThat(requests.writes).noneMatch(write -> write.startsWith("DELETE"));

    live(Job.class)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            Wire.json("{'metadata':{'finalizers':['acme.test/hold']}}"));
    setSchema("two");
    awaitReason("Recreating");
    eventually(
        () ->
            assertThat(app.informer("databases").status().handlers().get(0))
                .returns(0, HandlerStatus::failing)
                .returns(0, HandlerStatus::backlog));
    live(Job.class)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE), Wire.json("{'metadata':{'finalizers':null}}"));
    awaitReason("ChildNotReady");
    becomeReady();

    assertThat(
            live(Job.class)
                .get()
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0)
                .getName())
        .isEqualTo("two");
    assertThat(requests.writes).containsOnlyOnce("DELETE jobs/db");
  }

  @Test
  void convergedDatabaseSendsNoStatusAndNoEventAfterARestart() {
    start(Integer.MAX_VALUE);
    setSchema("one");
    becomeReady();

    start(Integer.MAX_VALUE);

    Waits.join(
        app.getBean(Engine.class)
            .find("databases")
            .orElseThrow()
            .handlers()
            .list()
            .get(0)
            .whenCaughtUp());
    assertThat(requests.writes)
        .noneMatch(write -> write.matches(".*(databases|events|secrets|DELETE).*"));
  }
}
