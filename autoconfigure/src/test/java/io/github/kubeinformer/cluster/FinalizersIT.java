package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Requests;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@SideBySide
class FinalizersIT extends OperatorCase {

  private static final String OURS = "informers.watch.sites.label-selector=ours";
  private static final String THEIRS = "other.test/theirs";

  /** The world outside the cluster. */
  private final Set<String> published = ConcurrentHashMap.newKeySet();

  private void operate(int stepsToLive, String... settings) {
    restart(settings);
    Requests requests = operator.requests;
    requests.dieAfter(stepsToLive);
    operator.reconcile(
        (site, run) -> {
          run.apply(childOf(site));
          requests.step();
          published.add(site.name());
          site.setStatus(new Site.State("published", "Running"));
          run.updateStatus(site);
        },
        (site, run) -> {
          requests.step();
          published.remove(site.name());
        });
  }

  private List<String> finalizersOf(String name) {
    return live(Site.class, name).get().getFinalizers();
  }

  private void createHeld(String name) {
    Site site = Samples.labelled(Site.of(ns, name, "1"), Map.of("ours", ""));
    site.addFinalizer(THEIRS);
    CLUSTER.put(site);
  }

  @Test
  void finalizers() {
    List<Object> seen = new CopyOnWriteArrayList<>();
    operator.reconcile(
        (site, run) -> seen.add(finalizersOf("a")),
        (site, run) -> {
          seen.add(run.attempt());
          if (run.attempt() < 3) {
            throw new IOException("failing on purpose");
          }
          // Its removal now meets a conflict, which is no reason to clean up again.
          patch(Site.class, "a", "{'metadata':{'annotations':{'changed':'meanwhile'}}}");
        });
    createHeld("a");
    operator.settle();
    live(Site.class, "a").delete();
    operator.settle();

    assertThat(seen).containsExactly(List.of(THEIRS, Operator.FINALIZER), 1, 2, 3);
    assertThat(finalizersOf("a")).containsExactly(THEIRS);
  }

  private void cleanUpWhenUnselected() {
    operator.sites.reconcile(
        Operator.ANY_REPLICA.cleaningUpWhenUnselected(),
        (site, run) -> published.add(site.name()),
        Operator.FINALIZER,
        (site, run) -> published.remove(site.name()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void objectThatLeavesTheSelectorIsCleanedUpIfThatIsAskedFor(boolean whileRunning) {
    restart(OURS);
    cleanUpWhenUnselected();
    createHeld("a");
    createHeld("stays");
    eventually(() -> assertThat(published).hasSize(2));
    if (!whileRunning) {
      operator.close();
    }

    patch(Site.class, "a", "{'metadata':{'labels':null}}");
    if (!whileRunning) {
      restart(OURS);
      cleanUpWhenUnselected();
    }

    eventually(() -> assertThat(finalizersOf("a")).containsExactly(THEIRS));
    assertThat(published).containsExactly("stays");
    assertThat(finalizersOf("stays")).contains(Operator.FINALIZER);
  }

  @Test
  void refusedSearchForUnselectedObjectsIsReportedAndRepeated() throws Exception {
    Site left = Site.of(ns, "a", "");
    left.addFinalizer(Operator.FINALIZER);
    CLUSTER.put(left);
    try (Gateway gateway = new Gateway(CLUSTER)) {
      restartBehind(gateway, OURS);
      gateway.treat("/sites\\?(?!.*labelSelector)", Gateway.Treatment.FORBID);
      cleanUpWhenUnselected();
      eventually(
          () ->
              assertThat(logs.with(ns))
                  .anyMatch(
                      line -> line.contains("needs the right to list without the selectors")));

      gateway.heal();

      eventually(() -> assertThat(finalizersOf("a")).isEmpty());
    }
  }

  @Test
  void deletionThatOrphansKeepsTheCopiesAlsoAfterTheCollectorHasDoneItsPart() {
    AtomicBoolean backedUp = new AtomicBoolean();
    Reconciler<Site> cleanUp =
        (site, run) -> {
          if (backedUp.get()) {
            pruneCopies(site, run);
          } else {
            published.add("waiting");
            run.againAfter(Duration.ofHours(1));
          }
        };
    operator.reconcile(this::copyWords, cleanUp);
    create("a", "copy");
    awaitConfigMaps("copy");
    live(Site.class, "a").withPropagationPolicy(DeletionPropagation.ORPHAN).delete();
    eventually(() -> assertThat(published).contains("waiting"));
    operator.close();
    patch(Site.class, "a", "{'metadata':{'finalizers':['" + Operator.FINALIZER + "']}}");

    backedUp.set(true);
    restart();
    operator.reconcile(this::copyWords, cleanUp);

    awaitGone("a");
    assertThat(configMaps()).containsExactly("copy");
  }

  /** The deletion has looked for finalizers before ours is added, and is carried out after that. */
  @Test
  void objectWhoseDeletionOvertakesItsFinalizerIsCleanedUp() {
    AtomicInteger overtaken = new AtomicInteger();
    operator.reconcile(
        (site, run) -> {}, (site, run) -> overtaken.addAndGet(site.isMarkedForDeletion() ? 0 : 1));
    AtomicInteger names = new AtomicInteger();

    Waits.within(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(20))
        .until(
            () -> {
              String name = "a" + names.incrementAndGet();
              operator.requests.beforeNextWrite(
                  () ->
                      CompletableFuture.runAsync(
                          () -> live(Site.class, name).delete(), task -> new Thread(task).start()));
              create(name, "1");
              eventually(() -> assertThat(live(Site.class, name).get()).isNull());
              return overtaken.get() > 0;
            });
  }

  /** The steps: the finalizer, the child, the world, the status. */
  @ParameterizedTest
  @CsvSource({"0,true", "1,true", "2,true", "3,true", "0,false", "1,false", "2,false", "3,false"})
  void killedDuringACreation(int steps, boolean deletedMeanwhile) {
    createHeld("a");
    operate(steps);
    eventually(() -> assertThat(operator.requests.isDead()).isTrue());
    if (deletedMeanwhile) {
      live(Site.class, "a").delete();
    }
    operate(Integer.MAX_VALUE);
    operator.settle();

    if (deletedMeanwhile) {
      assertThat(finalizersOf("a")).containsExactly(THEIRS);
      assertThat(published).isEmpty();
    } else {
      assertThat(finalizersOf("a")).containsExactly(THEIRS, Operator.FINALIZER);
      assertThat(published).containsExactly("a");
      assertThat(live(ConfigMap.class, "a").get()).isNotNull();
      assertThat(live(Site.class, "a").get().getStatus().seen()).isEqualTo("published");
    }
  }

  /** The steps: the world, the finalizer. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void killedDuringADeletion(int steps) {
    create("a", "1");
    operate(Integer.MAX_VALUE);
    operator.settle();
    operator.requests.dieAfter(steps);
    live(Site.class, "a").delete();
    eventually(() -> assertThat(operator.requests.isDead()).isTrue());
    assertThat(finalizersOf("a")).containsExactly(Operator.FINALIZER);

    operate(Integer.MAX_VALUE);
    eventually(() -> assertThat(live(Site.class, "a").get()).isNull());
    assertThat(published).isEmpty();
  }

  @Test
  void objectThatMovesToAnotherInstanceKeepsThatInstancesCopies() {
    restart(OURS);
    operator.sites.reconcile(
        Operator.ANY_REPLICA.cleaningUpWhenUnselected(),
        (site, run) -> {},
        Operator.FINALIZER,
        OperatorCase::pruneCopies);
    try (Operator other = new Operator(CLUSTER, ns, "spring.application.name=other")) {
      other.reconcile(this::copyWords, OperatorCase::pruneCopies);
      createHeld("a");
      awaitConfigMaps("1");
      other.settle();
      operator.settle();
    }

    patch(Site.class, "a", "{'metadata':{'labels':null}}");

    eventually(() -> assertThat(finalizersOf("a")).containsExactly(THEIRS));
    assertThat(configMaps()).containsExactly("1");
  }
}
