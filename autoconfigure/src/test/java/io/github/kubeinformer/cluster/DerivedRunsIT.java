package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.Assert;

/** A run that reads a derived view sees it current, and prunes nothing if it is incomplete. */
@SideBySide
class DerivedRunsIT extends OperatorCase {
  @AutoClose private final Gateway gateway = new Gateway(CLUSTER);
  private final Semaphore slowCall = new Semaphore(0);

  @AutoClose("shutdown")
  private final ExecutorService pool = Executors.newSingleThreadExecutor();

  DerivedRunsIT() throws Exception {}

  private static void applyOneForEach(Collection<String> names, Reconciliation run) {
    names.forEach(name -> run.apply(Samples.configMap(null, name, "")));
    run.prune(ConfigMap.class);
  }

  private static String valueOf(Secret secret) {
    return new String(
        Base64.getDecoder().decode(secret.getData().get("value")), StandardCharsets.UTF_8);
  }

  /** A Secret with the value "slow" blocks the function, and one with "bad" makes it throw. */
  private DerivedView<String, String> secretNames() {
    return operator.secrets.derive(
        "names",
        (secret, out) -> {
          Assert.state(!valueOf(secret).equals("bad"), "failing on purpose");
          if (valueOf(secret).equals("slow")) {
            slowCall.acquireUninterruptibly();
          }
          out.accept(secret.getMetadata().getName(), "");
        });
  }

  @AfterEach
  void endSlowCalls() {
    slowCall.release(100);
  }

  @Test
  void runNeverSeesAChainOfViewsBehindItsOwnObject() {
    List<String> wrong = new CopyOnWriteArrayList<>();
    AtomicReference<DerivedView<String, String>> chained = new AtomicReference<>();
    // The reconciler subscribes first, and so hears of each change before the views do.
    operator.reconcile(
        (site, run) -> {
          if (!site.getSpec().text().equals(chained.get().get(site.name()))) {
            wrong.add(site.name());
          }
        });
    DerivedView<String, String> texts =
        operator.sites.derive(
            "texts", (site, out) -> out.accept(site.name(), site.getSpec().text()));
    chained.set(
        operator.sites.derive(
            "chained",
            (site, out) -> out.accept(site.name(), texts.getOrDefault(site.name(), ""))));

    IntStream.range(0, 40).forEach(i -> create("s" + i, "text" + i));

    assertThat(Set.copyOf(operator.settle())).hasSize(40);
    assertThat(wrong).isEmpty();
  }

  /** The property test of the core has one thread, so this one lets the threads race. */
  @Test
  void chainedViewsConvergeWhileTwoInformersChangeAtOnce() {
    DerivedView<String, String> owners =
        operator.secrets.derive("owners", (secret, out) -> out.accept(valueOf(secret), ""));
    DerivedView<String, Integer> counts =
        operator.configMaps.derive(
            "counts",
            (map, out) ->
                out.accept(
                    map.getMetadata().getName(),
                    owners.count(map.getData().values().iterator().next())));
    Map<String, Integer> expected = new HashMap<>();
    Map<String, String> secrets = new ConcurrentHashMap<>();
    Map<String, String> maps = new ConcurrentHashMap<>();

    CompletableFuture<Void> other =
        CompletableFuture.runAsync(
            () -> churn(1, secrets, this::putSecret, Secret.class),
            task -> new Thread(task).start());
    churn(2, maps, (name, value) -> CLUSTER.put(ns, name, value), ConfigMap.class);
    Waits.join(other);

    maps.forEach(
        (name, value) -> expected.put(name, Collections.frequency(secrets.values(), value)));
    operator.settle();
    eventually(() -> assertThat(new HashMap<>(counts)).isEqualTo(expected).isNotEmpty());
  }

  private void churn(
      long seed,
      Map<String, String> model,
      BiConsumer<String, String> put,
      Class<? extends HasMetadata> type) {
    Random random = new Random(seed);
    for (int i = 0; i < 80; i++) {
      String name = "o" + random.nextInt(8);
      if (random.nextInt(4) == 0) {
        model.remove(name);
        live(type, name).delete();
      } else {
        model.put(name, "v" + random.nextInt(3));
        put.accept(name, model.get(name));
      }
    }
  }

  @Test
  void callThatFailsWhileARunWaitsForItCountsAlthoughItsRetrySucceeds() {
    AtomicInteger calls = new AtomicInteger();
    DerivedView<String, String> names =
        operator.secrets.derive(
            "names",
            (secret, out) -> {
              slowCall.acquireUninterruptibly();
              Assert.state(calls.incrementAndGet() > 1, "failing on purpose");
              out.accept(secret.getMetadata().getName(), "");
            });
    Waits.join(names.whenSynced());
    ConfigMap needed = CLUSTER.put(ns, "needed", "");
    putSecret("needed", "");
    eventually(() -> assertThat(slowCall.hasQueuedThreads()).isTrue());
    AtomicReference<Thread> reader = new AtomicReference<>();
    operator.reconcile(
        (site, run) -> {
          reader.set(Thread.currentThread());
          if (!names.containsKey("needed")) {
            slowCall.release(100);
            eventually(
                () ->
                    assertThat(operator.secrets.status().handlers())
                        .allMatch(handler -> handler.backlog() == 0));
            run.delete(needed);
          }
        });
    create("a", "");
    eventually(
        () -> assertThat(reader.get()).isNotNull().returns(Thread.State.WAITING, Thread::getState));

    slowCall.release();

    operator.settle();
    assertThat(configMaps()).containsExactly("needed");
  }

  @Test
  void objectThatIsFailingInTheViewHoldsPruneBackUntilItIsMended() {
    putSecret("old", "");
    DerivedView<String, String> names = secretNames();
    operator.reconcile((site, run) -> applyOneForEach(names.keySet(), run));
    create("a", "");
    awaitConfigMaps("old");

    putSecret("broken", "bad");
    putSecret("new", "");
    live(Secret.class, "old").delete();
    awaitLogged("Not pruning", "View 'names' is failing on '" + ns + "/broken'");
    assertThat(configMaps()).containsExactly("new", "old");

    live(Secret.class, "broken").delete();
    awaitConfigMaps("new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void refusedNamespaceHoldsPruneBackOnlyIfTheFunctionReadIt(boolean readsAll) {
    String open = CLUSTER.namespace(Map.of("for", ns));
    String refused = CLUSTER.namespace(Map.of("for", ns));
    CLUSTER.put(Samples.account(open, "near"));
    gateway.treat(refused + "/serviceaccounts", Gateway.Treatment.FORBID);
    restartBehind(gateway);
    Informer<ServiceAccount> accounts =
        operator.app.open(InformerSpec.of(ServiceAccount.class).inNamespacesMatching("for=" + ns));
    DerivedView<String, String> names =
        operator.sites.derive(
            "names",
            (site, out) ->
                (readsAll ? accounts.list() : accounts.list(open, ""))
                    .forEach(account -> out.accept(account.getMetadata().getName(), "")));
    operator.reconcile((site, run) -> applyOneForEach(names.keySet(), run));
    create("a", "");
    awaitConfigMaps("near");

    CLUSTER.admin.resource(Samples.account(open, "near")).delete();

    if (readsAll) {
      awaitLogged("Not pruning", refused);
      assertThat(configMaps()).containsExactly("near");
      gateway.heal();
    }
    awaitConfigMaps();
  }

  @Test
  void runThatWaitsForAStuckViewFailsInTheEndAndPrunesNothing() {
    putSecret("old", "");
    DerivedView<String, String> names = secretNames();
    operator.reconcile((site, run) -> applyOneForEach(names.keySet(), run));
    create("a", "");
    awaitConfigMaps("old");
    putSecret("stuck", "slow");
    eventually(
        () ->
            assertThat(operator.secrets.status().handlers().get(0).longestRunningCall())
                .isPresent());

    live(Secret.class, "old").delete();
    eventually(() -> assertThat(names.containsKey("old")).isFalse());
    eventually(
        () -> {
          operator.time.skip(Duration.ofSeconds(2));
          assertThat(operator.explain("a").outcome())
              .get()
              .asString()
              .contains("InformerNotSyncedException");
        });

    assertThat(configMaps()).containsExactly("old");
    endSlowCalls();
    awaitConfigMaps("stuck");
  }

  @Test
  void stuckViewThatOtherCodeOnceReadDuringACallHoldsNothingBackForLong() {
    CompletableFuture.runAsync(() -> {}, pool).join();
    DerivedView<String, String> stuck = secretNames();
    Waits.join(stuck.whenSynced());
    Informer<ServiceAccount> accounts = operator.app.open(InformerSpec.of(ServiceAccount.class));
    CLUSTER.put(Samples.account(ns, "kept"));
    CLUSTER.put(Samples.account(ns, "old"));
    AtomicInteger callsOfKept = new AtomicInteger();
    DerivedView<String, String> names =
        accounts.derive(
            "accounts",
            (account, out) -> {
              String name = account.getMetadata().getName();
              if (name.equals("kept") && callsOfKept.incrementAndGet() == 1) {
                CompletableFuture.runAsync(() -> stuck.get("any"), pool).join();
              }
              out.accept(name, "");
            });
    operator.reconcile((site, run) -> applyOneForEach(names.keySet(), run));
    create("a", "");
    awaitConfigMaps("kept", "old");
    putSecret("stuck", "slow");
    eventually(() -> assertThat(slowCall.hasQueuedThreads()).isTrue());

    live(ServiceAccount.class, "old").delete();

    awaitLogged("Not pruning", "View 'names' was catching up");
    eventually(
        () -> {
          operator.time.skip(Duration.ofSeconds(2));
          assertThat(configMaps()).containsExactly("kept");
        });
  }

  @Test
  void editOnAPoolKeepsItsDependenciesWhileAViewsCallIsRunning() {
    CompletableFuture.runAsync(() -> {}, pool).join();
    Waits.join(secretNames().whenSynced());
    putSecret("stuck", "slow");
    eventually(() -> assertThat(slowCall.hasQueuedThreads()).isTrue());
    ConfigMap target = CLUSTER.put(ns, "target", "");
    Consumer<ConfigMap> counting =
        map -> map.setData(Map.of("secrets", String.valueOf(operator.secrets.keys().size())));
    operator.reconcile(
        (site, run) -> CompletableFuture.runAsync(() -> run.edit(target, counting), pool).join());
    create("a", "");
    eventually(() -> assertThat(dataOf("target")).containsEntry("secrets", "1"));
    operator.settle();

    putSecret("second", "");

    eventually(() -> assertThat(dataOf("target")).containsEntry("secrets", "2"));
  }

  @Test
  void functionIsCalledForATerminatingObjectAndOnAReplicaThatDoesNotLead() {
    operator.requests.failLeases(true);
    operator.sites.reconcile(ReconcilerOptions.defaults(), (site, run) -> {});
    DerivedView<String, Boolean> terminating =
        operator.sites.derive(
            "terminating", (site, out) -> out.accept(site.name(), site.isMarkedForDeletion()));
    create("a", "");
    patch(Site.class, "a", "{'metadata':{'finalizers':['sites.test/other']}}");

    live(Site.class, "a").delete();

    Waits.join(terminating.whenSynced());
    eventually(() -> assertThat(terminating.get("a")).isTrue());
  }

  @Test
  void readThatCannotBeTiedToTheRunDoesNotWaitButHoldsPruneBack() {
    putSecret("old", "");
    DerivedView<String, String> names = secretNames();
    Waits.join(names.whenSynced());
    operator.reconcile(
        (site, run) ->
            applyOneForEach(
                CompletableFuture.supplyAsync(
                        () -> Set.copyOf(names.keySet()), task -> new Thread(task).start())
                    .join(),
                run));
    create("a", "");
    awaitConfigMaps("old");
    putSecret("stuck", "slow");

    live(Secret.class, "old").delete();

    awaitLogged("Not pruning", "View 'names' was catching up");
    assertThat(configMaps()).containsExactly("old");
    endSlowCalls();
    awaitConfigMaps("stuck");
  }
}
