package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.testing.Database;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run stores in its object's status is not lost, and hides no change of the object. */
@SideBySide
class OutsideStateIT extends OperatorCase {
  private static final ReconcilerOptions READY = Operator.ANY_REPLICA.withCondition("Ready");

  record Counts(
      List<Condition> conditions,
      int readyReplicas,
      boolean paused,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> parents) {}

  @Group("counts.test")
  @Version("v1")
  @Plural("tallys")
  static class Tally extends CustomResource<Site.Spec, Counts> implements Namespaced {
    @Override
    protected Counts initStatus() {
      return new Counts(null, 0, false, null);
    }
  }

  private Informer<Database> databases() {
    Database.install(CLUSTER);
    Informer<Database> databases = operator.app.open(InformerSpec.of(Database.class));
    Waits.join(databases.whenSynced());
    return databases;
  }

  private void put(String schema) {
    CLUSTER.admin.resource(Database.of(ns, "db", schema)).serverSideApply();
  }

  private void awaitConditions(String... expected) {
    eventually(
        () -> {
          Database.State status = live(Database.class, "db").require().getStatus();
          assertThat(status).isNotNull();
          assertThat(status.conditions())
              .map(
                  one ->
                      String.join(
                          " ",
                          one.getType(),
                          one.getStatus(),
                          one.getReason(),
                          "" + one.getObservedGeneration()))
              .containsExactly(expected);
        });
  }

  @Test
  void specThatChangesWhileTheWatchIsDownGetsARunAlthoughAConditionWasWrittenOnIt()
      throws Exception {
    try (Gateway gateway = new Gateway(CLUSTER)) {
      restartBehind(gateway);
      Informer<Database> databases = databases();
      put("one");
      eventually(() -> assertThat(databases.keys()).hasSize(1));
      gateway.delayWatches("databases");
      put("two");
      databases.reconcile(READY, (database, run) -> {});
      awaitConditions("Ready True Reconciled 1");

      Waits.join(databases.relist());

      awaitConditions("Ready True Reconciled 2");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void idIsStoredAlthoughTheObjectIsEditedOrDeletedMeanwhile(boolean deleted) {
    List<String> made = new CopyOnWriteArrayList<>();
    List<String> seen = new CopyOnWriteArrayList<>();
    operator.reconcile(
        (site, run) -> {
          if (site.getStatus() != null) {
            seen.add(site.getSpec().text() + " " + site.getStatus().seen());
            return;
          }
          made.add("id-" + made.size());
          if (deleted) {
            live(Site.class, "a").delete();
          } else {
            setText("a", "edited");
          }
          site.setStatus(new Site.State(made.get(made.size() - 1), null));
          run.updateStatus(site);
        },
        (site, run) ->
            seen.add("deleted " + (site.getStatus() == null ? "" : site.getStatus().seen())));

    create("a", "new");

    eventually(() -> assertThat(seen).containsExactly(deleted ? "deleted id-0" : "edited id-0"));
    assertThat(made).hasSize(1);
  }

  @Test
  void idIsStoredOnWhatAnEarlierEditHasReturned() {
    operator.reconcile(
        (site, run) -> {
          Site first = run.edit(site, it -> it.getMetadata().getLabels().put("first", ""));
          Site second = run.edit(first, it -> it.getMetadata().getLabels().put("second", ""));
          Waits.join(operator.sites.whenSeen(second, Duration.ofMinutes(1)));
          first.setStatus(new Site.State("id of attempt " + run.attempt(), "Running"));
          run.updateStatus(first);
        });

    create("a", "");

    assertThat(operator.settle()).containsExactly("a");
    assertThat(live(Site.class, "a").get().getStatus().seen()).isEqualTo("id of attempt 1");
  }

  @Test
  void statusIsNotWrittenToASuccessorOfTheSameName() {
    operator.reconcile(
        (site, run) -> {
          if (site.getSpec().text().equals("first")) {
            live(Site.class, "a").delete();
            create("a", "second");
            site.setStatus(new Site.State("of the first", null));
            run.updateStatus(site);
          }
        });

    create("a", "first");

    eventually(() -> assertThat(operator.runs).hasSizeGreaterThan(1));
    operator.settle();
    assertThat(live(Site.class, "a").get().getStatus()).isNull();
  }

  private String tally() {
    return CLUSTER.admin.raw("/apis/counts.test/v1/namespaces/" + ns + "/tallys/t");
  }

  @Test
  void zeroFalseAndAnEmptiedListAreStored() {
    GenericKubernetesResource tally = Samples.generic("counts.test/v1", "Tally", ns, "t");
    tally.setAdditionalProperty("spec", Map.of("text", "a"));
    CLUSTER.install(Samples.crd("Tally", "counts.test", "v1"), tally);
    operator
        .app
        .open(InformerSpec.of(Tally.class))
        .reconcile(
            READY,
            (object, run) -> {
              String parents = object.getSpec().text();
              if (!parents.equals("a")) {
                object.setStatus(
                    new Counts(
                        null,
                        0,
                        false,
                        parents.equals("null")
                            ? null
                            : Stream.of(parents).filter(text -> !text.isEmpty()).toList()));
              }
            });
    eventually(() -> assertThat(tally()).contains(Wire.json("'paused':false,'readyReplicas':0")));

    for (String[] step :
        new String[][] {
          {"b", "'parents':['b'],"}, {"", "'parents':[],"}, {"c", "'parents':['c'],"}, {"null", ""}
        }) {
      patch(Tally.class, "t", "{'spec':{'text':'" + step[0] + "'}}");
      eventually(() -> assertThat(tally()).contains(Wire.json("}]," + step[1] + "'paused':false")));
    }
  }

  @Test
  void terminalFailureIsStalledUntilARunGetsFurther() {
    databases()
        .reconcile(
            READY,
            (database, run) -> {
              switch (database.getSpec().schema()) {
                case "unknown" -> throw new TerminalReconcileException("The schema is unknown.");
                case "late" -> throw new IOException("failing on purpose");
                default -> {}
              }
            });

    put("unknown");
    awaitConditions("Ready False ReconcileFailed 1", "Stalled True ReconcileFailed 1");
    put("late");
    awaitConditions("Ready False ReconcileFailed 2");
    put("unknown");
    awaitConditions("Ready False ReconcileFailed 3", "Stalled True ReconcileFailed 3");
    put("known");
    awaitConditions("Ready True Reconciled 4");
  }

  enum Reason {
    GOOD,
    BAD
  }

  record Narrow(String type, String status, Reason reason) {}

  record OfNarrow(List<Narrow> conditions) {}

  record OfWords(List<String> conditions) {}

  record OfMore(List<Condition> conditions, String phase) {
    OfMore {
      Objects.requireNonNull(phase);
    }
  }

  record Slim(String type, String status) {}

  record OfSlim(List<Slim> conditions) {}

  @Group("databases.test")
  @Version("v1")
  @Kind("Database")
  static class WithNarrow extends CustomResource<Database.Spec, OfNarrow> implements Namespaced {}

  @Group("databases.test")
  @Version("v1")
  @Kind("Database")
  static class WithWords extends CustomResource<Database.Spec, OfWords> implements Namespaced {}

  @Group("databases.test")
  @Version("v1")
  @Kind("Database")
  static class WithMore extends CustomResource<Database.Spec, OfMore> implements Namespaced {}

  @Group("databases.test")
  @Version("v1")
  @Kind("Database")
  static class WithSlim extends CustomResource<Database.Spec, OfSlim> implements Namespaced {}

  @ParameterizedTest
  @ValueSource(classes = {WithNarrow.class, WithWords.class, WithMore.class})
  void classThatCannotHoldTheConditionIsRefused(Class<? extends HasMetadata> type) {
    Informer<? extends HasMetadata> informer = operator.app.open(InformerSpec.of(type));

    assertThatThrownBy(() -> informer.reconcile(READY, (any, run) -> {}))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(type.getName(), "cannot hold");
  }

  @Test
  void classWithOnlyAPartOfTheConditionGetsAllOfItStored() {
    Database.install(CLUSTER);
    operator.app.open(InformerSpec.of(WithSlim.class)).reconcile(READY, (any, run) -> {});

    put("one");
    awaitConditions("Ready True Reconciled 1");
    put("two");
    awaitConditions("Ready True Reconciled 2");
  }

  @Test
  void deletionThatHangsSinceTheObjectDoesNotFitItsClassSaysSo() {
    Informer<Database> databases = databases();
    databases.reconcile(
        Operator.ANY_REPLICA, (database, run) -> {}, Operator.FINALIZER, (database, run) -> {});
    put("one");
    eventually(() -> assertThat(live(Database.class, "db").get().getFinalizers()).isNotEmpty());
    var generic =
        CLUSTER
            .admin
            .genericKubernetesResources("databases.test/v1", "Database")
            .inNamespace(ns)
            .withName("db");
    generic.patch(
        PatchContext.of(PatchType.JSON_MERGE), Wire.json("{'spec':{'replicas':'private'}}"));

    CLUSTER.admin.raw("/apis/databases.test/v1/namespaces/" + ns + "/databases/db", "DELETE", null);

    awaitLogged("Not releasing", "spec.replicas", Operator.FINALIZER);
    assertThat(heldBack(databases))
        .singleElement()
        .asString()
        .contains("Not releasing")
        .doesNotContain("private");
    generic.patch(PatchContext.of(PatchType.JSON_MERGE), Wire.json("{'spec':{'replicas':1}}"));
    eventually(() -> assertThat(live(Database.class, "db").get()).isNull());
  }

  @Test
  void routineEventDoesNotUseUpTheAllowanceOfAnotherReason() {
    operator.reconcile(
        (site, run) -> {
          IntStream.range(0, 30).forEach(i -> run.event("Step", "Number " + i));
          run.event("Published", "The page is up.");
        });

    create("a", "");

    eventually(
        () ->
            assertThat(CLUSTER.admin.v1().events().inNamespace(ns).list().getItems())
                .map(Event::getReason)
                .contains("Published"));
  }
}
