package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Webhook;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A sick informer, namespace, child or owner holds up only the runs that need it. */
@SideBySide
class SickWritesIT extends OperatorCase {
  @AutoClose private final Gateway gateway = new Gateway(CLUSTER);

  SickWritesIT() throws Exception {}

  @Test
  void finalizerInANamespaceThatWasRemovedByForceFailsWithBackOffAndIsLogged() {
    operator.reconcile((site, run) -> run.againAfter(Duration.ofHours(1)), (site, run) -> {});
    create("a", "");
    operator.settle();
    operator.close();
    live(Site.class, "a").delete();
    CLUSTER.admin.namespaces().withName(ns).delete();
    Namespace emptied = CLUSTER.admin.namespaces().withName(ns).require();
    emptied.getSpec().setFinalizers(List.of());
    CLUSTER.admin.raw("/api/v1/namespaces/" + ns + "/finalize", "PUT", emptied);
    eventually(
        () ->
            assertThatThrownBy(() -> patch(Site.class, "a", "{'spec':{}}"))
                .hasMessageContaining("not found"));

    restart();
    operator.reconcile((site, run) -> {}, (site, run) -> {});

    awaitLogged("failed on", "(404)", "namespaces");
    eventually(() -> assertThat(operator.status().failing()).isOne());
    assertThat(operator.requests.writes).hasSizeLessThan(12);
  }

  /** It has a watch of its own, since its selector differs. */
  private Informer<ConfigMap> secondInformerThatFallsBehind() {
    restartBehind(gateway);
    Informer<ConfigMap> second =
        operator.app.open(InformerSpec.of(ConfigMap.class).withLabelSelector("!second"));
    Waits.join(second.whenSynced());
    gateway.treat("configmaps\\?.*second.*watch=true|watch=true.*second", Gateway.Treatment.LATE);
    return second;
  }

  @Test
  void informerOfTheChildsKindThatNoRunReadsHoldsNoRunBack() {
    secondInformerThatFallsBehind();
    operator.reconcile(OperatorCase::applyWords);
    create("a", "one");
    awaitConfigMaps("one");

    setText("a", "two");

    awaitConfigMaps("two");
  }

  @Test
  void childThatOnlyASickInformerStillHasHoldsNoRunBack() {
    restartBehind(gateway);
    Informer<ConfigMap> second =
        operator.app.open(InformerSpec.of(ConfigMap.class).withLabelSelector("!second"));
    Waits.join(second.whenSynced());
    AtomicBoolean prunes = new AtomicBoolean();
    operator.reconcile(
        (site, run) -> {
          wordsOf(site).stream()
              .filter(word -> !prunes.get() || !word.equals("one"))
              .forEach(word -> run.apply(Samples.configMap(null, word, "")));
          run.prune(ConfigMap.class);
        });
    create("a", "one");
    eventually(() -> assertThat(second.keys()).hasSize(1));
    operator.settle();
    gateway.treat("configmaps\\?.*second.*watch=true|watch=true.*second", Gateway.Treatment.LATE);
    prunes.set(true);
    CLUSTER.delete(ns, "one");
    eventually(() -> assertThat(operator.requests.writes).contains("DELETE configmaps/one"));

    setText("a", "two");

    awaitConfigMaps("two");
  }

  @Test
  void finalizerIsTriedAgainWhileItsResourceIsNotServed() {
    restartBehind(gateway);
    operator.reconcile((site, run) -> {}, (site, run) -> {});
    create("a", "");
    operator.settle();
    gateway.treat("/sites/a", Gateway.Treatment.NOT_SERVED);

    live(Site.class, "a").delete();
    awaitLogged("failed on", "(404)");
    gateway.heal();

    awaitGone("a");
  }

  @Test
  void runThatBeginsToReadAnInformerWithoutItsWritesWaitsForItQuietly() {
    Informer<ConfigMap> second = secondInformerThatFallsBehind();
    List<Boolean> found = new CopyOnWriteArrayList<>();
    operator.reconcile(
        (site, run) -> {
          if (site.getSpec().text().equals("reads")) {
            found.add(second.get(ns, "a").isPresent());
          }
          run.apply(childOf(site));
        });
    create("a", "writes");
    awaitConfigMaps("a");

    setText("a", "reads");
    eventually(() -> assertThat(operator.runs).hasSize(2));
    awaitLogged("waits, since", "does not have the latest state of ConfigMap");
    assertThat(operator.runs).hasSize(2);
    gateway.heal();

    eventually(() -> assertThat(found).containsOnly(true));
    assertThat(loggedOf("a")).noneMatch(line -> line.contains("failed on"));
  }

  @Test
  void childIsAppliedThroughAHealthyInformerWhenTheFirstIsSick() {
    restartBehind(gateway);
    Waits.join(
        operator
            .app
            .open(InformerSpec.of(ConfigMap.class).withLabelSelector("!second"))
            .whenSynced());
    gateway.treat("configmaps\\?(?!.*second).*watch=true", Gateway.Treatment.LATE);
    operator.reconcile((site, run) -> run.apply(childOf(site)));
    create("a", "1");
    awaitConfigMaps("a");

    setText("a", "2");

    eventually(() -> assertThat(dataOf("a")).isEqualTo(Map.of("value", "2")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void informersOfOtherNamespacesNeitherFailAPruneNorCauseARun(boolean byLabel) {
    restartBehind(gateway);
    String refused = CLUSTER.namespace();
    gateway.treat(refused + "/configmaps", Gateway.Treatment.FORBID);
    if (!byLabel) {
      operator.app.open(InformerSpec.of(ConfigMap.class).inNamespaces(refused));
    }
    CloseableInformer<ConfigMap> tenant =
        operator.app.open(InformerSpec.of(ConfigMap.class).inNamespaces(CLUSTER.namespace()));
    Waits.join(tenant.whenSynced());
    operator.reconcile(byLabel ? this::copyWords : OperatorCase::applyWords, (site, run) -> {});
    create("a", "one two");
    awaitConfigMaps("one", "two");
    operator.settle();
    assertThat(operator.explain("a").dependsOn()).allMatch(read -> read.startsWith("configmaps:"));

    tenant.close();
    assertThat(operator.settle()).isEmpty();
    operator.app.open(InformerSpec.of(ConfigMap.class).inNamespaces(refused));
    setText("a", "one");

    awaitConfigMaps("one");
    operator.settle();
    assertThat(operator.status().failing()).isZero();
  }

  @Test
  void webhookThatAsksForAPauseHoldsUpOnlyThatOwner() throws IOException {
    String pause =
        "'allowed':false,'status':{'code':429,'message':'slow"
            + " down','details':{'retryAfterSeconds':120}}";
    try (Webhook webhook =
        new Webhook(
            CLUSTER,
            Samples.configMap(ns, "probe", ""),
            name -> name.equals("sick") ? pause : Webhook.ALLOWED)) {
      operator.reconcile((site, run) -> run.apply(childOf(site)));
      create("sick", "");
      awaitLogged("sick'", "(429)", "slow down");

      create("healthy", "");

      awaitConfigMaps("healthy");
      throughout(Duration.ofSeconds(1), () -> assertThat(webhook.held).containsOnlyOnce("sick"));
      assertThat(operator.status().failing()).isOne();
      assertThat(heldBack()).singleElement().asString().contains("sick'", "asked for a pause");
    }
  }

  @Test
  void ownerThatChangesFasterThanItsWatchGetsItsFinalizerAndARun() {
    restartBehind(gateway);
    create("a", "");
    eventually(() -> assertThat(operator.sites.keys()).hasSize(1));
    gateway.delayWatches("sites");
    patch(Site.class, "a", "{'metadata':{'annotations':{'tick':'1'}}}");

    operator.reconcile((site, run) -> {}, (site, run) -> {});

    eventually(() -> assertThat(operator.runs).contains("a"));
    assertThat(live(Site.class, "a").get().getFinalizers()).containsExactly(Operator.FINALIZER);
  }

  @Test
  void labelThatAWebhookStripsOnceIsPutBack() throws IOException {
    restart("informers.watch.configmaps.label-selector=ours");
    String strip = Webhook.patching("[{'op':'remove','path':'/metadata/labels'}]");
    try (Webhook ignored =
        new Webhook(
            CLUSTER,
            Samples.configMap(ns, "probe", ""),
            name -> name.equals("a") ? strip : Webhook.ALLOWED)) {
      operator.reconcile(
          (site, run) -> run.apply(Samples.labelled(childOf(site), Map.of("ours", ""))));
      create("a", "");

      eventually(() -> assertThat(operator.configMaps.keys()).hasSize(1));
      operator.settle();
      assertThat(operator.status().failing()).isZero();
      assertThat(loggedOf("a"))
          .first()
          .asString()
          .contains("without the label 'ours'")
          .doesNotContain("all-namespaces");
    }
  }

  @Test
  void podThatFinishesAndLeavesTheFieldSelectorIsStillTheChild() {
    CLUSTER.admin.resource(Samples.account(ns, "runner")).create();
    Waits.join(
        operator
            .app
            .open(InformerSpec.of(Pod.class).withFieldSelector("status.phase!=Succeeded"))
            .whenSynced());
    HasMetadata pod =
        parse(
            "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {serviceAccountName: runner,"
                + " containers: [{name: c, image: i}]}}");
    List<Boolean> ready = new CopyOnWriteArrayList<>();
    operator.reconcile((site, run) -> ready.add(run.ready(run.apply(pod))));
    create("a", "");
    operator.settle();

    live(Pod.class, "a")
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE), Wire.json("{'status':{'phase':'Succeeded'}}"));

    eventually(() -> assertThat(ready).contains(true));
    assertThat(loggedOf("a")).isEmpty();
  }

  @Test
  void newObjectGoesAheadOfThoseThatPoll() {
    Semaphore turns = new Semaphore(20);
    IntStream.range(0, 20).forEach(i -> create("poll" + i, ""));
    operator.reconcile(
        Operator.ANY_REPLICA.withConcurrency(1),
        (site, run) -> {
          turns.acquire();
          run.againAfter(Duration.ofSeconds(15));
        });
    eventually(() -> assertThat(operator.runs).hasSize(20));
    operator.settle();
    operator.time.skip(Duration.ofSeconds(15));
    eventually(() -> assertThat(operator.status().backlog()).isEqualTo(20));
    create("new", "");
    eventually(() -> assertThat(operator.status().backlog()).isEqualTo(21));

    turns.release(100);

    assertThat(operator.settle().subList(0, 3)).contains("new");
  }
}
