package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * All features at once, and so each pair: an optional CRD in another cluster, by namespace selector
 * and by name, with only its metadata, for a sharded reconciler and a sharded every-change handler.
 * Their threads are virtual where Java has those.
 */
@SideBySide
class CombinedFeaturesIT extends FleetCase {
  private final String group = ns + ".combined.test";

  CombinedFeaturesIT() throws IOException {}

  static class Work {
    final List<String> events = new CopyOnWriteArrayList<>();

    @InformerReconciler(sharded = true)
    void reconcile(PartialObjectMetadata gear, Reconciliation run) {
      run.apply(
          Samples.configMap(
              null, gear.getMetadata().getName(), gear.getMetadata().getLabels().get("step")));
    }

    @InformerHandler(sharded = true, everyChange = true)
    void changed(InformerEvent<PartialObjectMetadata> event) {
      events.add(
          event.type()
              + " "
              + event.cluster()
              + " "
              + event.resource().getMetadata().getLabels().get("step"));
    }
  }

  private App app(String... more) throws IOException {
    return new App(
        settings(
            east("admin"),
            "spring.threads.virtual.enabled=true",
            "informers.sharding.shards=2",
            "informers.watch.configmaps.all-clusters=true"),
        more);
  }

  @Test
  void declaredAsAFleet() throws IOException {
    String[] keys =
        Stream.of(
                "resource=gears." + group,
                "all-clusters=true",
                "optional=true",
                "namespace-selector=combined=" + ns,
                "names=mine",
                "metadata-only=true")
            .map(key -> "informers.watch.gears." + key)
            .toArray(String[]::new);
    try (App app = app(keys).with(Work.class)) {
      comesChangesAndGoes(app, app.getBean(Work.class));
    }
  }

  @Test
  void openedAtRunTime() throws IOException {
    try (App app = app().with()) {
      Work work = new Work();
      Informer<PartialObjectMetadata> gears =
          app.open(
              InformerSpec.of("gears." + group)
                  .inCluster("east")
                  .optional()
                  .inNamespacesMatching("combined=" + ns)
                  .withNames("mine")
                  .metadataOnly());
      gears.reconcile(ReconcilerOptions.defaults().sharded(), work::reconcile);
      gears.subscribe(HandlerOptions.defaults().sharded().everyChange(), work::changed);

      comesChangesAndGoes(app, work);
    }
  }

  private HasMetadata gear(String name, int step) {
    return Samples.labelled(
        Samples.generic(group + "/v1", "Gear", ns, name), Map.of("step", Integer.toString(step)));
  }

  private void comesChangesAndGoes(App app, Work work) {
    eventually(
        () ->
            assertThat(app.getBean(InformerLeadership.class).owns(new ResourceKey(ns, "mine")))
                .isTrue());
    EAST.label(ns, Map.of("combined", ns));
    EAST.install(Samples.crd("Gear", group, "v1"), gear("other", 0));
    EAST.put(gear("mine", 1));
    eventually(() -> assertThat(work.events).containsExactly("ADDED east 1"));

    IntStream.of(2, 3).forEach(step -> EAST.put(gear("mine", step)));
    eventually(
        () ->
            assertThat(EAST.admin.configMaps().inNamespace(ns).list().getItems())
                .map(
                    child ->
                        child.getMetadata().getOwnerReferences().get(0).getKind()
                            + " "
                            + child.getMetadata().getName()
                            + " "
                            + child.getData().get("value"))
                .containsExactly("Gear mine 3"));
    EAST.label(ns, Map.of());

    eventually(
        () ->
            assertThat(work.events)
                .containsExactly(
                    "ADDED east 1", "UPDATED east 2", "UPDATED east 3", "DELETED east 3"));
    assertThat(LOCAL.versions(ns)).isEmpty();
  }
}
