package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run changes only its owner's objects, and prunes only what its reconciler has applied. */
@SideBySide
class OwnershipIT extends OperatorCase {

  private void operate(boolean byLabel) {
    if (byLabel) {
      operator.reconcile(this::copyWords, OperatorCase::pruneCopies);
    } else {
      operator.reconcile(OperatorCase::applyWords);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void objectOfAPersonIsNeitherOverwrittenNorDeleted(boolean byLabel) {
    ConfigMap theirs = CLUSTER.put(ns, "taken", "theirs");
    operate(byLabel);

    create("a", "taken");
    operator.settle();
    live(Site.class, "a").delete();
    awaitGone("a");

    assertThat(live(ConfigMap.class, "taken").get()).isEqualTo(theirs);
    assertThat(loggedOf("taken")).first().asString().contains("ApplyOption.ADOPT");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "ours"})
  void childIsMadeOnceTheObjectWithItsNameHasGoneEvenIfNoInformerShowsThat(String selector) {
    restart("informers.watch.configmaps.label-selector=" + selector);
    CLUSTER.put(ns, "a", "theirs");
    operator.reconcile(
        (site, run) -> run.apply(Samples.labelled(childOf(site), Map.of("ours", ""))));
    create("a", "1");
    eventually(() -> assertThat(operator.status().failing()).isOne());

    CLUSTER.delete(ns, "a");

    eventually(() -> assertThat(dataOf("a")).isEqualTo(Map.of("value", "1")));
  }

  @Test
  void childThatAnotherControllerMadeForTheSameOwnerIsNotPruned() {
    ConfigMap theirs = Samples.configMap(ns, "theirs", "");
    theirs.addOwnerReference(create("a", "ours")).setController(true);
    CLUSTER.put(theirs);

    operate(false);
    operator.settle();

    assertThat(configMaps()).containsExactly("ours", "theirs");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoReconcilersOfOneObjectKeepEachOthersChildren(boolean twoApplications) {
    Function<String, Reconciler<Site>> making =
        prefix ->
            (site, run) -> {
              wordsOf(site).forEach(word -> run.apply(Samples.configMap(null, prefix + word, "")));
              run.prune(ConfigMap.class);
            };
    try (Operator other = new Operator(CLUSTER, ns, "spring.application.name=other")) {
      operator.reconcile(Operator.ANY_REPLICA.named("first"), making.apply("first"));
      (twoApplications ? other : operator)
          .reconcile(
              Operator.ANY_REPLICA.named(twoApplications ? "first" : "second"),
              making.apply("second"));
      create("a", "1 2");
      awaitConfigMaps("first1", "first2", "second1", "second2");

      setText("a", "2");

      awaitConfigMaps("first2", "second2");
      operator.settle();
      assertThat(Stream.concat(operator.requests.writes.stream(), other.requests.writes.stream()))
          .filteredOn(write -> write.startsWith("DELETE"))
          .containsExactlyInAnyOrder("DELETE configmaps/first1", "DELETE configmaps/second1");
    }
  }

  @Test
  void twoReconcilersThatApplyPartsOfOneChildKeepEachOthersFields() {
    for (String part : List.of("first", "second")) {
      operator.reconcile(
          Operator.ANY_REPLICA.named(part),
          (site, run) -> {
            if (wordsOf(site).contains(part)) {
              run.apply(
                  Samples.configMap(null, "shared", "").edit().withData(Map.of(part, "")).build());
            }
            run.prune(ConfigMap.class);
          });
    }
    create("a", "first second");
    eventually(() -> assertThat(dataOf("shared")).containsOnlyKeys("first", "second"));

    setText("a", "second");
    eventually(() -> assertThat(dataOf("shared")).containsOnlyKeys("second"));

    setText("a", "");
    awaitConfigMaps();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ownerThatIsRestoredWithANewUidTakesItsChildrenButNoCopyOfThem(boolean byLabel) {
    operate(byLabel);
    create("a", "kept dropped");
    operator.settle();
    operator.close();
    patch(Site.class, "a", "{'metadata':{'finalizers':null}}");
    live(Site.class, "a").delete();
    ConfigMap copy = CLUSTER.put(restored("kept", "copy"));
    for (String name : List.of("kept", "dropped")) {
      ConfigMap restored = restored(name, name);
      CLUSTER.delete(ns, name);
      CLUSTER.put(restored);
    }
    String child = metadataOf("kept").getUid();
    String owner = create("a", "kept").getMetadata().getUid();

    restart();
    operate(byLabel);

    awaitConfigMaps("kept", "copy");
    ObjectMeta kept = metadataOf("kept");
    assertThat(kept.getUid()).isEqualTo(child);
    assertThat(
            byLabel
                ? kept.getLabels().values()
                : kept.getOwnerReferences().stream().map(OwnerReference::getUid).toList())
        .containsExactly(owner);
    assertThat(live(ConfigMap.class, "copy").get()).isEqualTo(copy);
  }

  /** Backup tools and replicators keep the labels and the annotations, and no other metadata. */
  private ConfigMap restored(String name, String as) {
    ConfigMap restored =
        Samples.labelled(Samples.configMap(ns, as, "a"), metadataOf(name).getLabels());
    restored.getMetadata().setAnnotations(metadataOf(name).getAnnotations());
    return restored;
  }

  @Test
  void copiesOfAnOwnerThatCameBackWithANewUidAreItsOwn() {
    operate(true);
    create("a", "kept dropped");
    operator.settle();
    operator.close();
    patch(Site.class, "a", "{'metadata':{'finalizers':null}}");
    live(Site.class, "a").delete();
    create("a", "kept new");

    restart();
    operate(true);

    awaitConfigMaps("kept", "new");
    live(Site.class, "a").delete();
    awaitConfigMaps();
  }

  @Test
  void objectThatMovesToAnotherInstanceIsNotCleanedUp() {
    List<String> dropped = new CopyOnWriteArrayList<>();
    restart("informers.watch.sites.label-selector=instance=one");
    operator.reconcile((site, run) -> {}, (site, run) -> dropped.add("by one"));
    CLUSTER.put(Samples.labelled(Site.of(ns, "a", ""), Map.of("instance", "one")));
    operator.settle();

    patch(Site.class, "a", "{'metadata':{'labels':{'instance':'two'}}}");
    operator.settle();

    assertThat(dropped).isEmpty();
    assertThat(live(Site.class, "a").get().getFinalizers()).containsExactly(Operator.FINALIZER);
    assertThat(loggedOf("a")).singleElement().asString().contains("keeps the finalizer");
    restart("informers.watch.sites.label-selector=instance=two");
    operator.reconcile((site, run) -> {}, (site, run) -> dropped.add("by two"));
    live(Site.class, "a").delete();
    awaitGone("a");
    assertThat(dropped).containsExactly("by two");
  }

  @Test
  void againAfterInAFinalizerMeansNotYet() {
    AtomicBoolean backedUp = new AtomicBoolean();
    AtomicInteger calls = new AtomicInteger();
    operator.reconcile(
        (site, run) -> {},
        (site, run) -> {
          calls.incrementAndGet();
          if (!backedUp.get()) {
            run.againAfter(Duration.ofMillis(100));
          }
        });
    create("a", "");
    operator.settle();

    live(Site.class, "a").delete();

    eventually(() -> assertThat(calls).hasValueGreaterThan(2));
    assertThat(live(Site.class, "a").get()).isNotNull();
    assertThat(operator.status().failing()).isZero();
    backedUp.set(true);
    awaitGone("a");
  }

  @Test
  void endOfATerminatingNamespaceThatARunDeletedCausesARun() {
    String name = ns + "-child";
    Informer<Namespace> namespaces =
        operator.app.open(InformerSpec.of(Namespace.class).withNames(name));
    Waits.join(namespaces.whenSynced());
    List<Boolean> seen = new CopyOnWriteArrayList<>();
    operator.reconcile(
        (site, run) -> {
          seen.add(namespaces.get(null, name).isPresent());
          wordsOf(site)
              .forEach(
                  word ->
                      run.applyIn(
                          "local",
                          new NamespaceBuilder()
                              .withNewMetadata()
                              .withName(name)
                              .endMetadata()
                              .build()));
          run.pruneIn("local", Namespace.class);
        },
        (site, run) -> {});
    create("a", "wanted");
    operator.settle();
    setText("a", "");
    eventually(
        () -> assertThat(namespaces.get(null, name)).get().matches(Namespace::isMarkedForDeletion));
    operator.settle();

    CLUSTER.deleteNamespace(name);

    eventually(() -> assertThat(seen).endsWith(true, false));
  }
}
