package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.WebApp;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.BeanFactory;

/** A call that blocks, or a cache that fails, holds back only the work that needs it. */
@SideBySide
@Patient
class SickPartsIT extends ReplicasCase {
  private static final String[] BRIEF_TERMS = {
    "informers.leader-election.lease-duration=6s", "informers.leader-election.renew-deadline=5s"
  };

  private final List<String> calls = new CopyOnWriteArrayList<>();

  /** Like a socket read, it ignores interrupts. */
  private final Semaphore blocked = new Semaphore(0);

  SickPartsIT() throws IOException {}

  @AfterEach
  void unblock() {
    blocked.release(100);
  }

  private void blockOn(BeanFactory app, String prefix, HandlerOptions options) {
    informer(app, "configmaps")
        .subscribe(
            options,
            event -> {
              calls.add(event.key().name());
              if (event.key().name().startsWith(prefix)) {
                blocked.acquireUninterruptibly();
              }
            });
  }

  @ParameterizedTest
  @EnumSource(Election.class)
  void callThatOutlivesItsTermKeepsItsObjectAndItsWorkerButNotTheReplica(Election mode)
      throws Exception {
    CLUSTER.put(ns, "stuck", "1");
    try (WebApp app = new WebApp(settings(relay.port(), "admin", BRIEF_TERMS), List.of())) {
      blockOn(app.context, "stuck", mode.options().withConcurrency(2));
      eventually(() -> assertThat(blocked.hasQueuedThreads()).isTrue());
      relay.setDown(true);
      eventually(
          () ->
              assertThat(logs.with("Lease '" + ns + "/shop"))
                  .anyMatch(line -> line.contains("No longer")));
      relay.setDown(false);

      CLUSTER.put(ns, "free", "1");
      eventually(() -> assertThat(calls).contains("free"));
      eventually(
          () -> assertThat(logs.with("'" + ns + "/stuck' goes on after an interrupt")).hasSize(1));
      assertThat(health(app))
          .contains("The call for '" + ns + "/stuck' has not returned", "Since 2")
          .doesNotContain("Cannot read or write");
      assertThat(
              app.context
                  .getBean(MeterRegistry.class)
                  .get("informer.handler.held.back.age")
                  .tag("for", "CALL")
                  .timeGauge()
                  .value())
          .isPositive();

      CLUSTER.put(ns, "stuck-too", "1");
      eventually(() -> assertThat(calls).contains("stuck-too"));
      CLUSTER.put(ns, "third", "1");
      throughout(
          Duration.ofSeconds(1),
          () -> assertThat(calls).containsOnlyOnce("stuck").doesNotContain("third"));

      unblock();
      eventually(() -> assertThat(calls).contains("third").filteredOn("stuck"::equals).hasSize(2));
    }
  }

  @Test
  void callThatWillNotEndKeepsNoShardFromMoving() {
    List<String> names = namesInBothShards("stuck");
    names.forEach(name -> CLUSTER.put(ns, name, "1"));
    String[] two = {"informers.sharding.shards=2", BRIEF_TERMS[0], BRIEF_TERMS[1]};
    try (App first = start(two);
        App second = start(two)) {
      blockOn(first, "stuck", Election.SHARDS.options().withConcurrency(2));
      eventually(() -> assertThat(blocked.getQueueLength()).isEqualTo(2));

      List<String> taken = handle(second, Election.SHARDS);

      eventually(() -> assertThat(taken).hasSize(1));
      unblock();
    }
  }

  private List<String> namesInBothShards(String prefix) {
    return IntStream.range(0, 2)
        .mapToObj(
            shard ->
                IntStream.iterate(0, i -> i + 1)
                    .mapToObj(i -> prefix + i)
                    .filter(name -> ShardSet.shardOf(new ResourceKey(ns, name), 2) == shard)
                    .findFirst()
                    .orElseThrow())
        .toList();
  }

  private String userOfThisNamespace() {
    String user = CLUSTER.user();
    CLUSTER.grant(user, ns, "leases", "get", "list", "create", "patch", "delete");
    CLUSTER.grant(user, ns, "configmaps", "list", "watch");
    return user;
  }

  @ParameterizedTest
  @EnumSource(Election.class)
  void tenantsInformerThatIsRefusedHoldsBackOnlyItsOwnHandler(Election mode) throws Exception {
    String tenant = CLUSTER.namespace();
    String user = userOfThisNamespace();
    CLUSTER.put(ns, "a", "1");
    CLUSTER.put(tenant, "b", "1");
    try (WebApp app = new WebApp(settings(CLUSTER.port(), user), List.of())) {
      app.context
          .getBean(Informers.class)
          .open(InformerSpec.of(ConfigMap.class).named("tenant").inNamespaces(tenant))
          .subscribe(mode.options(), event -> calls.add(event.key().name()));

      List<String> healthy = handle(app.context, mode);

      eventually(() -> assertThat(healthy).containsExactly("ADDED a=1"));
      assertThat(health(app)).contains("Informer 'tenant' has not synced, so its calls wait.");
      CLUSTER.grant(user, tenant, "configmaps", "list", "watch");
      eventually(() -> assertThat(calls).containsExactly("b"));
    }
  }

  @Test
  void declaredInformerThatIsRefusedHoldsBackOnlyTheCallsThatReadIt() throws Exception {
    String user = CLUSTER.user();
    CLUSTER.grant(user, ns, "leases", "get", "list", "create", "patch");
    CLUSTER.put(ns, "a", "1");
    try (WebApp app =
        new WebApp(
            settings(
                CLUSTER.port(),
                user,
                "informers.watch.secrets=",
                "informers.handlers.longest-retry=1s"),
            List.of())) {
      informer(app.context, "configmaps")
          .subscribe(
              HandlerOptions.defaults().withMaxAttempts(1),
              event -> calls.add("read " + informer(app.context, "secrets").keys()));
      // While no informer works, this wait has no end.
      assertThat(health(app)).contains("to sync.", "All calls wait for informer '");
      CLUSTER.grant(user, ns, "configmaps", "list", "watch");
      List<String> healthy = handle(app.context, Election.LEADER);

      eventually(() -> assertThat(healthy).containsExactly("ADDED a=1"));
      assertThat(health(app)).contains("OUT_OF_SERVICE", "May not list secrets");
      assertThat(calls).isEmpty();
      CLUSTER.grant(user, ns, "secrets", "list", "watch");
      eventually(() -> assertThat(calls).as("not given up").containsExactly("read []"));
    }
  }

  @Test
  void replicaWithARefusedInformerLeavesTheShardsToAHealthyOne() {
    List<String> names = namesInBothShards("c");
    String two = "informers.sharding.shards=2";
    try (App sick =
        App.start(
            settings(CLUSTER.port(), userOfThisNamespace(), two, "informers.watch.secrets="))) {
      names.forEach(name -> CLUSTER.put(ns, name, "1"));
      List<String> alone = handle(sick, Election.SHARDS);
      eventually(() -> assertThat(alone).hasSize(2));

      try (App healthy = start(two)) {
        List<String> taken = handle(healthy, Election.SHARDS);
        eventually(() -> assertThat(taken).hasSize(2));
      }
    }
  }

  @Test
  void idleWatchOfEventsLeavesOtherEventsBehindAndMissesNoneOfItsOwn() throws Exception {
    try (Gateway gateway = new Gateway(CLUSTER);
        App app =
            App.start(
                gateway.connection(ns),
                "informers.longest-watch=5s",
                "informers.watch.events.field-selector=type=Warning")) {
      Informer<Event> events = app.synced("events");
      long passed =
          Long.parseLong(CLUSTER.put(event("other", "Normal")).getMetadata().getResourceVersion());

      eventually(
          () ->
              assertThat(gateway.requests("/events.*watch=true"))
                  .map(
                      request ->
                          Long.parseLong(request.replaceAll(".*resourceVersion=(\\d+).*", "$1")))
                  .anyMatch(from -> from >= passed));

      CLUSTER.put(event("wanted", "Warning"));
      eventually(() -> assertThat(events.keys()).containsExactly(new ResourceKey(ns, "wanted")));
      assertThat(gateway.requests("/events.*limit=500")).hasSize(1);
    }
  }

  private Event event(String name, String type) {
    Event event = new Event();
    event.setMetadata(new ObjectMetaBuilder().withNamespace(ns).withName(name).build());
    event.setInvolvedObject(
        new ObjectReferenceBuilder().withKind("Pod").withNamespace(ns).withName("a").build());
    event.setType(type);
    return event;
  }

  /** The server limits warnings to 4,096 characters, each of which may take three bytes. */
  @Test
  void longWarningsFailNoWrite() {
    String warnings =
        IntStream.range(0, 14)
            .mapToObj(i -> "{expression: 'false', message: '" + i + "\u8b66".repeat(220) + "'}")
            .collect(Collectors.joining(","));
    CLUSTER.validateSecrets(ns, "CREATE", "Warn", warnings);
    eventually(
        () ->
            assertThatThrownBy(
                    () ->
                        CLUSTER
                            .admin
                            .resource(Samples.secret(ns, "probe", "a", "b"))
                            .dryRun()
                            .create())
                .as("too long for a client with fabric8's limits")
                .hasStackTraceContaining("header is larger"));
    CLUSTER.put(ns, "owner", "1");
    try (App app = start("informers.watch.secrets=")) {
      informer(app, "configmaps")
          .reconcile(
              ReconcilerOptions.defaults().onEveryReplica(),
              (owner, run) -> {
                calls.add("began");
                run.apply(Samples.secret(null, "child", "a", "b"));
                calls.add("applied");
              });

      eventually(() -> assertThat(calls).startsWith("began", "applied"));
    }
  }
}
