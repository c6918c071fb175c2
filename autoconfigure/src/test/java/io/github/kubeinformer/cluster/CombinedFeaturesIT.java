package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.awaitState;
import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.testing.AheadOfTime;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * All features at once, and so each pair: the metadata of the gears goes to a sharded reconciler
 * and a sharded every-change handler. One replica is built ahead of time. Each step would end
 * otherwise without the feature that it is named for.
 */
@SideBySide
@Patient
@Order(3)
class CombinedFeaturesIT extends CombinationCase {
  private static final List<String> CLUSTERS = List.of("local", "east");

  private final List<String> children = declared("configmaps", "metadata-only=true");

  CombinedFeaturesIT() throws IOException {}

  static class Work {
    final Function<String, Informer<PartialObjectMetadata>> gears;
    final List<String> events = new CopyOnWriteArrayList<>();
    final Set<String> reconciled = ConcurrentHashMap.newKeySet();
    final Set<String> threads = ConcurrentHashMap.newKeySet();
    volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

    Work(Function<String, Informer<PartialObjectMetadata>> gears) {
      this.gears = gears;
    }

    /** Each child has the steps of all gears, so it depends on those of the other shard. */
    @InformerReconciler(value = "gears", sharded = true)
    void reconcile(PartialObjectMetadata gear, Reconciliation run) {
      threads.add(Thread.currentThread().getClass().getSimpleName());
      reconciled.add(gear.getMetadata().getName());
      List<String> steps =
          gears.apply(run.cluster()).stream().map(CombinedFeaturesIT::step).sorted().toList();
      run.apply(Samples.configMap(null, gear.getMetadata().getName(), steps.toString()));
    }

    @InformerHandler(value = "gears", sharded = true, everyChange = true)
    void changed(InformerEvent<PartialObjectMetadata> event) {
      threads.add(Thread.currentThread().getClass().getSimpleName());
      Waits.join(gate);
      events.add(
          "%s %s %s %s%s"
              .formatted(
                  event.key().name(),
                  event.type(),
                  event.cluster(),
                  step(event.resource()),
                  event.afterGap() && event.cause() != EventCause.INITIAL ? " after a gap" : ""));
    }
  }

  static class Declared extends Work {
    Declared(InformerFleet<PartialObjectMetadata> gears) {
      super(gears::in);
    }
  }

  /** The gear is the one in its shard. */
  private record Replica(ConfigurableApplicationContext context, Work work, String gear) {
    void await(String... events) {
      eventually(
          () ->
              assertThat(work.events)
                  .containsExactlyElementsOf(
                      Stream.of(events).map(event -> gear + " " + event).toList()));
      work.events.clear();
    }

    Informer<PartialObjectMetadata> in(String cluster) {
      return work.gears.apply(cluster);
    }
  }

  @Test
  void declaredAsAFleet() throws Exception {
    List<String> settings = replica(children);
    settings.addAll(
        declared("gears", "resource=gears." + group, "optional=true", "metadata-only=true"));
    try (var built = AheadOfTime.build(folder, settings, Declared.class).start(settings);
        App plain = new App(settings).with(Declared.class)) {
      eventually(() -> assertThat(plain.isReady()).isTrue());
      comesChangesAndGoes(built, built.getBean(Work.class), plain, plain.getBean(Work.class));
    }
  }

  @Test
  void openedAtRunTime() throws Exception {
    List<String> settings = replica(children);
    try (var built = AheadOfTime.build(folder, settings).start(settings);
        App plain = App.start(settings)) {
      comesChangesAndGoes(built, openIn(built), plain, openIn(plain));
    }
  }

  /** A spec has one cluster, so there is an informer for each. */
  private Work openIn(ConfigurableApplicationContext context) {
    Map<String, CloseableInformer<PartialObjectMetadata>> opened = new HashMap<>();
    Work work = new Work(opened::get);
    InformerSpec<PartialObjectMetadata> spec =
        InformerSpec.of("gears." + group)
            .optional()
            .inNamespacesMatching(selector)
            .withNames(names.toArray(String[]::new))
            .metadataOnly();
    CLUSTERS.forEach(
        cluster ->
            opened.put(cluster, context.getBean(Informers.class).open(spec.inCluster(cluster))));
    for (Informer<PartialObjectMetadata> gears : opened.values()) {
      gears.reconcile(ReconcilerOptions.defaults().sharded(), work::reconcile);
      gears.subscribe(HandlerOptions.defaults().sharded().everyChange(), work::changed);
    }
    return work;
  }

  private void comesChangesAndGoes(
      ConfigurableApplicationContext one,
      Work ofOne,
      ConfigurableApplicationContext other,
      Work ofOther) {
    List<String> owned = awaitShares(one, other);
    Replica built = new Replica(one, ofOne, owned.get(0));
    Replica plain = new Replica(other, ofOther, owned.get(1));
    List<Replica> both = List.of(built, plain);

    crdComesToOneCluster(both);
    namespaceIsSelectedInTheOther(both);
    reconcilersFollowWhatTheyReadAndHandlersGetEachStateLater(both);
    shardIsHandedOver(plain, built);
    crdGoes(built);

    assertThat(both)
        .allSatisfy(
            replica ->
                assertThat(replica.work.threads)
                    .containsExactly(
                        Runtime.version().feature() >= 21 ? "VirtualThread" : "Thread"));
  }

  private void crdComesToOneCluster(List<Replica> both) {
    select(EAST, true);
    both.forEach(replica -> awaitState(replica.in("east"), InformerState.ABSENT));
    both.forEach(replica -> assertThat(replica.in("east").list()).isEmpty());

    install(EAST);

    awaitChildren(EAST, "[1, 1]");
    for (Replica replica : both) {
      replica.await("ADDED east 1");
      awaitState(replica.in("local"), InformerState.ABSENT);
      assertThat(replica.in("east").keys())
          .map(ResourceKey::name)
          .containsExactlyInAnyOrderElementsOf(names);
      assertThatIllegalArgumentException().isThrownBy(() -> replica.in("east").get(ns, "other"));
      assertThat(((CachedInformer<?>) replica.in("east")).lifecycle().figures().storedBytes())
          .isLessThan(SPEC_BYTES);
    }
    assertThat(LOCAL.versions(ns)).isEmpty();
  }

  private void namespaceIsSelectedInTheOther(List<Replica> both) {
    install(LOCAL);
    both.forEach(replica -> awaitState(replica.in("local"), InformerState.SYNCED));
    both.forEach(replica -> assertThat(replica.in("local").keys()).isEmpty());

    select(LOCAL, true);

    both.forEach(replica -> replica.await("ADDED local 1"));
    awaitChildren(LOCAL, "[1, 1]");
  }

  private void reconcilersFollowWhatTheyReadAndHandlersGetEachStateLater(List<Replica> both) {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    both.forEach(replica -> replica.work.gate = gate);

    IntStream.of(2, 3, 4).forEach(step -> EAST.put(gear(names.get(0), step)));
    awaitChildren(EAST, "[1, 4]");
    IntStream.of(2, 3, 4).forEach(step -> EAST.put(gear(names.get(1), step)));
    awaitChildren(EAST, "[4, 4]");
    names.forEach(name -> LOCAL.delete(ns, name));
    awaitChildren(LOCAL, "[1, 1]");
    select(EAST, false);
    both.forEach(replica -> eventually(() -> assertThat(replica.in("east").keys()).isEmpty()));
    gate.complete(null);

    for (Replica replica : both) {
      replica.await("UPDATED east 2", "UPDATED east 3", "UPDATED east 4", "DELETED east 4");
      assertThat(replica.work.reconciled).containsExactly(replica.gear);
    }
  }

  private void shardIsHandedOver(Replica leaving, Replica staying) {
    leaving.context.close();

    eventually(
        () ->
            assertThat(staying.work.events)
                .containsExactlyInAnyOrder(
                    leaving.gear + " DELETED east 4 after a gap", leaving.gear + " ADDED local 1"));
    staying.work.events.clear();
    eventually(() -> assertThat(staying.work.reconciled).hasSameElementsAs(names));
    assertThat(leaving.work.events).isEmpty();
  }

  /** Deleting it would delete the gears first. */
  private void crdGoes(Replica replica) {
    LOCAL.put(crd("-v1"));

    awaitState(replica.in("local"), InformerState.ABSENT);
    eventually(
        () ->
            assertThat(replica.work.events)
                .containsExactlyInAnyOrderElementsOf(
                    names.stream().map(name -> name + " DELETED local 1").toList()));
    assertThat(replica.in("east").status().state()).isNotEqualTo(InformerState.ABSENT);
  }

  private void awaitChildren(RealCluster cluster, String value) {
    eventually(
        () ->
            assertThat(cluster.admin.configMaps().inNamespace(ns).list().getItems())
                .map(
                    child ->
                        child.getMetadata().getOwnerReferences().get(0).getKind()
                            + " "
                            + child.getMetadata().getName()
                            + " "
                            + child.getData().get("value"))
                .containsExactlyInAnyOrderElementsOf(
                    names.stream().map(name -> "Gear " + name + " " + value).toList()));
  }

  private static String step(HasMetadata gear) {
    return gear.getMetadata().getLabels().get("step");
  }
}
