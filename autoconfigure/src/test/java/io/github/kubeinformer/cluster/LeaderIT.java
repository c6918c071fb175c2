package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.awaitProblem;
import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Replicas in processes of their own, with the default lease timing. How long a hand-over may take
 * is tested on virtual time, in {@code HandOverTimeTest}.
 */
@SideBySide
@Order(2)
@Patient
class LeaderIT {

  @RegisterExtension static final RealCluster CLUSTER = new RealCluster();

  private final String ns = CLUSTER.namespace();
  private final List<Jvm> replicas = new ArrayList<>();

  static class Replica {
    public static void main(String[] connection) {
      App app =
          new App(
              List.of(connection),
              "spring.application.name=replicas",
              "informers.watch.serviceaccounts=");
      app.registerShutdownHook();
      Informer<ServiceAccount> informer = app.with(Replica.class).informer("serviceaccounts");
      eventually(() -> assertThat(app.isReady()).isTrue());
      System.out.println("ready with " + informer.keys().size());
    }

    @InformerHandler(leaderOnly = true, resync = "100ms")
    void lead(InformerEvent<ServiceAccount> event) {
      System.out.println("call " + Instant.now() + " " + event.type());
    }
  }

  @AfterEach
  void end() throws IOException {
    for (Jvm replica : replicas) {
      replica.close();
    }
  }

  private Jvm replica(int port) throws IOException {
    Jvm replica = new Jvm(Replica.class, "96m", CLUSTER.connection(port, "admin", ns));
    replicas.add(replica);
    eventually(() -> assertThat(replica.output()).contains("ready with 1"));
    return replica;
  }

  private static List<Instant> calls(Jvm replica) throws IOException {
    return Pattern.compile("call (\\S+Z) ")
        .matcher(replica.output())
        .results()
        .map(call -> Instant.parse(call.group(1)))
        .toList();
  }

  /** Returns when the new leader made its first call. */
  private Instant awaitHandOver(Jvm from, Jvm to) throws IOException {
    eventually(() -> assertThat(to.output()).containsOnlyOnce("Z ADDED"));
    assertThat(calls(from)).isNotEmpty().allMatch(calls(to).get(0)::isAfter);
    return calls(to).get(0);
  }

  private Lease lease() {
    return CLUSTER.admin.leases().inNamespace(ns).withName("replicas").get();
  }

  @Test
  void oneReplicaLeadsAndAnotherTakesOverAfterAStopAKillOrACutWithoutARelist() throws IOException {
    CLUSTER.put(Samples.account(ns, "a"));
    try (Relay relay = new Relay(CLUSTER.port())) {
      Jvm first = replica(CLUSTER.port());
      eventually(() -> assertThat(calls(first)).isNotEmpty());
      Jvm second = replica(CLUSTER.port());
      throughout(Duration.ofSeconds(4), () -> assertThat(calls(second)).isEmpty());

      long lists = CLUSTER.requests("serviceaccounts", "LIST");
      first.process.destroy();
      first.process.onExit().join();
      assertThat(first.output()).contains("Released Lease");
      awaitHandOver(first, second);
      assertThat(CLUSTER.requests("serviceaccounts", "LIST"))
          .as("the probe alone")
          .isEqualTo(lists + 1);

      Jvm third = replica(relay.port());
      lists = CLUSTER.requests("serviceaccounts", "LIST");
      Instant renewed = lease().getSpec().getRenewTime().toInstant();
      second.process.destroyForcibly().onExit().join();
      assertThat(awaitHandOver(second, third)).isAfter(renewed.plusSeconds(15));
      assertThat(CLUSTER.requests("serviceaccounts", "LIST"))
          .as("the probe alone")
          .isEqualTo(lists + 1);

      Jvm fourth = replica(CLUSTER.port());
      relay.silenceNext(Integer.MAX_VALUE);
      relay.silence();
      awaitHandOver(third, fourth);
      assertThat(third.output()).contains("No longer the leader");
    }
  }

  private App briefTerms(int port, String user, String... more) {
    List<String> settings = new ArrayList<>(CLUSTER.connection(port, user, ns));
    Stream.of("lease=replicas", "lease-duration=5s", "renew-deadline=4s", "retry-period=300ms")
        .forEach(key -> settings.add("informers.leader-election." + key));
    settings.add("informers.watch.configmaps=");
    return App.start(settings, more);
  }

  @Test
  void leaderThatCannotRenewIsInterruptedAndItsNextTermStartsAfresh() throws IOException {
    CLUSTER.put(ns, "a", "1");
    try (Relay relay = new Relay(CLUSTER.port());
        App app = briefTerms(relay.port(), "admin")) {
      List<String> calls = new CopyOnWriteArrayList<>();
      Informer<ConfigMap> informer = app.informer("configmaps");
      informer.subscribe(
          HandlerOptions.defaults().leaderOnly(),
          event -> {
            calls.add(event.toString());
            if (calls.size() == 1) {
              calls.add(catchThrowable(new Semaphore(0)::acquire).getClass().getSimpleName());
            }
          });
      String added = "ADDED " + ns + "/a (INITIAL, attempt 1)";
      eventually(() -> assertThat(calls).containsExactly(added));
      relay.setDown(true);
      eventually(() -> assertThat(calls).containsExactly(added, "InterruptedException"));
      assertThat(informer.status().handlers().get(0).backlog())
          .as("a follower queues nothing")
          .isZero();
      relay.setDown(false);
      eventually(() -> assertThat(calls).containsExactly(added, "InterruptedException", added));
    }
  }

  @Test
  void replicaStandsOnlyOnceItsHandlersCouldStartAndReleasesOnlyAfterItsCallsReturn() {
    CLUSTER.put(ns, "a", "1");
    String user = CLUSTER.user();
    CLUSTER.grant(user, ns, "leases", "get", "create", "patch");
    Semaphore leave = new Semaphore(0);
    try (App app =
        briefTerms(CLUSTER.port(), user, "informers.watch.configmaps.readiness=ignore")) {
      app.informer("configmaps")
          .subscribe(HandlerOptions.defaults().leaderOnly(), event -> leave.acquire());
      awaitProblem(app.informer("configmaps"), "May not list");
      throughout(Duration.ofSeconds(2), () -> assertThat(lease()).isNull());
      CLUSTER.grant(user, ns, "configmaps", "list", "watch");
      eventually(() -> assertThat(leave.hasQueuedThreads()).isTrue());

      CompletableFuture<Void> closed =
          CompletableFuture.runAsync(app::close, task -> new Thread(task).start());
      ZonedDateTime closing = ZonedDateTime.now();
      eventually(
          () -> assertThat(lease().getSpec().getRenewTime()).isAfter(closing.plusSeconds(1)));
      assertThat(lease().getSpec().getLeaseDurationSeconds()).isEqualTo(5);
      leave.release();
      Waits.join(closed);
      assertThat(lease().getSpec().getLeaseDurationSeconds()).as("released").isOne();
    }
  }
}
