package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Owners, two reconcilers and other people's objects meet late and refused watches, hand-overs and
 * restarts, in a random order. One reconciler applies a child for each word of a site. The other
 * makes a copy for each site and service account, and has a finalizer.
 */
@SideBySide
class HarmPropertyIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private static final String PAUSE = "pause";

  private final String ns = CLUSTER.namespace();
  private final List<String> sources =
      Stream.generate(() -> CLUSTER.namespace(Map.of("for", ns))).limit(2).toList();

  /** What is wanted changes here before it does on the server, and no name is used twice. */
  private final Map<String, Set<String>> words = new ConcurrentSkipListMap<>();

  private final Map<String, String> accounts = new ConcurrentSkipListMap<>();
  private final Set<String> leftToTheCollector = new HashSet<>();
  private final Map<String, ConfigMap> foreign = new ConcurrentHashMap<>();
  private final List<String> wantedButDeleted = new CopyOnWriteArrayList<>();
  private final Semaphore paused = new Semaphore(0);
  private final AtomicInteger names = new AtomicInteger();
  private volatile CompletableFuture<Void> pause = CompletableFuture.completedFuture(null);
  private Random random;
  @AutoClose private Replica leader;

  private final class Replica implements AutoCloseable {
    final Gateway gateway = new Gateway(CLUSTER);
    final Operator operator;
    final Informer<ServiceAccount> read;

    Replica(String refused) throws Exception {
      gateway.treat(refused + "/serviceaccounts", Gateway.Treatment.FORBID);
      operator =
          new Operator(gateway.url(), CLUSTER, ns, "informers.leader-election.retry-period=200ms");
      operator.requests.beforeEachWrite(
          write -> {
            if (write.startsWith("DELETE") && wanted().contains(write.replaceAll(".*/", ""))) {
              wantedButDeleted.add(write);
            }
          });
      read =
          operator.app.open(
              InformerSpec.of(ServiceAccount.class).inNamespacesMatching("for=" + ns));
      Waits.join(read.whenSynced());
    }

    Replica start() {
      operator.sites.reconcile(ReconcilerOptions.defaults().named("words"), this::applyWords);
      operator.sites.reconcile(
          ReconcilerOptions.defaults().named("copies"),
          this::copy,
          Operator.FINALIZER,
          OperatorCase::pruneCopies);
      return this;
    }

    private void applyWords(Site site, Reconciliation run) {
      for (String word : OperatorCase.wordsOf(site)) {
        if (word.equals(PAUSE)) {
          paused.release();
          pause.join();
        } else {
          try {
            run.apply(Samples.configMap(null, word, ""));
          } catch (TerminalReconcileException taken) {
            assertThat(foreign).containsKey(word);
          }
        }
      }
      run.prune(ConfigMap.class);
    }

    private void copy(Site site, Reconciliation run) {
      run.apply(Samples.configMap(null, site.name(), ""));
      read.keys()
          .forEach(
              key ->
                  run.applyIn("local", Samples.configMap(ns, site.name() + "-" + key.name(), "")));
      run.prune(ConfigMap.class);
      OperatorCase.pruneCopies(site, run);
    }

    @Override
    public void close() {
      operator.close();
      gateway.close();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void nothingForeignIsChangedNothingWantedIsDeletedAndNothingUnwantedIsLeft(long seed)
      throws Throwable {
    random = new Random(seed);
    Site.install(CLUSTER);
    leader = new Replica("none").start();
    addSite();
    addSite();
    sources.forEach(this::addAccount);
    List<Executable> steps =
        new ArrayList<>(
            List.of(
                this::handOverToALateReplica,
                this::restartWithARefusedNamespace,
                this::deleteSiteWhileItsChildrenAreLate,
                this::dropAWordForAMoment,
                this::addForeignObjects));
    for (int i = 0; i < 3; i++) {
      steps.addAll(
          List.of(
              this::addSite,
              this::changeWords,
              this::changeWords,
              this::replaceAccount,
              this::delayAWatch,
              () -> leader.gateway.heal()));
    }
    Collections.shuffle(steps, random);

    for (Executable step : steps) {
      step.execute();
      assertNoHarm();
    }

    rest();
  }

  private Set<String> wanted() {
    Set<String> wanted = new TreeSet<>();
    words.forEach(
        (site, ofSite) -> {
          wanted.add(site);
          wanted.addAll(ofSite);
          accounts.keySet().forEach(account -> wanted.add(site + "-" + account));
        });
    return wanted;
  }

  private void assertNoHarm() {
    assertThat(wantedButDeleted).as("wanted children that were deleted").isEmpty();
    foreign
        .values()
        .forEach(
            object ->
                assertThat(CLUSTER.admin.resource(object).get())
                    .as("another's object")
                    .isEqualTo(object));
  }

  private void rest() {
    leader.gateway.heal();
    Set<String> expected = wanted();
    expected.addAll(foreign.keySet());
    expected.addAll(leftToTheCollector);
    eventually(
        () ->
            assertThat(wantedButDeleted.isEmpty() ? existing() : expected)
                .as("children at rest")
                .isEqualTo(expected));
    assertNoHarm();
  }

  private Set<String> existing() {
    return CLUSTER.versions(ns).keySet().stream()
        .map(ResourceKey::name)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private String newName(String prefix) {
    return prefix + names.incrementAndGet();
  }

  private <T> T anyOf(Collection<T> choices) {
    return List.copyOf(choices).get(random.nextInt(choices.size()));
  }

  private Site write(String site, Collection<String> text) {
    return CLUSTER.admin.resource(Site.of(ns, site, String.join(" ", text))).serverSideApply();
  }

  private void addSite() {
    String site = newName("site");
    words.put(site, new ConcurrentSkipListSet<>(Set.of(newName("word"), newName("word"))));
    write(site, words.get(site));
  }

  private void changeWords() {
    String site = anyOf(words.keySet());
    words.get(site).remove(anyOf(words.get(site)));
    words.get(site).add(newName("word"));
    write(site, words.get(site));
  }

  private void addAccount(String namespace) {
    String name = newName("account");
    accounts.put(name, namespace);
    CLUSTER.put(Samples.account(namespace, name));
  }

  private void replaceAccount() {
    String name = anyOf(accounts.keySet());
    String namespace = accounts.remove(name);
    CLUSTER.admin.resource(Samples.account(namespace, name)).delete();
    addAccount(namespace);
  }

  private void delayAWatch() {
    leader.gateway.delayWatches(anyOf(List.of("sites", "configmaps", "serviceaccounts")));
  }

  /** A person's object with a child's name, another controller's child, and a copy of a child. */
  private void addForeignObjects() {
    rest();
    String site = anyOf(words.keySet());
    ConfigMap persons = Samples.configMap(ns, newName("word"), "theirs");
    ConfigMap controllers = Samples.configMap(ns, newName("other"), "theirs");
    controllers.addOwnerReference(write(site, words.get(site))).setController(true);
    ObjectMeta child =
        CLUSTER
            .admin
            .configMaps()
            .inNamespace(ns)
            .withName(site + "-" + anyOf(accounts.keySet()))
            .get()
            .getMetadata();
    ConfigMap copy =
        Samples.labelled(Samples.configMap(ns, newName("replica"), "theirs"), child.getLabels());
    copy.getMetadata().setAnnotations(child.getAnnotations());
    Stream.of(persons, controllers, copy)
        .forEach(object -> foreign.put(object.getMetadata().getName(), CLUSTER.put(object)));
    words.get(site).addAll(List.of(persons.getMetadata().getName(), newName("word")));
    write(site, words.get(site));
    rest();
  }

  /** The word is back on the server before the run that lacks it comes to its prune. */
  private void dropAWordForAMoment() throws InterruptedException {
    rest();
    String site = anyOf(words.keySet());
    pause = new CompletableFuture<>();
    write(site, List.of(PAUSE));
    assertThat(paused.tryAcquire(3, TimeUnit.MINUTES)).isTrue();
    write(site, words.get(site));
    pause.complete(null);
  }

  private void handOverToALateReplica() throws Exception {
    Replica next = new Replica("none");
    next.gateway.delayWatches("serviceaccounts");
    addAccount(anyOf(sources));
    rest();
    leader.close();
    leader = next.start();
    awaitTermAndWatch();
  }

  private void restartWithARefusedNamespace() throws Exception {
    rest();
    leader.close();
    leader = new Replica(anyOf(sources)).start();
    awaitTermAndWatch();
  }

  private void awaitTermAndWatch() {
    eventually(() -> assertThat(leader.gateway.requests("PATCH .*/leases")).isNotEmpty());
    throughout(Duration.ofSeconds(3), this::assertNoHarm);
  }

  private void deleteSiteWhileItsChildrenAreLate() {
    rest();
    String site = anyOf(words.keySet());
    // A run rightly waits for its earlier writes, so those must not be among the late events.
    eventually(
        () ->
            assertThat(Recorder.versions(leader.operator.configMaps.list()))
                .isEqualTo(CLUSTER.versions(ns)));
    leader.gateway.delayWatches("configmaps");
    addAccount(anyOf(sources));
    eventually(() -> assertThat(existing()).containsAll(wanted()));
    leftToTheCollector.add(site);
    leftToTheCollector.addAll(words.remove(site));
    Resource<Site> deleted = CLUSTER.admin.resource(Site.of(ns, site, ""));
    deleted.delete();
    eventually(() -> assertThat(deleted.get()).isNull());
  }
}
