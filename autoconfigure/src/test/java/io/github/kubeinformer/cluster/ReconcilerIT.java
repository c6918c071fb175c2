package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The promises about when a reconciler runs. */
@SideBySide
@Patient
class ReconcilerIT extends OperatorCase {

  @Test
  void oneAtATime() {
    Semaphore leave = new Semaphore(0);
    List<String> steps = new CopyOnWriteArrayList<>();
    Reconciler<Site> blocking =
        (site, run) -> {
          steps.add((site.isMarkedForDeletion() ? "clean up " : "begin ") + site.getSpec().text());
          operator.secrets.get(ns, "tls");
          leave.acquire();
          steps.add("end");
        };
    operator.reconcile(blocking, blocking);
    create("a", "1");
    eventually(() -> assertThat(steps).containsExactly("begin 1"));

    setText("a", "2");
    putSecret("tls", "1");
    assertThat(operator.sites.requestReconcile(new ResourceKey(ns, "a"))).isTrue();
    Waits.join(
        operator.sites.whenSeen(
            patch(Site.class, "a", "{'spec':{'text':'3'}}"), Duration.ofMinutes(1)));
    eventually(() -> assertThat(operator.secrets.keys()).isNotEmpty());
    leave.release();
    eventually(() -> assertThat(steps).containsExactly("begin 1", "end", "begin 3"));

    live(Site.class, "a").delete();
    eventually(
        () -> assertThat(operator.sites.get(ns, "a")).get().matches(Site::isMarkedForDeletion));
    leave.release(2);
    eventually(() -> assertThat(operator.sites.keys()).isEmpty());
    operator.settle();
    assertThat(steps).containsExactly("begin 1", "end", "begin 3", "end", "clean up 3", "end");
    assertThat(operator.sites.requestReconcile(new ResourceKey(ns, "a"))).isFalse();
  }

  @Test
  void readsAreTracked() {
    putSecret("shared", "1");
    putSecret("unread", "1");
    IntStream.range(0, 1000).forEach(i -> create("s" + i, i < 3 ? "shared" : "own-" + i));
    operator.reconcile((site, run) -> operator.secrets.get(ns, site.getSpec().text()));
    assertThat(operator.settle()).hasSize(1000).doesNotHaveDuplicates();

    putSecret("shared", "2");
    assertThat(operator.settle()).containsExactlyInAnyOrder("s0", "s1", "s2");
    putSecret("own-500", "1");
    assertThat(operator.settle()).containsExactly("s500");
    putSecret("unread", "2");
    assertThat(operator.settle()).isEmpty();
  }

  @Test
  void successReplacesDependenciesAndFailureAddsToThem() {
    operator.reconcile(
        (site, run) -> {
          operator.secrets.get(ns, site.getSpec().text());
          run.untracked(() -> operator.secrets.get(ns, "untracked"));

          if (site.getSpec().text().equals("bad")) {
            throw new TerminalReconcileException("failing on purpose");
          }
        });
    create("a", "first");
    operator.settle();
    setText("a", "bad");
    operator.settle();
    assertThat(operator.explain("a").dependsOn())
        .containsExactlyInAnyOrder("secrets: " + ns + "/first", "secrets: " + ns + "/bad");

    setText("a", "last");
    operator.settle();
    Stream.of("first", "bad", "untracked").forEach(name -> putSecret(name, "1"));
    assertThat(operator.settle()).isEmpty();
  }

  @Test
  void readOfAnAbsentResourceRunsAgainWhenItIsServed() {
    String group = ns + ".test";
    Informer<GenericKubernetesResource> optional =
        operator.app.open(InformerSpec.of("gadgets.v1." + group).optional());
    Informer<GenericKubernetesResource> required =
        operator.app.open(InformerSpec.of("gadgets.v1." + group));
    Waits.join(optional.whenSynced());
    Map<String, Integer> counts = new ConcurrentHashMap<>();
    operator.reconcile(
        (site, run) -> {
          try {
            counts.put(
                site.name(), (site.name().equals("optional") ? optional : required).list().size());
          } catch (InformerNotSyncedException notYet) {
            counts.put(site.name(), -1);
          }
        });
    create("optional", "");
    create("required", "");
    eventually(() -> assertThat(counts).isEqualTo(Map.of("optional", 0, "required", -1)));

    CLUSTER.install(
        Samples.crd("Gadget", group, "v1"), Samples.generic(group + "/v1", "Gadget", ns, "g"));
    eventually(() -> assertThat(counts).isEqualTo(Map.of("optional", 1, "required", 1)));
  }

  @Test
  void itSeesItsOwnWrites() {
    // A projection that blocks holds the cache back.
    CompletableFuture<Void> cacheMayGoOn = new CompletableFuture<>();
    operator.configMaps.view(child -> cacheMayGoOn.join());
    List<Boolean> found = new CopyOnWriteArrayList<>();
    operator.reconcile(
        (site, run) -> {
          found.add(operator.configMaps.get(ns, "a").isPresent());
          run.apply(childOf(site));
          if (found.size() == 1) {
            run.againAfter(Duration.ZERO);
          }
        });
    create("a", "1");
    eventually(() -> assertThat(operator.requests.writes).isNotEmpty());
    throughout(Duration.ofSeconds(1), () -> assertThat(found).containsExactly(false));

    cacheMayGoOn.complete(null);
    eventually(() -> assertThat(found).containsExactly(false, true));
  }

  @Test
  void failure() {
    List<String> attempts = new CopyOnWriteArrayList<>();
    operator.reconcile(
        (site, run) -> {
          attempts.add(site.getSpec().text() + run.attempt());
          if (site.getSpec().text().equals("hopeless")) {
            throw new TerminalReconcileException("failing on purpose");
          } else if (run.attempt() < 3) {
            throw new IOException("failing on purpose");
          }
        });
    create("a", "hopeless");
    operator.settle();
    throughout(Duration.ofSeconds(1), () -> assertThat(attempts).containsExactly("hopeless1"));
    assertThat(operator.status().failing()).isOne();
    assertThat(loggedOf("a")).singleElement().asString().contains("waits for a change");

    setText("a", "flaky");
    operator.settle();
    assertThat(attempts).containsExactly("hopeless1", "flaky1", "flaky2", "flaky3");
    assertThat(operator.status().failing()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void conflictIsRetriedWithTheNewerStateAndNoWarning(boolean throughRun) {
    List<String> texts = new CopyOnWriteArrayList<>();
    operator.reconcile(
        (site, run) -> {
          texts.add(site.getSpec().text());
          if (texts.size() == 1) {
            setText("a", "newer");
          }
          site.setStatus(new Site.State(site.getSpec().text(), "Running"));
          if (throughRun) {
            run.updateStatus(site);
          } else {
            CLUSTER.admin.resource(site).updateStatus();
          }
        });
    create("a", "older");
    operator.settle();

    assertThat(texts).startsWith("older", "newer").containsOnlyOnce("older");
    assertThat(live(Site.class, "a").get().getStatus().seen()).isEqualTo("newer");
    assertThat(loggedOf("a")).isEmpty();
  }

  @Test
  void objectThatKeepsCausingItsOwnRunsIsSlowedAndNamedAndStarvesNoOther() {
    operator.reconcile(
        Operator.ANY_REPLICA.withConcurrency(1),
        (site, run) -> {
          if (site.name().equals("loop")) {
            Waits.join(
                operator.sites.whenSeen(
                    patch(Site.class, "loop", "{'spec':{'text':'" + UUID.randomUUID() + "'}}"),
                    Duration.ofMinutes(1)));
          }
        });
    create("loop", "");
    eventually(
        () ->
            assertThat(loggedOf("loop"))
                .singleElement()
                .asString()
                .contains("keeps causing its own runs"));

    operator.runs.clear();
    create("other", "");
    eventually(() -> assertThat(operator.runs).contains("other"));
    eventually(() -> assertThat(operator.explain("loop").next()).startsWith("a slowed run"));
  }

  @Test
  void time() {
    AtomicReference<Reconciliation> kept = new AtomicReference<>();
    operator.reconcile(
        (site, run) -> {
          kept.set(run);
          if (site.getSpec().text().equals("poll")) {
            run.againAfter(Duration.ofHours(1));
            run.againAfter(Duration.ofMillis(300));
            run.againAfter(Duration.ofHours(2));
          }
        });
    Site site = create("ended", "poll");
    create("deleted", "poll");
    eventually(() -> assertThat(operator.runs).filteredOn("ended"::equals).hasSizeGreaterThan(2));

    setText("ended", "rest");
    live(Site.class, "deleted").delete();
    operator.settle();
    throughout(Duration.ofSeconds(1), () -> assertThat(operator.runs).isEmpty());
    assertThatIllegalStateException()
        .isThrownBy(() -> kept.get().apply(childOf(site)))
        .withMessageContaining("has ended");
    assertThat(operator.requests.writes).isEmpty();
  }

  @Test
  void formerLeaderHasNoTimerAndWritesNothing() {
    restart(Operator.LONG_TERMS);
    CompletableFuture<Void> leave = new CompletableFuture<>();
    CompletableFuture<Throwable> refusal = new CompletableFuture<>();
    operator.reconcile(
        ReconcilerOptions.defaults(),
        (site, run) -> {
          if (site.name().equals("stubborn")) {
            leave.join();
            Thread.interrupted();
            refusal.complete(catchThrowable(() -> run.apply(childOf(site))));
          }
          run.againAfter(Duration.ofMillis(100));
        });
    create("polling", "");
    create("stubborn", "");
    eventually(() -> assertThat(operator.runs).contains("polling", "stubborn"));

    operator.loseLease();
    eventually(() -> assertThat(logs.with("could not renew Lease '" + ns + "/")).isNotEmpty());
    leave.complete(null);
    assertThat(Waits.join(refusal)).hasMessageContaining("lost its Lease");
    operator.runs.clear();
    throughout(Duration.ofSeconds(1), () -> assertThat(operator.runs).isEmpty());
    assertThat(operator.requests.writes).isEmpty();
    assertThat(operator.sites.requestReconcile(new ResourceKey(ns, "polling"))).isFalse();
  }

  @Test
  void runThatTimesOutIsInterruptedMayNotWriteAndIsRetried() {
    CompletableFuture<Throwable> refusal = new CompletableFuture<>();
    operator.reconcile(
        Operator.ANY_REPLICA.withTimeout(Duration.ofMillis(500)),
        (site, run) -> {
          if (run.attempt() == 1) {
            catchThrowable(new CountDownLatch(1)::await);
            refusal.complete(catchThrowable(() -> run.apply(childOf(site))));
          }
        });
    create("a", "");

    assertThat(Waits.join(refusal)).hasMessageContaining("timed out");
    assertThat(operator.settle()).hasSizeGreaterThan(1);
    assertThat(loggedOf("a")).first().asString().contains("took longer than PT0.5S");
  }

  @Test
  void statusUpdatesCanBeSkippedAndResyncNeedsNoCause() {
    operator.reconcile(Operator.ANY_REPLICA.skippingStatusUpdates(), (site, run) -> {});
    Site site = create("a", "");
    assertThat(operator.settle()).containsExactly("a");
    site.setStatus(new Site.State("by another", null));
    CLUSTER.admin.resource(site).updateStatus();
    assertThat(operator.settle()).isEmpty();

    operator.reconcile(Operator.ANY_REPLICA.withResync(Duration.ofMillis(100)), (one, run) -> {});
    eventually(() -> assertThat(operator.runs).hasSizeGreaterThan(3));
  }
}
