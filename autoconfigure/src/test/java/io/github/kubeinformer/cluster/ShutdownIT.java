package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.SkippingTimer;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.util.Assert;

/** What a replica finishes, logs and releases when it stops or gives work away. */
@SideBySide
@Patient
class ShutdownIT extends ReplicasCase {
  private static final int OBJECTS = 20;

  private final SkippingTimer time = new SkippingTimer();
  private final List<String> deleted = new CopyOnWriteArrayList<>();

  /** Each deletion needs a permit. Like a socket read, it ignores interrupts. */
  private final Semaphore permits = new Semaphore(0);

  private final AtomicBoolean failsOnce = new AtomicBoolean();

  ShutdownIT() throws IOException {}

  @AfterEach
  void unblock() {
    permits.release(1000);
  }

  /** Its Lease outlasts any time that the test skips. */
  private App replica(String... more) {
    App app =
        new App(
            settings(CLUSTER.port(), "admin", more),
            "informers.leader-election.lease-duration=20m",
            "informers.leader-election.renew-deadline=10m");
    app.registerBean(Threads.class, time::threads);
    return app.with();
  }

  private void queueDeletions(App app, HandlerOptions options) {
    IntStream.range(0, OBJECTS).forEach(i -> CLUSTER.put(ns, "c" + i, "1"));
    Informer<ConfigMap> informer = app.synced("configmaps");
    eventually(() -> assertThat(informer.keys()).hasSize(OBJECTS));
    List<String> added = new CopyOnWriteArrayList<>();
    informer.subscribe(
        options,
        event -> {
          if (event.type() == EventType.DELETED) {
            permits.acquireUninterruptibly();
            Assert.state(!failsOnce.getAndSet(false), "failing on purpose");
          }
          (event.type() == EventType.DELETED ? deleted : added).add(event.key().name());
        });
    eventually(() -> assertThat(added).hasSize(OBJECTS));
    CLUSTER.admin.configMaps().inNamespace(ns).delete();
    eventually(() -> assertThat(informer.keys()).isEmpty());
  }

  private static CompletableFuture<Void> close(App app) {
    return CompletableFuture.runAsync(app::close, task -> new Thread(task).start());
  }

  private List<String> holders() {
    return CLUSTER.admin.leases().inNamespace(ns).list().getItems().stream()
        .flatMap(lease -> Stream.ofNullable(lease.getSpec().getHolderIdentity()))
        .toList();
  }

  private static int shardsOf(App app) {
    return new Inspection(app.getBean(Engine.class)).shards().orElseThrow().owned();
  }

  static Stream<HandlerOptions> everyKindOfHandler() {
    return Stream.of(
        Election.LEADER.options(), Election.SHARDS.options(), HandlerOptions.defaults());
  }

  @ParameterizedTest
  @MethodSource("everyKindOfHandler")
  void waitingDeletionsAreDelivered(HandlerOptions options) {
    App app = replica();
    queueDeletions(app, options);

    CompletableFuture<Void> closed = close(app);
    throughout(Duration.ofSeconds(1), () -> assertThat(closed).isNotDone());
    unblock();

    Waits.join(closed);
    assertThat(deleted).hasSize(OBJECTS);
    assertThat(holders()).isEmpty();
    assertThat(logs.with("'" + ns + "/c")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(Election.class)
  void callThatWillNotEndKeepsTheLeaseForLessThanTheGracePeriodAndLostDeletionsAreNamed(
      Election mode) {
    App app = replica();
    queueDeletions(app, mode.options());

    CompletableFuture<Void> closed = close(app);
    throughout(Duration.ofSeconds(2), () -> assertThat(holders()).hasSize(1));
    time.skip(Duration.ofSeconds(20));

    Waits.join(closed);
    assertThat(holders()).isEmpty();
    assertThat(logs.with("'" + ns + "/c19'"))
        .anyMatch(line -> line.contains("leaves 20 deletions unhandled"));
    assertThat(logs.with("'" + ns + "/c")).anyMatch(line -> line.contains("no longer waited for"));
  }

  @Test
  void deletionsThatFailSlowlyDoNotKeepTheLeaseUntilTheDeadline() {
    App app = replica("spring.lifecycle.timeout-per-shutdown-phase=10m");
    AtomicInteger added = new AtomicInteger();
    AtomicInteger failed = new AtomicInteger();
    IntStream.range(0, OBJECTS).forEach(i -> CLUSTER.put(ns, "c" + i, "1"));
    Informer<ConfigMap> informer = app.synced("configmaps");
    informer.subscribe(
        Election.LEADER.options(),
        event -> {
          if (event.type() == EventType.DELETED
              && !permits.tryAcquire(200, TimeUnit.MILLISECONDS)) {
            failed.incrementAndGet();
            throw new IOException("failing on purpose");
          }
          added.incrementAndGet();
        });
    eventually(() -> assertThat(added).hasValue(OBJECTS));
    CLUSTER.admin.configMaps().inNamespace(ns).delete();
    eventually(() -> assertThat(informer.keys()).isEmpty());

    failed.set(0);

    Waits.join(close(app));

    assertThat(failed).hasValueGreaterThanOrEqualTo(OBJECTS);
    assertThat(holders()).isEmpty();
    assertThat(logs.with("'" + ns + "/c")).anyMatch(line -> line.contains("deletions unhandled"));
  }

  @Test
  void deletionThatFailsDoesNotCostTheSlowOnesBehindItTheirTurn() {
    App app = replica("spring.lifecycle.timeout-per-shutdown-phase=10m");
    queueDeletions(app, Election.LEADER.options());
    CompletableFuture<Void> closed = close(app);
    throughout(Duration.ofSeconds(1), () -> assertThat(closed).isNotDone());

    failsOnce.set(true);
    permits.release();
    eventually(() -> assertThat(failsOnce).isFalse());
    throughout(Duration.ofSeconds(3), () -> assertThat(closed).isNotDone());
    unblock();

    Waits.join(closed);
    assertThat(deleted).hasSize(OBJECTS);
  }

  @Test
  void shardMovesToANewReplicaOnlyAfterItsDeletions() {
    try (App old = replica("informers.sharding.shards=2")) {
      queueDeletions(old, Election.SHARDS.options());
      try (App next = start("informers.sharding.shards=2")) {
        handle(next, Election.SHARDS);
        eventually(() -> assertThat(holders()).hasSize(2));
        throughout(Duration.ofSeconds(3), () -> assertThat(shardsOf(next)).isZero());
        unblock();

        eventually(() -> assertThat(shardsOf(next)).isOne());
        eventually(() -> assertThat(deleted).hasSize(OBJECTS));
      }
    }
  }

  /** As Spring Cloud Kubernetes does. */
  record ClientCloser(KubernetesClient client) {
    @EventListener
    void closed(ContextClosedEvent event) {
      client.close();
    }
  }

  @Test
  void lastRunWritesAndTheLeaseIsReleasedBeforeAListenerClosesTheClient() {
    CLUSTER.put(ns, "owner", "1");
    App app =
        new App(settings(CLUSTER.port(), "admin", "informers.watch.secrets="))
            .with(ClientCloser.class);
    informer(app, "configmaps")
        .reconcile(
            ReconcilerOptions.defaults(),
            (owner, run) -> {
              permits.acquire();
              run.apply(Samples.secret(null, "child", "a", "b"));
            });
    eventually(() -> assertThat(permits.hasQueuedThreads()).isTrue());

    CompletableFuture<Void> closed = close(app);
    throughout(Duration.ofSeconds(1), () -> assertThat(closed).isNotDone());
    unblock();

    Waits.join(closed);
    assertThat(CLUSTER.admin.secrets().inNamespace(ns).withName("child").get()).isNotNull();
    assertThat(holders()).isEmpty();
  }
}
