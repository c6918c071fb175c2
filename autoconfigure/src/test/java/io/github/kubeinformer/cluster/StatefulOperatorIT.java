package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.testing.Database;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Promises of the manual, in combinations that an operator which holds data meets. */
@SideBySide
class StatefulOperatorIT extends OperatorCase {

  private static final ReconcilerOptions READY = Operator.ANY_REPLICA.withCondition("Ready");

  private Informer<Database> databases() {
    Database.install(CLUSTER);
    Informer<Database> databases = operator.app.open(InformerSpec.of(Database.class));
    Waits.join(databases.whenSynced());
    return databases;
  }

  private void put(String schema) {
    CLUSTER.admin.resource(Database.of(ns, "db", schema)).serverSideApply();
  }

  private Database.State status() {
    return live(Database.class, "db").require().getStatus();
  }

  private void awaitCondition(String expected) {
    eventually(
        () -> {
          assertThat(status()).isNotNull();
          assertThat(status().conditions())
              .map(one -> one.getType() + " " + one.getReason() + " " + one.getObservedGeneration())
              .contains(expected);
        });
  }

  private static Reconciler<Site> passwordWhileTextHas(String word) {
    return (site, run) -> {
      if (wordsOf(site).contains(word)) {
        run.apply(
            Samples.configMap(null, "password", UUID.randomUUID().toString()), ApplyOption.ONCE);
      }
      run.prune(ConfigMap.class);
    };
  }

  @Test
  void retainedChildLosesTheReferenceThatTheOperatorsOwnClientGaveIt() {
    ConfigMap claim = Samples.configMap(ns, "a", "data");
    claim.addOwnerReference(create("a", "data")).setController(true);
    CLUSTER.admin.resource(claim).create();

    operator.reconcile(
        (site, run) -> run.apply(childOf(site), ApplyOption.RETAIN, ApplyOption.ADOPT));
    operator.settle();

    assertThat(metadataOf("a").getAnnotations().toString()).contains("retained");
    assertThat(metadataOf("a").getOwnerReferences()).isEmpty();
  }

  @Test
  void retainedChildLosesTheReferenceFromBeforeTheApplicationWasRenamed() {
    operator.reconcile((site, run) -> run.apply(childOf(site)));
    create("a", "data");
    operator.settle();

    restart("spring.application.name=renamed");
    operator.reconcile((site, run) -> run.apply(childOf(site), ApplyOption.RETAIN));
    operator.settle();

    assertThat(metadataOf("a").getAnnotations().toString()).contains("retained");
    assertThat(metadataOf("a").getOwnerReferences()).isEmpty();
  }

  @Test
  void finalizerStaysWhileItsRunIsNotReady() {
    AtomicInteger calls = new AtomicInteger();
    operator.reconcile(
        (site, run) -> {},
        (site, run) -> {
          run.notReady("BackingUp", "The last backup has not finished.");
          calls.incrementAndGet();
        });
    create("a", "");
    operator.settle();

    live(Site.class, "a").delete();

    eventually(() -> assertThat(calls).hasPositiveValue());
    throughout(Duration.ofSeconds(2), () -> assertThat(live(Site.class, "a").get()).isNotNull());
  }

  @Test
  void childThatIsMadeOnceKeepsItsContentWhileASiblingWantsIt() {
    operator.reconcile(Operator.ANY_REPLICA.named("first"), passwordWhileTextHas("first"));
    operator.reconcile(Operator.ANY_REPLICA.named("second"), passwordWhileTextHas("second"));
    create("a", "first");
    operator.settle();
    setText("a", "first second");
    operator.settle();
    Map<String, String> password = dataOf("password");
    assertThat(password).containsKey("value");

    setText("a", "second");
    operator.settle();

    assertThat(dataOf("password")).isEqualTo(password);
  }

  @Test
  void pruneNeverDeletesAChildThatAnotherApplicationWants() {
    try (Operator other = new Operator(CLUSTER, ns, "spring.application.name=other")) {
      operator.reconcile(passwordWhileTextHas("first"));
      other.reconcile(passwordWhileTextHas("second"));
      create("a", "first");
      operator.settle();
      setText("a", "first second");
      other.settle();
      operator.settle();
      assertThat(metadataOf("password").getAnnotations()).hasSize(2);

      setText("a", "second");
      operator.settle();
      other.settle();

      assertThat(operator.requests.writes).doesNotContain("DELETE configmaps/password");
    }
  }

  @Test
  void retainedChildOfAnotherOwnerIsAdoptedOnceItsMarkIsRemovedAsTheMessageSays() {
    operator.reconcile(
        (site, run) ->
            run.apply(
                Samples.configMap(null, "claim", site.name()),
                ApplyOption.RETAIN,
                ApplyOption.ADOPT));
    create("old", "");
    operator.settle();
    live(Site.class, "old").delete();
    awaitGone("old");

    create("new", "");
    operator.settle();

    assertThat(dataOf("claim")).isEqualTo(Map.of("value", "old"));
    awaitLogged("remove that annotation");

    patch(ConfigMap.class, "claim", "{'metadata':{'annotations':null}}");

    eventually(() -> assertThat(dataOf("claim")).isEqualTo(Map.of("value", "new")));
  }

  @Test
  void statusThatGoesBackToWhatItWasAfterAnUpdateIsWritten() {
    databases()
        .reconcile(
            READY,
            (database, run) -> {
              Database.State given =
                  database.getStatus() == null
                      ? new Database.State(null, 0, "")
                      : database.getStatus();
              database.setStatus(
                  new Database.State(given.conditions(), given.observedGeneration(), "migrating"));
              run.updateStatus(database);
              database.setStatus(
                  new Database.State(given.conditions(), given.observedGeneration(), "idle"));
            });
    put("one");
    awaitCondition("Ready Reconciled 1");
    assertThat(status().note()).isEqualTo("idle");

    put("two");

    awaitCondition("Ready Reconciled 2");
    assertThat(status().note()).isEqualTo("idle");
  }

  @Test
  void statusThatAWaitingFinalizerSetsIsWrittenWithTheCondition() {
    databases()
        .reconcile(
            READY,
            (database, run) -> {},
            Operator.FINALIZER,
            (database, run) -> {
              database.setStatus(new Database.State(null, 0, "backing up"));
              run.againAfter(Duration.ofMinutes(1));
            });
    put("one");
    awaitCondition("Ready Reconciled 1");

    live(Database.class, "db").delete();

    awaitCondition("Ready CleaningUp 2");
    assertThat(status().note()).isEqualTo("backing up");
  }

  @Test
  void othersConditionsStayWhenTheMethodSetsAConditionOfItsOwn() {
    Informer<Database> databases = databases();
    AtomicInteger runs = new AtomicInteger();
    Condition own = new Condition("2020-01-01T00:00:00Z", "m", 1L, "R", "False", "Degraded");
    databases.reconcile(
        Operator.ANY_REPLICA.named("backups").withCondition("BackedUp"), (database, run) -> {});
    put("one");
    awaitCondition("BackedUp Reconciled 1");

    databases.reconcile(
        READY.named("server"),
        (database, run) -> {
          runs.incrementAndGet();
          database.setStatus(new Database.State(List.of(own), 0, "up"));
        });

    awaitCondition("Ready Reconciled 1");
    throughout(Duration.ofSeconds(4), () -> assertThat(runs).hasValueLessThan(15));
  }

  @Test
  void terminalFailureAtTheThirdAttemptIsAnEvent() {
    databases()
        .reconcile(
            READY,
            (database, run) -> {
              if (run.attempt() < 3) {
                throw new IOException("failing on purpose");
              }
              throw new TerminalReconcileException("The schema is unknown.");
            });
    put("one");
    eventually(
        () -> {
          assertThat(status()).isNotNull();
          assertThat(status().conditions())
              .map(Condition::getMessage)
              .contains("The schema is unknown.");
        });

    eventually(
        () ->
            assertThat(CLUSTER.admin.v1().events().inNamespace(ns).list().getItems())
                .map(Event::getMessage)
                .contains("The schema is unknown."));
  }

  @Test
  void statefulSetWithoutPodsIsNotReadyWhateverItsUpdateStrategy() {
    Waits.join(operator.app.open(InformerSpec.of(StatefulSet.class)).whenSynced());
    StatefulSet server =
        new KubernetesSerialization()
            .unmarshal(
                """
                metadata: {name: db}
                spec:
                  replicas: 3
                  updateStrategy: {type: OnDelete}
                  selector: {matchLabels: {app: db}}
                  template:
                    metadata: {labels: {app: db}}
                    spec: {containers: [{name: db, image: db}]}
                """,
                StatefulSet.class);
    List<Boolean> answers = new CopyOnWriteArrayList<>();
    operator.reconcile((site, run) -> answers.add(run.ready(run.apply(server))));

    create("a", "");

    eventually(() -> assertThat(answers).isNotEmpty());
    assertThat(answers).containsOnly(false);
  }

  @Test
  void secretsContentNeverShowsInAWarningOfTheServer() {
    CLUSTER.validateSecrets(
        ns,
        "CREATE, UPDATE",
        "Warn",
        "{expression: 'false', messageExpression: \"'Too weak: ' + object.data.ours\"}");
    AtomicInteger turn = new AtomicInteger();
    operator.reconcile(
        (site, run) -> {
          run.apply(Samples.secret(null, "tls", "ours", "hunter2-" + turn.incrementAndGet()));
          run.againAfter(Duration.ofMillis(300));
        });

    create("a", "");

    eventually(
        () ->
            assertThat(logs.with("API server warns"))
                .anyMatch(line -> line.contains("Too weak") || line.contains("write of a Secret")));
    assertThat(logs.with(ns)).noneMatch(line -> line.contains("aHVudGVyMi"));
  }

  @Test
  void unchangedChildThatAdmissionCompletedIsNotRecreatedByARestart() {
    CLUSTER.admin.resource(Samples.account(ns, "migrator")).create();
    CLUSTER
        .admin
        .resource(
            """
            apiVersion: node.k8s.io/v1
            kind: RuntimeClass
            metadata: {name: %s}
            handler: sandbox
            scheduling: {nodeSelector: {sandbox: "yes"}}
            """
                .formatted(ns))
        .create();
    Pod migration =
        new KubernetesSerialization()
            .unmarshal(
                """
                metadata: {name: migration}
                spec:
                  serviceAccountName: migrator
                  runtimeClassName: %s
                  nodeSelector: {disk: ssd}
                  containers: [{name: db, image: db}]
                """
                    .formatted(ns),
                Pod.class);
    List<String> uids = new CopyOnWriteArrayList<>();
    Runnable reconcile =
        () -> {
          Waits.join(operator.app.open(InformerSpec.of(Pod.class)).whenSynced());
          operator.reconcile(
              (site, run) ->
                  uids.add(run.apply(migration, ApplyOption.RECREATE).getMetadata().getUid()));
        };
    reconcile.run();
    create("a", "");
    eventually(() -> assertThat(uids).isNotEmpty());
    operator.settle();
    String first = uids.get(0);

    restart();
    uids.clear();
    reconcile.run();

    eventually(() -> assertThat(uids).isNotEmpty());
    assertThat(uids).containsOnly(first);
  }

  @Test
  void conditionOnABuiltInKindLeavesItsControllersObservedGeneration() {
    CLUSTER.admin.resource(serverOf(Site.of(ns, "web", ""))).inNamespace(ns).create();
    Informer<Deployment> servers = operator.app.open(InformerSpec.of(Deployment.class));

    servers.reconcile(Operator.ANY_REPLICA.withCondition("Audited"), (server, run) -> {});

    eventually(
        () ->
            assertThat(live(Deployment.class, "web").require().getStatus().getConditions())
                .isNotEmpty());
    assertThat(live(Deployment.class, "web").require().getStatus().getObservedGeneration())
        .isNull();
  }

  @Test
  void otherControllersChildKeepsItsReferenceWhenWeWithdrawFromIt() {
    ConfigMap theirs = Samples.configMap(ns, "shared", "theirs");
    OwnerReference reference = theirs.addOwnerReference(create("a", "shared"));
    CLUSTER.admin.resource(theirs).create();
    operator.reconcile(OperatorCase::applyWords);
    operator.settle();
    assertThat(metadataOf("shared").getAnnotations()).hasSize(1);

    setText("a", "");
    operator.settle();

    assertThat(metadataOf("shared").getAnnotations()).isEmpty();
    assertThat(metadataOf("shared").getOwnerReferences()).containsExactly(reference);
  }

  @Test
  void refusedEventIsNotSentAgainAndPausesNothing() throws Exception {
    try (Gateway gateway = new Gateway(CLUSTER)) {
      gateway.treat("POST .*/events", Gateway.Treatment.THROTTLE);
      restartBehind(gateway);
      operator.reconcile((site, run) -> run.event("Seen", "It was seen."));

      create("a", "");

      eventually(() -> assertThat(logs.with("Event in namespace '" + ns + "'")).isNotEmpty());
      assertThat(gateway.requests("POST .*/events")).hasSize(1);
      operator.close();
    }
  }

  @Group("acme.test")
  @Version("v1")
  static class Gate implements HasMetadata {
    private ObjectMeta metadata = new ObjectMeta();
    public Database.State status;

    @Override
    public ObjectMeta getMetadata() {
      return metadata;
    }

    @Override
    public void setMetadata(ObjectMeta metadata) {
      this.metadata = metadata;
    }

    @Override
    public void setApiVersion(String version) {}
  }

  @Test
  void customResourceOfAPlainClassIsNotReadyWithoutAStatus() {
    List<Boolean> answers = new CopyOnWriteArrayList<>();
    operator.reconcile((site, run) -> answers.add(run.ready(new Gate())));

    create("a", "");

    eventually(() -> assertThat(answers).containsOnly(false));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void customResourceWithNoConditionIsReadyOnlyIfItsKindHasNoStatus(boolean hasStatus) {
    String group = ns + ".test";
    CustomResourceDefinition crd = (CustomResourceDefinition) Samples.crd("Broker", group, "v1");
    if (!hasStatus) {
      crd.getSpec().getVersions().get(0).setSubresources(null);
    }
    HasMetadata broker = Samples.generic(group + "/v1", "Broker", ns, "b");
    CLUSTER.install(crd, broker);
    Waits.join(operator.app.open(InformerSpec.of("brokers." + group)).whenSynced());
    List<Boolean> answers = new CopyOnWriteArrayList<>();
    operator.reconcile((site, run) -> answers.add(run.ready(broker)));

    create("a", "");

    eventually(() -> assertThat(answers).containsOnly(!hasStatus));
  }

  @Test
  void conditionThatTheSchemaRefusesWhateverItsMessageFailsTheRun() {
    databases().reconcile(READY, (database, run) -> run.notReady("Banned", "See the log."));

    put("one");

    awaitCondition("Ready ReconcileFailed 1");
  }

  @Test
  void copiesOfARenamedApplicationAreCleanedUpByTheirFinalizer() {
    operator.reconcile(this::copyWords, OperatorCase::pruneCopies);
    create("a", "kept dropped");
    awaitConfigMaps("kept", "dropped");
    operator.close();
    setText("a", "kept");

    restart("spring.application.name=renamed");
    operator.reconcile(this::copyWords, OperatorCase::pruneCopies);
    operator.settle();
    assertThat(configMaps()).containsExactly("dropped", "kept");
    live(Site.class, "a").delete();

    awaitGone("a");
    assertThat(configMaps()).isEmpty();
  }

  @Test
  void copiesUnderAnotherApplicationsFinalizerAreLeftToIt() {
    try (Operator other = new Operator(CLUSTER, ns, "spring.application.name=other")) {
      other.sites.reconcile(
          Operator.ANY_REPLICA, this::copyWords, "other.test/keep", (site, run) -> {});
      create("a", "theirs");
      awaitConfigMaps("theirs");
      operator.reconcile((site, run) -> {}, OperatorCase::pruneCopies);
      operator.settle();

      live(Site.class, "a").delete();

      awaitGone("a");
      assertThat(configMaps()).containsExactly("theirs");
    }
  }
}
