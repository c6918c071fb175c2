package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The Lease itself, as others leave it and find it, with only the rights that the manual names. */
@SideBySide
@Order(2)
@Patient
class LeaseIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private final String ns = CLUSTER.namespace();
  private final String user = CLUSTER.user();
  private final Runnable revoke = CLUSTER.grant(user, ns, "leases", "get", "create", "patch");
  @AutoClose private final Logs logs = new Logs();

  LeaseIT() {
    CLUSTER.grant(user, ns, "configmaps", "list", "watch");
    CLUSTER.put(ns, "first", "1");
  }

  static class Replica {
    final List<String> calls = new CopyOnWriteArrayList<>();

    public static void main(String[] settings) {
      App app = new App(List.of(settings));
      app.registerShutdownHook();
      app.with(Replica.class).synced("configmaps");
      System.out.println("standing with " + Informer.class.getProtectionDomain().getCodeSource());
    }

    @InformerHandler(leaderOnly = true)
    void lead(InformerEvent<ConfigMap> event) {
      calls.add(event.key().name());
      System.out.println("call for " + event.key().name());
    }
  }

  private List<String> settings(int port) {
    return Stream.of(
            CLUSTER.connection(port, user, ns).stream(),
            Stream.of("lease=shop", "lease-duration=12s", "renew-deadline=9s", "retry-period=500ms")
                .map(key -> "informers.leader-election." + key),
            Stream.of("informers.watch.configmaps="))
        .flatMap(part -> part)
        .toList();
  }

  private App start() {
    return new App(settings(CLUSTER.port())).with(Replica.class);
  }

  private static List<String> calls(App app) {
    return app.getBean(Replica.class).calls;
  }

  private LeaseSpec lease() {
    return CLUSTER.admin.leases().inNamespace(ns).withName("shop").get().getSpec();
  }

  private void patch(String spec) {
    CLUSTER
        .admin
        .leases()
        .inNamespace(ns)
        .withName("shop")
        .patch(PatchContext.of(PatchType.JSON_MERGE), Wire.json("{'spec':" + spec + "}"));
  }

  /** Checks something while the holder renews for longer than the Lease's duration. */
  private void throughRenewals(ThrowingRunnable assertion) {
    throughout(Duration.ofSeconds(14), assertion);
  }

  @Test
  void emptyLeaseIsTakenWithoutTheRightToCreateAndIsReleasedWithNoHolder() {
    revoke.run();
    CLUSTER.grant(user, ns, "leases", "get", "patch");
    CLUSTER.post(
        "/apis/coordination.k8s.io/v1/namespaces/" + ns + "/leases",
        Wire.json("{'metadata':{'name':'shop'}}"));

    try (App app = start()) {
      eventually(() -> assertThat(calls(app)).containsExactly("first"));
      assertThat(lease().getHolderIdentity()).isNotEmpty();
    }

    assertThat(lease().getHolderIdentity()).isNull();
  }

  @Test
  void leaseThatAnotherHasTakenEndsTheTermAndIsLoggedAsThat() {
    try (App app = start()) {
      eventually(() -> assertThat(calls(app)).isNotEmpty());

      patch("{'holderIdentity':'usurper','leaseDurationSeconds':3600}");

      eventually(
          () ->
              assertThat(logs.with("'" + ns + "/shop'"))
                  .last()
                  .isEqualTo(
                      "WARN No longer the leader: 'usurper' has taken Lease '" + ns + "/shop'."));
      CLUSTER.put(ns, "second", "1");
      throughout(Duration.ofSeconds(2), () -> assertThat(calls(app)).containsExactly("first"));
    }
  }

  @Test
  void leaseThatHasLostItsAcquireTimeIsStillRenewed() {
    try (App app = start()) {
      eventually(() -> assertThat(calls(app)).isNotEmpty());

      patch("{'acquireTime':null,'renewTime':null}");

      eventually(() -> assertThat(lease().getRenewTime()).isNotNull());
    }
  }

  @Test
  void refusedRenewalsAreOneLineAndShowInHealth() throws Exception {
    try (WebApp web = new WebApp(settings(CLUSTER.port()), List.of(Replica.class))) {
      eventually(() -> assertThat(web.context.getBean(Replica.class).calls).isNotEmpty());

      revoke.run();

      eventually(() -> assertThat(logs.with("could not renew Lease '" + ns + "/")).hasSize(1));
      assertThat(logs.with("'" + ns + "/shop'")).noneMatch(line -> line.contains("\tat "));
      assertThat(logs.with("May not use Lease '" + ns + "/")).hasSizeBetween(1, 2);
      eventually(
          () ->
              assertThat(web.get("/actuator/health/informers").body())
                  .contains("\"lease\":{\"problem\":\"May not use Lease", "\"status\":\"UP\""));
    }
  }

  @Test
  void holderWhoseRenewalsLookAMinuteOldKeepsTheLeaseUntilTheyStop() {
    CLUSTER.post(
        "/apis/coordination.k8s.io/v1/namespaces/" + ns + "/leases",
        Wire.json("{'metadata':{'name':'shop'}}"));
    Runnable renew =
        () -> {
          String time =
              Instant.now()
                  .minusSeconds(60)
                  .truncatedTo(ChronoUnit.SECONDS)
                  .toString()
                  .replace("Z", ".000000Z");
          patch(
              "{'holderIdentity':'slow','leaseDurationSeconds':12,'leaseTransitions':0,'acquireTime':'"
                  + time
                  + "','renewTime':'"
                  + time
                  + "'}");
        };
    renew.run();

    try (App app = start()) {
      Waits.within(Duration.ofMinutes(1))
          .pollInterval(Duration.ofSeconds(1))
          .during(Duration.ofSeconds(14))
          .until(
              () -> {
                renew.run();
                return calls(app).isEmpty();
              });

      eventually(() -> assertThat(calls(app)).containsExactly("first"));
    }
  }

  private App withClockAheadBy(Duration offset) {
    Threads real = Threads.create(getClass().getClassLoader(), false);
    Timer skewed =
        new Timer() {
          @Override
          public long nanos() {
            return real.timer().nanos();
          }

          @Override
          public Instant now() {
            return Instant.now().plus(offset);
          }

          @Override
          public Alarm after(Duration delay, Runnable task) {
            return real.timer().after(delay, task);
          }
        };
    App app = new App(settings(CLUSTER.port()));
    app.registerBean(
        Threads.class, () -> new Threads(skewed, real.engine(), real.handlers(), real.closer()));
    return app.with(Replica.class);
  }

  @Test
  void replicasWhoseClocksDifferByAMinuteElectOneLeader() {
    try (App behind = withClockAheadBy(Duration.ofMinutes(-1))) {
      eventually(() -> assertThat(calls(behind)).isNotEmpty());
      try (App ahead = withClockAheadBy(Duration.ofMinutes(1))) {
        throughRenewals(() -> assertThat(calls(ahead)).isEmpty());

        behind.close();
        eventually(() -> assertThat(calls(ahead)).containsExactly("first"));
      }
    }
  }

  private static void signal(Jvm replica, String signal) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + signal + " " + replica.process.pid())
                .start()
                .waitFor())
        .isZero();
  }

  @Test
  void leaderThatWasPausedPastItsDeadlineStartsNoCallWhenItResumes() throws Exception {
    try (Jvm paused = new Jvm(Replica.class, "96m", settings(CLUSTER.port()))) {
      Waits.within(Duration.ofMinutes(2)).until(() -> paused.output().contains("call for first"));
      signal(paused, "STOP");
      CLUSTER.put(ns, "meanwhile", "1");

      try (App successor = start()) {
        eventually(() -> assertThat(calls(successor)).contains("meanwhile"));
        signal(paused, "CONT");

        eventually(() -> assertThat(paused.output()).contains("No longer the leader"));
        throughout(
            Duration.ofSeconds(2),
            () -> assertThat(paused.output()).doesNotContain("call for meanwhile"));
      }
    }
  }

  /** Format 1 keeps the holder of a released Lease, and gives it a duration of one second. */
  private void writeFormat1(int seconds) {
    CLUSTER.post(
        "/apis/coordination.k8s.io/v1/namespaces/" + ns + "/leases",
        Wire.json(
            "{'metadata':{'name':'shop'},'spec':{'holderIdentity':'%s','leaseDurationSeconds':%d,'acquireTime':'2026-12-30T03:06:44.409257Z','renewTime':'2026-12-30T03:06:44.801603Z','leaseTransitions':0}}",
            "replica_1a0457c4-7113-4ee5-9c66-64d06a9da1df", seconds));
  }

  /** Replicas of format 1 read the Lease with this class of fabric8's. */
  private LeaderElectionRecord readAsFormat1() {
    return new LeaseLock(ns, "shop", "old").get(CLUSTER.admin);
  }

  @Test
  void leaseOfFormat1IsRespectedUntilItIsReleased() {
    writeFormat1(3600);

    try (App app = start()) {
      app.synced("configmaps");
      throughRenewals(() -> assertThat(calls(app)).isEmpty());

      patch("{'leaseDurationSeconds':1}");

      eventually(() -> assertThat(calls(app)).containsExactly("first"));
    }
  }

  @Test
  void leaseOfFormat1StaysReadableForItsReplicas() {
    writeFormat1(1);

    try (App app = start()) {
      eventually(() -> assertThat(calls(app)).containsExactly("first"));

      LeaderElectionRecord held = readAsFormat1();
      assertThat(held.getHolderIdentity()).isEqualTo(lease().getHolderIdentity());
      assertThat(held.getLeaseDuration()).hasSeconds(12);
      assertThat(held.getLeaderTransitions()).isOne();
      assertThat(held.getRenewTime().toInstant())
          .isCloseTo(Instant.now(), within(1, ChronoUnit.MINUTES));
    }

    assertThat(readAsFormat1().getLeaseDuration()).hasSeconds(1);
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "RELEASE_JAR", matches = ".+")
  void replicaOfTheReleaseSharesTheLeaseAndHandsOverBothWays() throws Exception {
    String release = System.getenv("RELEASE_JAR");
    try (App first = start()) {
      eventually(() -> assertThat(calls(first)).isNotEmpty());
      try (Jvm old = Jvm.withLibrary(release, Replica.class, "96m", settings(CLUSTER.port()))) {
        Waits.within(Duration.ofMinutes(2)).until(() -> old.output().contains("standing with"));
        assertThat(old.output()).contains(release);
        throughRenewals(() -> assertThat(old.output()).doesNotContain("call for"));

        first.close();
        eventually(() -> assertThat(old.output()).contains("call for first"));

        try (App second = start()) {
          throughRenewals(() -> assertThat(calls(second)).isEmpty());

          old.process.destroy();
          eventually(() -> assertThat(calls(second)).containsExactly("first"));
          assertThat(old.output()).contains("Released Lease").doesNotContain("ERROR");
        }
      }
    }
  }
}
