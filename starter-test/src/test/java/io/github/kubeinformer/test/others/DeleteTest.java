package io.github.kubeinformer.test.others;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.Informer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;

class DeleteTest extends OthersCase {

  private final List<Boolean> answers = new CopyOnWriteArrayList<>();

  /** The shelf "a" deletes an object once, which somebody else changes just before. */
  private void deleteAfter(HasMetadata target, String change, Supplier<HasMetadata> read) {
    reconcile(
        (shelf, run) -> {
          if (answers.isEmpty() && shelf.getMetadata().getName().equals("a")) {
            answers.add(run.delete(read.get()));
          }
        });
    wire.beforeNextWrite(() -> patch(target, change));
    put("Shelf", "a", "spec: {}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "spec: {size: 2}                 | false",
        "spec: {wood: pine}              | false",
        "metadata: {labels: {a: b}}      | false",
        "metadata: {annotations: {a: b}} | true"
      })
  void changeOfTheSpecHoldsItBackEvenInAFieldThatTheClassLacks(String change, boolean deleted) {
    deleteAfter(
        put("Shelf", "b", "spec: {wood: oak}"),
        change,
        () -> shelves.in("local").get("shop", "b").orElseThrow());

    assertThat(answers).containsExactly(deleted);
    assertThat(stored("b", "/spec").isMissingNode()).isEqualTo(deleted);
  }

  @Test
  void changeOfDataThatAMetadataOnlyInformerCannotSeeHoldsItBack(
      @Autowired Informer<PartialObjectMetadata> secrets) {
    deleteAfter(put("Secret", "s", ""), "data: {key: YQ==}", () -> secrets.list().get(0));

    assertThat(answers).containsExactly(false);
    assertThat(secrets.keys()).hasSize(1);
  }

  @Test
  void runThatWasHeldBackIsFollowedByAnother(@Autowired Informer<PartialObjectMetadata> secrets) {
    HasMetadata secret = put("Secret", "s", "");
    reconcile(
        (shelf, run) -> run.untracked(secrets::list).forEach(it -> answers.add(run.delete(it))));
    wire.beforeNextWrite(() -> patch(secret, "metadata: {labels: {a: b}}"));
    put("Shelf", "a", "spec: {}");

    assertThat(answers).containsExactly(false, true);
    assertThat(secrets.keys()).isEmpty();
  }

  @Test
  void propagationIsBackgroundUnlessAnotherIsGiven() {
    put("ConfigMap", "target", "");
    put(cluster.in("east"), "ConfigMap", "target", "");
    reconcile(
        (shelf, run) -> {
          configMaps.in("east").list().forEach(run::delete);
          configMaps.in("local").list().forEach(it -> run.delete(it, DeletionPropagation.ORPHAN));
        });
    put("Shelf", "a", "spec: {}");

    assertThat(wire.calls())
        .map(call -> call.cluster() + " " + call.body().path("propagationPolicy").asString())
        .containsExactly("east Background", "local Orphan");
  }

  @Test
  void nothingIsDeletedForAnOwnerThatHasChangedOnTheServer() {
    put("ConfigMap", "target", "");
    reconcile(
        (shelf, run) -> {
          if (shelf.getSpec().size == 0) {
            patch(shelf, "spec: {size: 1}");
            answers.add(run.delete(target()));
          }
        });
    put("Shelf", "a", "spec: {}");

    assertThat(answers).containsExactly(false);
    assertThat(wire.take()).isEmpty();
  }

  @Test
  void runThatDeletesItsOwnObjectIsFollowedByTheFinalizer() {
    reconcile(SHARDED, (shelf, run) -> run.delete(shelf), (shelf, run) -> answers.add(true));
    put("Shelf", "a", "spec: {}");

    assertThat(answers).containsExactly(true);
    assertThat(shelves.in("local").keys()).isEmpty();
  }

  @Test
  void runThatDeletesItsOwnObjectDoesNotFailOverItsCondition() {
    subscriptions.add(
        shelves.reconcile(SHARDED.withCondition("Ready"), (it, run) -> run.delete(it)));
    put("Shelf", "a", "spec: {}");

    cluster.assertNothingFailing();
    assertThat(shelves.in("local").keys()).isEmpty();
    assertThat(wire.take()).noneMatch(write -> write.contains("events"));
  }

  @Test
  void finalizerThatDeletesEndsEvenIfItsObjectOrphansItsChildren() {
    put("ConfigMap", "target", "");
    reconcile(
        SHARDED,
        (shelf, run) -> {},
        (shelf, run) -> configMaps.in("local").list().forEach(run::delete));
    HasMetadata shelf = put("Shelf", "a", "spec: {}");

    cluster.client().resource(shelf).withPropagationPolicy(DeletionPropagation.ORPHAN).delete();
    cluster.advance(Duration.ofSeconds(5));

    assertThat(shelves.in("local").keys()).isEmpty();
    assertThat(configMaps.in("local").keys()).isEmpty();
  }
}
