package io.github.kubeinformer.test.others;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.Informer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;

class EditTest extends OthersCase {

  private final List<Object> seen = new CopyOnWriteArrayList<>();

  private void editTarget() {
    reconcile(
        (shelf, run) ->
            configMaps
                .in("local")
                .get("shop", "target")
                .filter(target -> !target.getData().containsKey("successor"))
                .ifPresent(
                    target ->
                        run.edit(
                            target,
                            copy -> {
                              seen.add(Map.copyOf(copy.getData()));
                              copy.getData().put("ours", "1");
                            })));
  }

  @Test
  void sendsOnlyTheDifferenceAndNothingIfThereIsNone() {
    HasMetadata before = put("ConfigMap", "target", "data: {theirs: a}");
    editTarget();
    put("Shelf", "a", "spec: {}");

    assertThat(wire.calls())
        .singleElement()
        .extracting(call -> call.body())
        .isEqualTo(
            json(
                "{data: {ours: '1'}, metadata: {resourceVersion: '%s'}}"
                    .formatted(before.getMetadata().getResourceVersion())));
    assertThat(seen).as("its own edit causes no run").hasSize(1);
    assertThat(wire.ofRestart()).isEmpty();
    assertThat(seen).hasSize(2);
  }

  @Test
  void editedObjectIsNeitherPrunedNorCollected() {
    put("ConfigMap", "target", "data: {theirs: a}");
    reconcile(
        (shelf, run) -> {
          if (shelf.getSpec().size == 0) {
            run.edit(target(), copy -> copy.getData().put("ours", "1"));
          }
          run.prune(ConfigMap.class);
        });
    put("Shelf", "a", "spec: {}");
    cluster.delete(put("Shelf", "a", "spec: {size: 1}"));

    assertThat(target().getData()).containsOnlyKeys("theirs", "ours");
    assertThat(target().getMetadata().getAnnotations()).isEmpty();
  }

  @Test
  void editGivesNoShareInAnotherReconcilersChild() {
    subscriptions.add(
        shelves.reconcile(
            SHARDED.named("maker"),
            (shelf, run) -> {
              if (shelf.getSpec().size == 0) {
                run.apply(
                    new ConfigMapBuilder()
                        .withNewMetadata()
                        .withName("target")
                        .and()
                        .addToData("made", "1")
                        .build());
              }
              run.prune(ConfigMap.class);
            }));
    reconcile(
        (shelf, run) -> {
          configMaps
              .in("local")
              .list()
              .forEach(it -> run.edit(it, copy -> copy.getData().put("ours", "1")));
          run.prune(ConfigMap.class);
        });
    put("Shelf", "a", "spec: {}");
    assertThat(target().getData()).containsOnlyKeys("made", "ours");

    put("Shelf", "a", "spec: {size: 1}");
    assertThat(configMaps.in("local").keys()).isEmpty();
  }

  @Test
  void objectThatAnEditHasMovedOutOfTheSelectorsCanBeEditedAgain(
      @Autowired Informer<Service> services) {
    cluster.applyManifest(
        "apiVersion: v1\n"
            + "kind: Service\n"
            + "metadata: {name: s, labels: {new: 'yes'}}\n"
            + "spec: {ports: [{port: 80}]}");
    reconcile(
        (shelf, run) -> {
          for (Service service : services.list()) {
            Service moved = run.edit(service, copy -> copy.getMetadata().getLabels().remove("new"));
            await()
                .atMost(30, TimeUnit.SECONDS)
                .pollInSameThread()
                .until(() -> services.keys().isEmpty());
            run.edit(moved, copy -> copy.getMetadata().getLabels().put("done", "yes"));
          }
        });

    put("Shelf", "a", "spec: {}");

    cluster.assertNothingFailing();
    assertThat(cluster.client().services().withName("s").require().getMetadata().getLabels())
        .containsOnlyKeys("done");
  }

  @Test
  void afterAConflictTheChangeIsMadeOnTheServersState() {
    HasMetadata target = put("ConfigMap", "target", "data: {theirs: a}");
    editTarget();
    wire.beforeNextWrite(() -> patch(target, "data: {theirs: b}"));
    put("Shelf", "a", "spec: {}");

    assertThat(seen).startsWith(Map.of("theirs", "a"), Map.of("theirs", "b"));
    assertThat(seen).as("the other's change gets its run").hasSize(3);
    assertThat(target().getData()).isEqualTo(Map.of("theirs", "b", "ours", "1"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void neitherCreatesWhatHasGoneNorTouchesASuccessor(boolean replaced) {
    HasMetadata target = put("ConfigMap", "target", "data: {theirs: a}");
    ConfigMap successor =
        new ConfigMapBuilder()
            .withNewMetadata()
            .withName("target")
            .endMetadata()
            .addToData("successor", "yes")
            .build();
    editTarget();
    wire.beforeNextWrite(
        () -> {
          cluster.client().resource(target).delete();
          if (replaced) {
            cluster.client().resource(successor).create();
          }
        });
    put("Shelf", "a", "spec: {}");

    cluster.assertNothingFailing();
    assertThat(configMaps.in("local").list())
        .map(ConfigMap::getData)
        .isEqualTo(replaced ? List.of(successor.getData()) : List.of());
  }

  @Test
  void fieldsThatTheClassLacksSurviveAndARaisedGenerationGetsARun() {
    reconcile(
        (shelf, run) -> {
          seen.add(shelf.getMetadata().getGeneration());
          run.edit(
              shelf,
              copy -> {
                copy.getSpec().size = 2;
                copy.getSpec().boxes.remove(new Shelf.Box("nails"));
                copy.getSpec().tags.remove("b");
              });
        });
    put(
        "Shelf",
        "a",
        "spec: {wood: oak, tags: [c, a, b], boxes: [{holds: nails, kg: 1}, {holds: tea, kg: 2},"
            + " {holds: tea, kg: 3}]}");

    assertThat(stored("a", "/spec"))
        .isEqualTo(
            json(
                "{wood: oak, size: 2, tags: [a, c], boxes: [{holds: tea, kg: 2}, {holds: tea, kg:"
                    + " 3}]}"));
    assertThat(seen).containsExactly(1L, 2L);
  }

  /** Without the list, a schema's default would come back, or the write be refused. */
  @Test
  void emptiedListIsStoredAsOne() {
    reconcile((shelf, run) -> run.edit(shelf, copy -> copy.getSpec().boxes.clear()));
    put("Shelf", "a", "spec: {boxes: [{holds: tea}]}");

    assertThat(stored("a", "/spec")).isEqualTo(json("boxes: []"));
    assertThat(wire.ofRestart()).isEmpty();
  }

  @Test
  void editOfItsOwnMetadataGetsNoRunAndKeepsNoOtherWriteFromLanding() {
    put("ConfigMap", "target", "");
    reconcile(
        (shelf, run) -> {
          seen.add(
              run.edit(shelf, copy -> copy.getMetadata().setLabels(Map.of("a", "b")))
                  .getMetadata()
                  .getLabels());
          seen.add(shelf.getMetadata().getLabels());
          shelf.setStatus(new Shelf.Status("7", List.of()));
          run.updateStatus(shelf);
          seen.add(run.delete(target()));
        });
    put("Shelf", "a", "spec: {}");

    assertThat(seen).containsExactly(Map.of("a", "b"), Map.of(), true);
    assertThat(stored("a", "/status")).isEqualTo(json("id: '7'"));
  }

  @Test
  void objectOfAMetadataOnlyInformerKeepsItsData(
      @Autowired Informer<PartialObjectMetadata> secrets) {
    HasMetadata secret = put("Secret", "s", "data: {key: YQ==}");
    reconcile(
        (shelf, run) -> {
          PartialObjectMetadata edited =
              run.edit(
                  secrets.get("shop", "s").orElseThrow(),
                  copy -> copy.getMetadata().getLabels().put("first", "1"));
          run.edit(edited, copy -> copy.getMetadata().getLabels().put("second", "2"));
        });
    wire.beforeNextWrite(() -> patch(secret, "data: {key: Yg==}"));
    put("Shelf", "a", "spec: {}");

    cluster.assertNothingFailing();
    Secret live = cluster.client().secrets().withName("s").require();
    assertThat(live.getData()).isEqualTo(Map.of("key", "Yg=="));
    assertThat(live.getMetadata().getLabels()).containsOnlyKeys("first", "second");
    assertThat(wire.ofRestart()).isEmpty();
  }

  @Test
  void objectIsEditedInItsOwnClusterAndNotItsNamesake() {
    put("ConfigMap", "target", "");
    put(cluster.in("east"), "ConfigMap", "target", "");
    reconcile(
        (shelf, run) ->
            run.edit(
                configMaps.in(shelf.getSpec().keeper).get("shop", "target").orElseThrow(),
                copy -> copy.getData().put("by", run.cluster())));
    put("Shelf", "a", "spec: {keeper: east}");
    put(cluster.in("east"), "Shelf", "a", "spec: {keeper: local}");

    assertThat(target().getData()).isEqualTo(Map.of("by", "east"));
    assertThat(configMaps.in("east").get("shop", "target").orElseThrow().getData())
        .isEqualTo(Map.of("by", "local"));
  }

  @Test
  void statusOfAnotherObjectIsWrittenInItsOwnCluster() {
    put(cluster.in("east"), "Shelf", "a", "spec: {}");
    reconcile(
        (shelf, run) -> {
          if (run.cluster().equals("local")) {
            Shelf other = shelves.in("east").list().get(0);
            other.setStatus(new Shelf.Status("7", List.of()));
            run.updateStatus(other);
          }
        });
    put("Shelf", "a", "spec: {}");

    assertThat(shelves.in("east").list().get(0).getStatus().id()).isEqualTo("7");
    assertThat(stored("a", "/status").isMissingNode()).isTrue();
  }

  @Test
  void statusOfAListedObjectIsWrittenAlthoughItsCacheHasMovedOn() {
    put(cluster.in("east"), "Shelf", "a", "spec: {}");
    reconcile(
        (shelf, run) -> {
          if (run.cluster().equals("local") && seen.isEmpty()) {
            Shelf other = shelves.in("east").list().get(0);
            seen.add("once");
            HasMetadata moved =
                cluster
                    .in("east")
                    .client()
                    .resource(other)
                    .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\":{\"size\":2}}");
            shelves.in("east").whenSeen(moved, Duration.ofMinutes(1)).toCompletableFuture().join();
            other.setStatus(new Shelf.Status("7", List.of()));
            run.updateStatus(other);
          }
        });
    put("Shelf", "a", "spec: {}");

    assertThat(shelves.in("east").list().get(0).getStatus())
        .isNotNull()
        .returns("7", Shelf.Status::id);
  }

  @Test
  void editOfAStatusIsRefusedWithTheCure() {
    reconcile((shelf, run) -> run.edit(shelf, it -> it.setStatus(new Shelf.Status("7", null))));
    put("Shelf", "a", "spec: {}");

    assertThatThrownBy(cluster::assertNothingFailing).cause().hasMessageContaining("updateStatus");
  }

  @Test
  void objectThatWasNotReadIsRefusedWithTheCure() {
    put("ConfigMap", "target", "");
    ConfigMap built = new ConfigMapBuilder().withNewMetadata().withName("target").and().build();
    reconcile((shelf, run) -> run.edit(built, copy -> copy.getData().put("a", "b")));
    put("Shelf", "a", "spec: {}");

    assertThatThrownBy(cluster::assertNothingFailing).cause().hasMessageContaining("has no UID");
    assertThat(wire.take()).isEmpty();
  }

  @Test
  void whatTheChangeThrowsIsNotQuotedInTheCondition() {
    reconcile(
        SHARDED.withCondition("Ready"),
        (shelf, run) -> run.edit(shelf, copy -> Integer.parseInt("hunter2")),
        (shelf, run) -> {});
    put("Shelf", "a", "spec: {}");

    assertThat(stored("a", "/status/conditions/0/message").asString())
        .isEqualTo(NumberFormatException.class.getName());
  }
}
