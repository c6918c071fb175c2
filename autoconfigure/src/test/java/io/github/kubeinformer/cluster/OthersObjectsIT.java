package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Widget;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Edits, deletions and filters with lagging caches, incomplete reads and several replicas. */
@SideBySide
class OthersObjectsIT extends OperatorCase {

  private void putWidget(Object size) {
    GenericKubernetesResource widget = Samples.generic("acme.test/v1", "Widget", ns, "w");
    widget.setAdditionalProperty("spec", Map.of("size", size));
    CLUSTER.put(widget);
  }

  private Informer<Widget> widgets() {
    CLUSTER.install(Samples.crd("Widget", "acme.test", "v1"), Widget.of(ns, "w", 1));
    Informer<Widget> widgets = operator.app.open(InformerSpec.of(Widget.class));
    Waits.join(widgets.whenSynced());
    return widgets;
  }

  private static void editOrDelete(boolean deletes, ConfigMap target, Reconciliation run) {
    if (deletes) {
      run.delete(target);
    } else {
      run.edit(target, copy -> copy.getData().put("value", "edited"));
    }
  }

  @Test
  void nothingIsDeletedAfterAnIncompleteRead() {
    Informer<Widget> widgets = widgets();
    putWidget("large");
    CLUSTER.put(ns, "target", "");
    eventually(() -> assertThat(widgets.list()).isEmpty());
    List<Boolean> answers = new CopyOnWriteArrayList<>();
    operator.reconcile(
        (site, run) -> {
          if (widgets.list().isEmpty()) {
            operator.configMaps.list().forEach(target -> answers.add(run.delete(target)));
          }
        });
    create("a", "");
    awaitLogged("Not deleting", "'" + ns + "/w'");
    assertThat(answers).containsOnly(false);
    assertThat(configMaps()).containsExactly("target");

    CLUSTER.admin.resource(Widget.of(ns, "w", 1)).delete();
    awaitConfigMaps();
  }

  @Test
  void filterThatRefusesAfterAnIncompleteReadHasDecidedNothing() {
    Informer<Widget> widgets = widgets();
    List<String> cleanedUp = new CopyOnWriteArrayList<>();
    operator.sites.reconcile(
        Operator.ANY_REPLICA.cleaningUpWhenUnselected(),
        Reconciler.filtered(site -> !widgets.list().isEmpty(), (site, run) -> {}),
        Operator.FINALIZER,
        (site, run) -> cleanedUp.add(site.name()));
    create("a", "");
    eventually(() -> assertThat(live(Site.class, "a").get().getFinalizers()).hasSize(1));

    putWidget("large");
    awaitLogged("Not deciding", "'" + ns + "/w'");
    assertThat(cleanedUp).isEmpty();

    CLUSTER.admin.resource(Widget.of(ns, "w", 1)).delete();
    eventually(() -> assertThat(live(Site.class, "a").get().getFinalizers()).isEmpty());
    assertThat(cleanedUp).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nextRunWaitsUntilItCanSeeTheWrite(boolean deletes) throws Exception {
    CLUSTER.put(ns, "target", "old");
    try (Gateway gateway = new Gateway(CLUSTER)) {
      restartBehind(gateway);
      gateway.delayWatches("configmaps");
      List<String> seen = new CopyOnWriteArrayList<>();
      operator.reconcile(
          (site, run) -> {
            var target = operator.configMaps.get(ns, "target");
            seen.add(target.map(it -> it.getData().get("value")).orElse("gone"));
            target.ifPresent(it -> editOrDelete(deletes, it, run));
            if (seen.size() == 1) {
              run.againAfter(Duration.ZERO);
            }
          });
      create("a", "");
      eventually(() -> assertThat(dataOf("target")).isNotEqualTo(Map.of("value", "old")));
      throughout(Duration.ofMillis(1500), () -> assertThat(seen).hasSize(1));

      gateway.heal();
      eventually(() -> assertThat(seen).containsExactly("old", deletes ? "gone" : "edited"));
    }
  }

  @Test
  void bothEndWithTheLease() {
    restart(Operator.LONG_TERMS);
    ConfigMap target = CLUSTER.put(ns, "target", "old");
    CompletableFuture<Void> leave = new CompletableFuture<>();
    List<Throwable> refusals = new CopyOnWriteArrayList<>();
    operator.reconcile(
        ReconcilerOptions.defaults(),
        (site, run) -> {
          leave.join();
          for (boolean deletes : List.of(false, true)) {
            Thread.interrupted();
            refusals.add(catchThrowable(() -> editOrDelete(deletes, target, run)));
          }
        });
    create("a", "");
    eventually(() -> assertThat(operator.runs).isNotEmpty());

    operator.loseLease();
    eventually(() -> assertThat(logs.with("could not renew Lease '" + ns + "/")).isNotEmpty());
    leave.complete(null);

    eventually(() -> assertThat(refusals).hasSize(2));
    assertThat(refusals).allSatisfy(it -> assertThat(it).hasMessageContaining("lost its Lease"));
    assertThat(operator.requests.writes).isEmpty();
  }

  @Test
  void shardsOfTwoReplicasEditOneObjectAndLoseNothing() {
    String[] settings = {
      "informers.sharding.shards=4", "informers.leader-election.retry-period=200ms"
    };
    CLUSTER.put(ns, "target", "");
    restart(settings);
    Set<String> done = ConcurrentHashMap.newKeySet();
    try (Operator second = new Operator(CLUSTER, ns, settings)) {
      for (Operator replica : List.of(operator, second)) {
        replica.sites.reconcile(
            ReconcilerOptions.defaults().sharded(),
            Reconciler.filtered(
                site -> site.getSpec().text().equals("ours"),
                (site, run) -> {
                  replica.runs.add(site.name());
                  // Only once, so that no later run puts back what was lost.
                  if (!done.contains(site.name())) {
                    run.edit(
                        replica.configMaps.get(ns, "target").orElseThrow(),
                        copy -> copy.getData().merge("value", " " + site.name(), String::concat));
                    done.add(site.name());
                  }
                }));
      }
      IntStream.range(0, 24).forEach(i -> create("s" + i, i % 2 == 0 ? "ours" : "theirs"));

      eventually(() -> assertThat(List.of(operator.runs, second.runs)).noneMatch(List::isEmpty));
      eventually(
          () ->
              assertThat(Set.copyOf(List.of(dataOf("target").get("value").strip().split(" "))))
                  .containsExactlyInAnyOrderElementsOf(
                      IntStream.range(0, 12).mapToObj(i -> "s" + 2 * i).toList()));
    }
  }
}
