package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.testing.Database;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The condition and the Events of a reconciler, and the options of its children. */
@SideBySide
class ReportingIT extends OperatorCase {

  private static final ReconcilerOptions READY = Operator.ANY_REPLICA.withCondition("Ready");

  private Informer<Database> databases;

  @BeforeEach
  void open() {
    Database.install(CLUSTER);
    databases = operator.app.open(InformerSpec.of(Database.class));
    Waits.join(databases.whenSynced());
  }

  private void put(String schema) {
    CLUSTER.admin.resource(Database.of(ns, "db", schema)).serverSideApply();
  }

  private JsonNode status() {
    return Wire.MAPPER
        .readTree(CLUSTER.admin.raw("/apis/databases.test/v1/namespaces/" + ns + "/databases/db"))
        .path("status");
  }

  private JsonNode awaitReady(String expected) {
    Supplier<JsonNode> ready =
        () ->
            status()
                .path("conditions")
                .valueStream()
                .filter(one -> one.path("type").asString().equals("Ready"))
                .findFirst()
                .orElse(Wire.MAPPER.createObjectNode());
    eventually(
        () ->
            assertThat(
                    Stream.of("status", "reason", "observedGeneration")
                        .map(field -> ready.get().path(field).asString(""))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(expected));
    return ready.get();
  }

  private List<Event> events() {
    return CLUSTER.admin.v1().events().inNamespace(ns).list().getItems();
  }

  @Test
  void statusAndConditionCostOneRequestAndOthersConditionsStayWhole() {
    String theirs =
        Wire.json(
            "{'lastTransitionTime':'2020-01-01T00:00:00Z','message':'','reason':'R','severity':'Info','status':'True','type':'Theirs'}");
    put("one");
    CLUSTER
        .admin
        .genericKubernetesResources("databases.test/v1", "Database")
        .inNamespace(ns)
        .withName("db")
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            Wire.json("{'status':{'conditions':[%s]}}", theirs));
    eventually(
        () -> assertThat(databases.list()).anyMatch(database -> database.getStatus() != null));

    databases.reconcile(
        READY,
        (database, run) ->
            database.setStatus(new Database.State(null, 0, database.getSpec().schema())));
    JsonNode first = awaitReady("True Reconciled 1");
    eventually(
        () ->
            assertThat(Instant.now())
                .isAfter(
                    Instant.parse(first.path("lastTransitionTime").asString()).plusSeconds(1)));
    put("two");

    assertThat(awaitReady("True Reconciled 2").path("lastTransitionTime"))
        .isEqualTo(first.path("lastTransitionTime"));
    assertThat(status().toString())
        .contains(theirs, Wire.json("'note':'two','observedGeneration':2"));
    assertThat(operator.requests.writes).hasSize(2);
  }

  @Test
  void statusThatIsWrittenDuringARunNeverMakesItReady() {
    List<String> during = new CopyOnWriteArrayList<>();
    databases.reconcile(
        READY,
        (database, run) -> {
          database.setStatus(new Database.State(List.of(), 0, "working"));
          run.updateStatus(database);
          during.add(status().toString());
          throw new IOException("private");
        });
    put("one");

    eventually(() -> assertThat(during).hasSizeGreaterThan(2));

    assertThat(awaitReady("False ReconcileFailed 1").path("message").asString())
        .isEqualTo("java.io.IOException");
    assertThat(during).allMatch(status -> status.contains("working") && !status.contains("True"));
    assertThat(operator.requests.writes).filteredOn(write -> write.endsWith("/status")).hasSize(2);
  }

  @Test
  void wordsThatKubernetesWouldRefuseNeverCostTheStatus() {
    databases.reconcile(
        READY,
        (database, run) -> {
          database.setStatus(new Database.State(null, 0, "kept"));
          run.notReady("3 pods aren't up!", "x".repeat(100_000));
          run.warning("", "x".repeat(100_000));
        });
    put("one");

    awaitReady("False PodsArenTUp 1");
    assertThat(status().path("note").asString()).isEqualTo("kept");
    eventually(() -> assertThat(events()).map(Event::getReason).containsExactly("Unspecified"));
    assertThat(databases.status().handlers().get(0).failing()).isZero();
  }

  @Test
  void methodThatIgnoresItsTimeoutIsStillReported() {
    CompletableFuture<Void> released = new CompletableFuture<>();
    databases.reconcile(
        READY.withTimeout(Duration.ofMillis(300)), (database, run) -> released.join());
    put("one");

    awaitReady("False TimedOut 1");

    released.complete(null);
    awaitReady("True Reconciled 1");
  }

  @Test
  void objectThatDoesNotFitAndAFinalizerThatWaitsOrFailsAreNotReady() {
    AtomicBoolean fails = new AtomicBoolean();
    databases.reconcile(
        READY,
        (database, run) -> {},
        Operator.FINALIZER,
        (database, run) -> {
          if (fails.get()) {
            throw new TerminalReconcileException("No backup.");
          }
          run.againAfter(Duration.ofMillis(100));
        });
    put("one");
    awaitReady("True Reconciled 1");
    Consumer<String> setReplicas =
        value ->
            CLUSTER
                .admin
                .genericKubernetesResources("databases.test/v1", "Database")
                .inNamespace(ns)
                .withName("db")
                .patch(
                    PatchContext.of(PatchType.JSON_MERGE),
                    Wire.json("{'spec':{'replicas':%s}}", Wire.json(value)));

    setReplicas.accept("'private'");
    assertThat(awaitReady("False InvalidObject 2").path("message").asString())
        .contains("spec.replicas")
        .doesNotContain("private");
    setReplicas.accept("2");
    awaitReady("True Reconciled 3");
    live(Database.class, "db").delete();
    awaitReady("False CleaningUp 4");
    fails.set(true);
    assertThat(awaitReady("False CleanUpFailed 4").path("message").asString())
        .isEqualTo("No backup.");
  }

  @Test
  void heldBackPruneOfAGenericShardedReconcilerIsNotReady() {
    restart("informers.sharding.shards=2", "informers.leader-election.retry-period=200ms");
    Informer<GenericKubernetesResource> missing =
        operator.app.open(InformerSpec.of("missing.v1." + ns + ".test"));
    operator
        .app
        .open(InformerSpec.of("databases.databases.test"))
        .reconcile(
            READY.sharded(),
            (database, run) -> {
              if (database.get("spec", "schema").equals("one")) {
                run.apply(Samples.configMap(null, "child", ""));
              } else {
                catchThrowable(missing::list);
              }
              run.prune(ConfigMap.class);
            });
    put("one");
    awaitReady("True Reconciled 1");

    put("two");

    assertThat(awaitReady("False HeldBack 2").path("message").asString())
        .contains("Not pruning ConfigMap");
  }

  @Test
  void repeatsAreCountedIntoOneEventAlsoAfterARestartOrItsExpiry() {
    Runnable reconcile =
        () -> operator.reconcile((site, run) -> run.event("Published", "The page is up."));
    reconcile.run();
    create("a", "1");
    operator.settle();
    setText("a", "2");
    eventually(() -> assertThat(events()).map(Event::getCount).containsExactly(2));

    restart();
    reconcile.run();
    eventually(() -> assertThat(events()).map(Event::getCount).containsExactly(3));
    CLUSTER.admin.v1().events().inNamespace(ns).delete();
    setText("a", "3");

    eventually(
        () ->
            assertThat(events())
                .map(
                    event ->
                        event.getType()
                            + " "
                            + event.getInvolvedObject().getName()
                            + " "
                            + event.getCount())
                .containsExactly("Normal a 1"));
  }

  @Test
  void eventsAreBoundedAndNeverBlockARun() throws Exception {
    try (Gateway gateway = new Gateway(CLUSTER)) {
      restartBehind(gateway);
      gateway.treat("/events", Gateway.Treatment.LATE);
      operator.reconcile(
          (site, run) -> {
            IntStream.range(0, 100).forEach(i -> run.event("Step", "Number " + i));
            run.warning("Late", "It has its own allowance.");
          });
      create("a", "");
      operator.settle();

      gateway.heal();

      eventually(() -> assertThat(events()).map(Event::getReason).contains("Late"));
      assertThat(events()).hasSize(26);
    }
  }

  @Test
  void onlyAReconcilerThatReportsNeedsTheRightsForThat() {
    Supplier<Stream<String>> needed =
        () ->
            new Inspection(operator.app.getBean(Engine.class))
                .needs("local").stream().map(Inspection.Need::plural);
    operator.reconcile(
        (site, run) -> {
          throw new TerminalReconcileException("failing on purpose");
        });
    create("a", "");
    operator.settle();
    assertThat(needed.get()).doesNotContain("events", "sites/status");
    assertThat(operator.requests.writes).isEmpty();

    databases.reconcile(READY, (database, run) -> {});

    assertThat(needed.get()).contains("events", "databases/status");
  }

  @Test
  void whatCannotWorkIsRefusedWithTheCure() {
    databases.reconcile(READY, (database, run) -> {});
    Informer<PartialObjectMetadata> hollow =
        operator.app.open(InformerSpec.of(Database.class).metadataOnly());

    assertThatThrownBy(() -> operator.sites.reconcile(READY, (site, run) -> {}))
        .hasMessageContaining("Add List<Condition> conditions");
    assertThatThrownBy(() -> hollow.reconcile(READY, (any, run) -> {}))
        .hasMessageContaining("Remove metadata-only");
    assertThatThrownBy(() -> databases.reconcile(READY, (any, run) -> {}))
        .hasMessageContaining("Give each its own");
    assertThatThrownBy(() -> databases.reconcile(READY.withCondition("Is ready"), (any, run) -> {}))
        .hasMessageContaining("one word");
    operator
        .app
        .open(InformerSpec.of("sites.sites.test"))
        .reconcile(
            READY,
            (site, run) ->
                run.apply(
                    Samples.configMap(null, "a", ""), ApplyOption.ONCE, ApplyOption.RECREATE));
    create("a", "");
    awaitLogged("cannot have RECREATE beside ONCE", "add 'conditions' to the schema");
    assertThat(configMaps()).isEmpty();
  }

  @Test
  void childThatIsMadeOnceKeepsItsContentAndCanBeRetainedLater() {
    List<String> returned = new CopyOnWriteArrayList<>();
    operator.reconcile(
        (site, run) -> {
          switch (site.getSpec().text()) {
            case "retained" -> run.apply(childOf(site), ApplyOption.ONCE, ApplyOption.RETAIN);
            case "dropped" -> returned.add("dropped");
            default ->
                returned.add(run.apply(childOf(site), ApplyOption.ONCE).getData().get("value"));
          }
          run.prune(ConfigMap.class);
        });
    create("a", "first");
    operator.settle();
    setText("a", "second");
    operator.settle();
    assertThat(operator.requests.writes).hasSize(1);
    assertThat(metadataOf("a").getOwnerReferences()).hasSize(1);

    for (String text : List.of("retained", "dropped")) {
      setText("a", text);
      operator.settle();
    }

    assertThat(returned).containsExactly("first", "first", "dropped");
    assertThat(dataOf("a")).isEqualTo(Map.of("value", "first"));
    assertThat(metadataOf("a").getOwnerReferences()).isEmpty();
  }
}
