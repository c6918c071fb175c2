package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Webhook;
import io.github.kubeinformer.testing.Widget;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run destroys nothing on a picture that is incomplete or old. */
@SideBySide
class KnowledgeIT extends OperatorCase {

  private static final String QUICK_ELECTION = "informers.leader-election.retry-period=200ms";

  @AutoClose private final Gateway gateway = new Gateway(CLUSTER);

  KnowledgeIT() throws Exception {}

  private static void applyOneForEach(
      Collection<? extends HasMetadata> objects, Reconciliation run) {
    objects.forEach(
        object -> run.apply(Samples.configMap(null, object.getMetadata().getName(), "")));
    run.prune(ConfigMap.class);
  }

  private void assertNoDeletionFor(Duration period, Operator replica) {
    throughout(
        period,
        () -> assertThat(replica.requests.writes).noneMatch(write -> write.startsWith("DELETE")));
  }

  private void putWidget(String name, Object size) {
    GenericKubernetesResource widget = Samples.generic("acme.test/v1", "Widget", ns, name);
    widget.setAdditionalProperty("spec", Map.of("size", size));
    CLUSTER.put(widget);
  }

  @Test
  void objectThatDoesNotFitItsClassHoldsPruneBackAndNothingElse() {
    CLUSTER.install(Samples.crd("Widget", "acme.test", "v1"), Widget.of(ns, "bad", 1));
    putWidget("old", 1);
    Informer<Widget> widgets = operator.app.open(InformerSpec.of(Widget.class));
    operator.reconcile((site, run) -> applyOneForEach(widgets.list(), run));
    create("a", "");
    awaitConfigMaps("bad", "old");

    putWidget("bad", "large");
    CLUSTER.admin.resource(Widget.of(ns, "old", 1)).delete();
    putWidget("new", 1);

    eventually(() -> assertThat(configMaps()).contains("new"));
    operator.settle();
    assertThat(configMaps()).containsExactly("bad", "new", "old");
    awaitLogged("Not pruning", "'" + ns + "/bad'");
    assertThat(operator.explain("a").outcome())
        .get()
        .asString()
        .startsWith("held back")
        .doesNotContain("large");
    putWidget("bad", 2);
    awaitConfigMaps("bad", "new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"all", "by index", "by selector"})
  void namespaceThatIsRefusedHoldsPruneBackIfTheRunReadsIt(String read) {
    boolean readsAll = read.equals("all");
    String open = CLUSTER.namespace(Map.of("for", ns));
    String refused = CLUSTER.namespace(Map.of("for", ns));
    CLUSTER.put(Samples.account(open, "near"));
    CLUSTER.put(Samples.account(refused, "far"));
    InformerSpec<ServiceAccount> spec =
        InformerSpec.of(ServiceAccount.class).inNamespacesMatching("for=" + ns);
    Informer<ServiceAccount> whole = operator.app.open(spec);
    operator.reconcile((site, run) -> applyOneForEach(whole.list(), run));
    create("a", "");
    awaitConfigMaps("near", "far");

    gateway.treat(refused + "/serviceaccounts", Gateway.Treatment.FORBID);
    restartBehind(gateway);
    Informer<ServiceAccount> partial = operator.app.open(spec);
    Waits.join(partial.whenSynced());
    operator.reconcile(
        (site, run) ->
            applyOneForEach(
                switch (read) {
                  case "all" -> partial.list();
                  case "by index" -> partial.byIndex("namespace", open);
                  default -> partial.list(open, "!absent");
                },
                run));
    operator.settle();

    assertThat(configMaps()).isEqualTo(readsAll ? List.of("far", "near") : List.of("near"));
    CLUSTER.admin.resource(Samples.account(refused, "far")).delete();
    gateway.heal();
    awaitConfigMaps("near");
  }

  /** No controller runs beside the server, so a deleted namespace stays Terminating. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void terminatingNamespaceThatRefusesUsHoldsNeitherPruneNorFinalizerBack(boolean hadSynced) {
    String open = CLUSTER.namespace(Map.of("for", ns));
    String leaving = CLUSTER.namespace(Map.of("for", ns));
    CLUSTER.put(Samples.account(open, "near"));
    restartBehind(gateway);
    InformerSpec<ServiceAccount> spec =
        InformerSpec.of(ServiceAccount.class).inNamespacesMatching("for=" + ns);
    if (hadSynced) {
      Waits.join(operator.app.open(spec).whenSynced());
    }
    gateway.treat(leaving + "/serviceaccounts", Gateway.Treatment.FORBID);
    Informer<ServiceAccount> accounts = operator.app.open(spec);
    Waits.join(accounts.whenSynced());
    accounts.relist();
    Waits.awaitProblem(accounts, leaving);
    operator.reconcile(
        (site, run) -> applyOneForEach(accounts.list("!absent"), run),
        (site, run) -> {
          accounts.list("!absent");
          run.pruneIn("local", ServiceAccount.class);
        });
    create("a", "");
    awaitConfigMaps("near");
    CLUSTER.admin.resource(Samples.account(open, "near")).delete();
    awaitLogged("Not pruning", leaving);

    CLUSTER.admin.namespaces().withName(leaving).delete();

    awaitConfigMaps();
    live(Site.class, "a").delete();
    awaitGone("a");
    assertThat(accounts.status().problems())
        .map(InformerProblem::namespace)
        .containsExactly(Optional.of(leaving));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void replicaWhoseWatchIsLateDeletesNothingWhenItTakesOver(boolean sharded) {
    String[] settings = {QUICK_ELECTION, "informers.sharding.shards=1"};
    ReconcilerOptions options =
        sharded ? ReconcilerOptions.defaults().sharded() : ReconcilerOptions.defaults();
    Function<Operator, Reconciler<Site>> copying =
        replica -> (site, run) -> applyOneForEach(replica.secrets.list(), run);
    restart(settings);
    operator.reconcile(options, copying.apply(operator));
    create("a", "");
    putSecret("old", "");
    awaitConfigMaps("old");
    try (Operator follower = new Operator(gateway.url(), CLUSTER, ns, settings)) {
      gateway.delayWatches("secrets");
      putSecret("new", "");
      awaitConfigMaps("old", "new");
      eventually(() -> assertThat(follower.configMaps.keys()).hasSize(2));

      operator.close();
      follower.reconcile(options, copying.apply(follower));

      eventually(() -> assertThat(gateway.requests("(PATCH|POST) .*/leases")).isNotEmpty());
      assertNoDeletionFor(Duration.ofSeconds(3), follower);
      gateway.heal();
      eventually(() -> assertThat(follower.runs).isNotEmpty());
      follower.settle();
      assertThat(follower.requests.writes).isEmpty();
    }
  }

  @Test
  void childThatIsWantedAgainOnTheServerIsNotPruned() {
    operator.reconcile(
        (site, run) -> {
          if (site.getSpec().text().equals("first")) {
            setText("a", "first second");
          }
          applyWords(site, run);
        });
    create("a", "first second");
    operator.settle();

    setText("a", "first");
    operator.settle();

    assertThat(operator.requests.writes).noneMatch(write -> write.startsWith("DELETE"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void finalizerDeletesCopiesThatTheCacheLacks(boolean late) {
    restartBehind(gateway, "informers.longest-watch=5s");
    operator.reconcile(this::copyWords, OperatorCase::pruneCopies);
    if (late) {
      gateway.delayWatches("configmaps");
    } else {
      gateway.treat("GET .*/configmaps\\?", Gateway.Treatment.FORBID);
      Waits.awaitState(operator.configMaps, InformerState.STALE);
    }
    create("a", "copy");
    awaitConfigMaps("copy");

    live(Site.class, "a").delete();
    if (!late) {
      eventually(
          () ->
              assertThat(operator.status().failing() > 0 || live(Site.class, "a").get() == null)
                  .isTrue());
      assertThat(live(Site.class, "a").get()).isNotNull();
      gateway.heal();
    }

    awaitGone("a");
    assertThat(configMaps()).isEmpty();
  }

  @Test
  void finalizerStaysWhileItsCleanUpHasReadFromAStaleCache() {
    restartBehind(gateway, "informers.longest-watch=5s");
    List<ResourceKey> revoked = new CopyOnWriteArrayList<>();
    operator.reconcile((site, run) -> {}, (site, run) -> revoked.addAll(operator.secrets.keys()));
    create("a", "");
    operator.settle();
    gateway.treat("/secrets", Gateway.Treatment.FORBID);
    Waits.awaitState(operator.secrets, InformerState.STALE);
    putSecret("unseen", "");

    live(Site.class, "a").delete();

    awaitLogged("Not releasing", "is stale");
    gateway.heal();
    awaitGone("a");
    assertThat(revoked).contains(new ResourceKey(ns, "unseen"));
  }

  private void generatePassword(Site site, Reconciliation run) {
    String password =
        operator
            .configMaps
            .get(ns, "password")
            .map(map -> map.getData().get("value"))
            .orElseGet(() -> UUID.randomUUID().toString());
    run.apply(Samples.labelled(Samples.configMap(null, "password", password), Map.of("ours", "")));
  }

  @Test
  void nextRunWaitsForALateCacheWithoutLimitAndSaysSo() {
    restartBehind(gateway);
    gateway.delayWatches("configmaps");
    operator.reconcile(this::generatePassword);
    create("a", "1");
    awaitConfigMaps("password");
    Map<String, String> first = dataOf("password");

    setText("a", "2");

    throughout(Duration.ofSeconds(6), () -> assertThat(dataOf("password")).isEqualTo(first));
    awaitLogged("waits, since", "does not have the latest state of ConfigMap");
    assertThat(operator.explain("a").next()).contains("does not have the latest state");
    assertThat(operator.status().backlog()).isOne();
    gateway.heal();
    assertThat(operator.settle()).containsExactly("a", "a");
    assertThat(dataOf("password")).isEqualTo(first);
  }

  @Test
  void childThatHasLostItsLabelIsNotOverwritten() {
    restart("informers.watch.configmaps.label-selector=ours");
    operator.reconcile(this::generatePassword);
    create("a", "1");
    operator.settle();
    Map<String, String> first = dataOf("password");

    patch(ConfigMap.class, "password", "{'metadata':{'labels':null}}");

    eventually(() -> assertThat(metadataOf("password").getLabels()).containsKey("ours"));
    operator.settle();
    assertThat(dataOf("password")).isEqualTo(first);
    assertThat(loggedOf("a")).isEmpty();
  }

  @Test
  void writeWhoseReplyIsLostCountsAsPossiblyMade() {
    restartBehind(gateway);
    gateway.treat("PATCH .*/configmaps", Gateway.Treatment.LOSE_REPLY);
    operator.reconcile(this::generatePassword);
    CompletableFuture<Void> cacheMayGoOn = new CompletableFuture<>();
    operator.configMaps.view(child -> cacheMayGoOn.join());
    create("a", "1");
    awaitConfigMaps("password");
    Map<String, String> first = dataOf("password");

    gateway.heal();
    throughout(Duration.ofSeconds(2), () -> assertThat(dataOf("password")).isEqualTo(first));
    cacheMayGoOn.complete(null);

    operator.settle();
    assertThat(dataOf("password")).isEqualTo(first);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void writeThatAWebhookHoldsIsBrokenOffByATimeoutOrTheLossOfTheLease(boolean timeout)
      throws IOException {
    Duration limit = Duration.ofSeconds(20);
    restart(
        QUICK_ELECTION,
        "informers.leader-election.lease-duration=25s",
        "informers.leader-election.renew-deadline=" + limit);
    try (Webhook webhook = new Webhook(CLUSTER, ns)) {
      CompletableFuture<Throwable> ended = new CompletableFuture<>();
      operator.reconcile(
          timeout ? Operator.ANY_REPLICA.withTimeout(limit) : ReconcilerOptions.defaults(),
          (site, run) -> {
            if (!ended.isDone()) {
              ended.complete(catchThrowable(() -> run.apply(childOf(site))));
            }
          });
      create("a", "");
      eventually(() -> assertThat(webhook.held).contains("a"));
      operator.requests.failLeases(!timeout);
      operator.time.skip(limit);
      assertThat(Waits.join(ended)).isNotNull();
      live(Site.class, "a").delete();

      webhook.letGo();

      throughout(Duration.ofSeconds(1), () -> assertThat(configMaps()).isEmpty());
    }
  }

  @Test
  void healthyRunThatDeletesNothingSendsOneRequestForEachChangedChild() {
    restartBehind(gateway, "informers.longest-watch=5m");
    operator.reconcile(OperatorCase::applyWords);
    create("a", "one");
    operator.settle();
    setText("a", "one two");
    operator.settle();

    assertThat(gateway.requests("configmaps/|sites/|fieldSelector"))
        .map(request -> request.replaceAll(" .*/|\\?.*", " ").trim())
        .containsExactly("PATCH one", "PATCH two");
  }
}
