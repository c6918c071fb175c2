package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.awaitState;
import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** Finalizers and statuses, which need whole objects, with the other features. */
@NullMarked
@SideBySide
@Patient
class CombinedWritesIT extends CombinationCase {
  private static final String FINALIZER = "acme.com/oil";

  CombinedWritesIT() throws IOException {}

  static class Work {
    final List<String> cleaned = new CopyOnWriteArrayList<>();

    @InformerReconciler(sharded = true)
    void reconcile(GenericKubernetesResource gear, Reconciliation run) {
      gear.setAdditionalProperty("status", Map.of("in", run.cluster()));
      run.updateStatus(gear);
    }

    @InformerFinalizer(value = FINALIZER, whenUnselected = true)
    void cleanUp(GenericKubernetesResource gear) {
      cleaned.add(gear.getMetadata().getName());
    }
  }

  @Test
  void ownerOfTheShardCleansUpWhenTheNamespaceOrTheCrdGoesButNotWhenTheShardDoes()
      throws IOException {
    List<String> settings = replica(declared("gears", "resource=gears." + group, "optional=true"));
    try (App one = new App(settings).with(Work.class)) {
      List<String> byOne = one.getBean(Work.class).cleaned;
      select(EAST, true);
      install(EAST);
      awaitGears("[" + FINALIZER + "] {in=east}");

      try (App other = new App(settings).with(Work.class)) {
        List<String> byOther = other.getBean(Work.class).cleaned;
        List<String> owned = awaitShares(one, other);
        InformerFleet<?> gears = other.getBean(InformerFleet.class);
        eventually(() -> assertThat(gears.in("east").keys()).hasSize(2));
        // Until it has run, the new owner may not have been given its gear.
        EAST.admin.resource(gear(owned.get(1), 1)).updateStatus();
        awaitGears("[" + FINALIZER + "] {in=east}");
        assertThat(byOne).isEmpty();

        select(EAST, false);
        awaitGears("[] {in=east}");
        assertThat(byOne).containsExactly(owned.get(0));
        assertThat(byOther).containsExactly(owned.get(1));

        select(EAST, true);
        awaitGears("[" + FINALIZER + "] {in=east}");
        EAST.admin.resource(crd("v1")).delete();
        awaitState(gears.in("east"), InformerState.ABSENT);
        assertThat(byOne).containsExactly(owned.get(0), owned.get(0));
        assertThat(byOther).containsExactly(owned.get(1), owned.get(1));
      }
    }
  }

  @Test
  void gearThatOutlivesTheVersionThatIsWatchedIsNotCleanedUp() {
    install(LOCAL);
    try (App app = App.start(settings())) {
      Work work = new Work();
      Informer<GenericKubernetesResource> gears =
          app.open(InformerSpec.of("gears.v1." + group).optional().withNames("other"));
      gears.reconcile(
          ReconcilerOptions.defaults().onEveryReplica(),
          work::reconcile,
          FINALIZER,
          (gear, run) -> work.cleanUp(gear));
      Waits.join(gears.whenSynced());
      eventually(() -> assertThat(gears.list()).anyMatch(gear -> gear.hasFinalizer(FINALIZER)));

      LOCAL.put(Samples.crd("Gear", group, "-v1", "v2"));

      awaitState(gears, InformerState.ABSENT);
      eventually(
          () ->
              assertThat(gears.status().handlers())
                  .singleElement()
                  .matches(done -> done.backlog() == 0 && done.longestRunningCall().isEmpty()));
      assertThat(work.cleaned).isEmpty();
    }
  }

  @Test
  void metadataOnlyInformerThatIsOpenedRefusesBoth() {
    LOCAL.put(ns, "a", "1");
    try (App app = App.start(settings())) {
      Informer<PartialObjectMetadata> hollow =
          app.open(InformerSpec.of(ConfigMap.class).metadataOnly());
      ReconcilerOptions options = ReconcilerOptions.defaults().onEveryReplica();
      assertThatThrownBy(
              () -> hollow.reconcile(options, (map, run) -> {}, FINALIZER, (map, run) -> {}))
          .hasMessageContaining("Remove metadata-only");

      CompletableFuture<Throwable> thrown = new CompletableFuture<>();
      hollow.reconcile(
          options, (map, run) -> thrown.complete(catchThrowable(() -> run.updateStatus(map))));
      assertThat(Waits.join(thrown))
          .isInstanceOf(TerminalReconcileException.class)
          .hasMessageContaining("has no status to write. Remove metadata-only");
    }
  }

  /** Waits for the finalizers and status of the watched gears. The other never gets either. */
  private void awaitGears(String expected) {
    ResourceDefinitionContext gears =
        new ResourceDefinitionContext.Builder()
            .withGroup(group)
            .withVersion("v1")
            .withPlural("gears")
            .withNamespaced(true)
            .build();
    eventually(
        () ->
            assertThat(
                    EAST.admin.genericKubernetesResources(gears).inNamespace(ns).list().getItems())
                .map(
                    gear ->
                        "%s %s %s"
                            .formatted(
                                gear.getMetadata().getName(),
                                gear.getFinalizers(),
                                gear.getAdditionalProperties().get("status")))
                .containsExactlyInAnyOrderElementsOf(
                    Stream.concat(
                            names.stream().map(name -> name + " " + expected),
                            Stream.of("other [] null"))
                        .toList()));
  }
}
