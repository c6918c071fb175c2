package io.github.kubeinformer.test.others;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FilterTest extends OthersCase {

  private static final ReconcilerOptions REPORTING = SHARDED.withCondition("Ready");
  private static final Predicate<Shelf> OURS = shelf -> "us".equals(shelf.getSpec().keeper);

  private final List<String> calls = new CopyOnWriteArrayList<>();

  private void filter(ReconcilerOptions options, Predicate<Shelf> filter) {
    reconcile(
        options,
        Reconciler.filtered(filter, (shelf, run) -> calls.add("run in " + run.cluster())),
        (shelf, run) -> calls.add("clean-up"));
  }

  private boolean isHeld() {
    return stored("a", "/metadata/finalizers").toString().contains(FINALIZER);
  }

  @Test
  void refusedObjectIsNeverWrittenToInAnyCluster() {
    filter(REPORTING, OURS);
    HasMetadata here = put("Shelf", "a", "spec: {keeper: them}");
    put(cluster.in("east"), "Shelf", "a", "spec: {keeper: them}");
    assertThat(wire.take()).isEmpty();
    assertThat(wire.ofRestart()).isEmpty();
    cluster.delete(here);
    assertThat(wire.take()).isEmpty();
    assertThat(calls).isEmpty();

    put(cluster.in("east"), "Shelf", "a", "spec: {keeper: us}");
    assertThat(calls).containsExactly("run in east");
    assertThat(wire.take()).containsExactly("patch shelves/a", "patch shelves/a/status");
  }

  @Test
  void annotatedFilterIsAskedAgainWhenWhatItReadChanges() {
    HasMetadata account = put("ServiceAccount", "a", "");
    assertThat(wire.take()).isEmpty();

    put("ConfigMap", "a", "");
    assertThat(accounts.list().get(0).getMetadata().getAnnotations()).containsKey("greeted");

    cluster.delete(account);
    assertThat(accounts.keys()).isEmpty();
    assertThat(configMaps.in("local").keys()).isEmpty();
  }

  @Test
  void filterThatThrowsHasDecidedNothingAndIsRetried() {
    filter(REPORTING.cleaningUpWhenUnselected(), shelf -> Integer.parseInt(calls.get(0)) > 0);
    put("Shelf", "a", "spec: {}");
    assertThatThrownBy(cluster::assertNothingFailing).hasMessageContaining("shop/a");
    assertThat(wire.take()).isEmpty();

    calls.add("1");
    cluster.advance(Duration.ofSeconds(1));
    assertThat(calls).containsExactly("1", "run in local");

    calls.set(0, "no number");
    assertThat(wire.ofRestart()).isEmpty();
    assertThat(calls).doesNotContain("clean-up");
  }

  @Test
  void filtersCanBeNested() {
    reconcile(
        REPORTING,
        Reconciler.filtered(any -> true, Reconciler.filtered(OURS, (shelf, run) -> {})),
        (shelf, run) -> {});
    put("Shelf", "a", "spec: {keeper: them}");

    assertThat(wire.take()).isEmpty();
  }

  @Test
  void misfitIsWrittenToOnlyIfItHasOurFinalizer() {
    filter(REPORTING, OURS);
    patch(put("Shelf", "b", "spec: {keeper: them}"), "spec: {size: large}");
    cluster.awaitIdle();
    assertThat(wire.take()).isEmpty();

    patch(put("Shelf", "a", "spec: {keeper: us}"), "spec: {size: large}");
    cluster.awaitIdle();
    assertThat(stored("a", "/status/conditions/0/status").asString()).isEqualTo("False");
  }

  @Test
  void objectThatStopsPassingKeepsTheFinalizerAndIsCleanedUpWhenDeleted() {
    filter(REPORTING, OURS);
    HasMetadata shelf = put("Shelf", "a", "spec: {keeper: us}");
    wire.take();
    patch(shelf, "spec: {keeper: them}");
    cluster.awaitIdle();
    assertThat(wire.take()).isEmpty();
    assertThat(isHeld()).isTrue();

    cluster.delete(shelf);
    assertThat(calls).containsExactly("run in local", "clean-up");
    assertThat(wire.take()).containsExactly("patch shelves/a");
  }

  @Test
  void whenUnselectedCleansUpWhatStopsPassingAndLeavesItsConditionAlone() {
    reconcile(
        REPORTING.cleaningUpWhenUnselected(),
        Reconciler.filtered(
            OURS,
            (shelf, run) ->
                run.applyIn(
                    "east",
                    new ConfigMapBuilder()
                        .withNewMetadata()
                        .withNamespace("shop")
                        .withName("copy")
                        .and()
                        .build())),
        (shelf, run) -> run.pruneIn("east", ConfigMap.class));
    put(cluster.in("east"), "ConfigMap", "theirs", "");
    HasMetadata shelf = put("Shelf", "a", "spec: {keeper: us}");
    wire.take();

    patch(shelf, "spec: {keeper: them}");
    cluster.awaitIdle();

    assertThat(wire.take()).containsExactly("delete configmaps/copy", "patch shelves/a");
    assertThat(isHeld()).isFalse();
  }

  @Test
  void objectThatIsHandedOverJustBeforeTheFinalizerDoesNotGetIt() {
    HasMetadata shelf = put("Shelf", "a", "spec: {keeper: us}");
    wire.beforeNextWrite(() -> patch(shelf, "spec: {keeper: them}"));
    filter(REPORTING, OURS);

    assertThat(isHeld()).isFalse();
    assertThat(stored("a", "/status").isMissingNode()).isTrue();
    assertThat(calls).isEmpty();
  }

  /** The run's own status is still stored, since it may hold the only copy of an id. */
  @ParameterizedTest
  @ValueSource(strings = {"", "7"})
  void objectThatIsHandedOverDuringItsRunGetsNoCondition(String id) {
    reconcile(
        REPORTING,
        Reconciler.filtered(
            OURS,
            (shelf, run) -> {
              patch(shelf, "spec: {keeper: them}");
              shelf.setStatus(id.isEmpty() ? null : new Shelf.Status(id, null));
            }),
        (shelf, run) -> {});
    put("Shelf", "a", "spec: {keeper: us}");

    assertThat(stored("a", "/status/conditions")).isEmpty();
    assertThat(stored("a", "/status/id").asString("")).isEqualTo(id);
  }

  @Test
  void objectThatItsOwnRunHandsOverIsCleanedUp() {
    reconcile(
        SHARDED.cleaningUpWhenUnselected(),
        Reconciler.filtered(
            shelf -> shelf.getMetadata().getLabels().isEmpty(),
            (shelf, run) -> run.edit(shelf, it -> it.getMetadata().getLabels().put("done", "yes"))),
        (shelf, run) -> calls.add("clean-up"));
    put("Shelf", "a", "spec: {}");

    assertThat(calls).containsExactly("clean-up");
  }
}
