package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;

/** What a run deletes and what it leaves, on the server in memory. */
@InformerTest(value = Ledger.class, properties = "informers.watch.jobs.resource=jobs")
class DeletingSliceTest {
  private static final String FINALIZER = "acme.test/copies";

  @Autowired EmbeddedCluster cluster;
  @Autowired Informer<Gadget> gadgets;
  @Autowired Informer<ConfigMap> configMaps;
  @Autowired Informer<Job> jobs;

  private final List<Subscription> subscriptions = new ArrayList<>();

  @AfterEach
  void stop() {
    gadgets.list().forEach(cluster::delete);
    subscriptions.forEach(Subscription::close);
  }

  private static ReconcilerOptions named(String name) {
    return ReconcilerOptions.defaults().onEveryReplica().named(name);
  }

  private void reconcile(String name, Reconciler<Gadget> reconciler) {
    subscriptions.add(gadgets.reconcile(named(name), reconciler));
  }

  private static Stream<String> words(Gadget gadget) {
    return Stream.of(gadget.getSpec().get("words").split(" ")).filter(word -> !word.isEmpty());
  }

  private static Reconciler<Gadget> applying(String prefix, ApplyOption... options) {
    return (gadget, run) -> {
      words(gadget).forEach(word -> run.apply(Ledger.configMap(prefix + word, "v", 1), options));
      run.prune(ConfigMap.class);
    };
  }

  private Gadget want(String name, String words) {
    Gadget gadget = gadgets.get("shop", name).orElse(Gadget.named(name));
    gadget.setSpec(Map.of("words", words));
    return cluster.apply(gadget);
  }

  private Stream<String> names() {
    return configMaps.keys().stream().map(ResourceKey::name).sorted();
  }

  @Test
  void pruneDeletesOnlyWhatThisReconcilerAppliedForThisOwner() {
    cluster.apply(Ledger.configMap("persons", "v", 1));
    reconcile("first", applying("first-"));
    reconcile(
        "second",
        (gadget, run) ->
            run.apply(Ledger.configMap("second-" + gadget.getMetadata().getName(), "v", 1)));
    want("a", "1 2");
    want("b", "3");

    want("a", "2");

    assertThat(names()).containsExactly("first-2", "first-3", "persons", "second-a", "second-b");
  }

  @Test
  void retainedChildOutlivesPruneAndItsOwner() {
    reconcile("keeping", applying("", ApplyOption.RETAIN));
    want("a", "data");

    cluster.delete(want("a", ""));

    assertThat(names()).containsExactly("data");
  }

  @Test
  void objectInTheWayIsLeftAsItIsAndTheMessageSaysWhatAdoptingCosts() {
    ConfigMap theirs = cluster.apply(Ledger.configMap("taken", "v", 7));
    reconcile("plain", applying(""));

    Gadget owner = want("a", "taken");
    assertThatThrownBy(cluster::assertNothingFailing)
        .cause()
        .hasMessageContainingAll("ADOPT", "deleted with its owner");
    cluster.delete(owner);

    assertThat(configMaps.list()).containsExactly(theirs);
  }

  @Test
  void adoptedObjectIsPrunedAndAnotherOwnersIsNotAdopted() {
    cluster.apply(Ledger.configMap("taken", "v", 7));
    reconcile("adopting", applying("", ApplyOption.ADOPT));
    String uid = want("a", "taken").getMetadata().getUid();

    cluster.delete(want("b", "taken"));
    assertThat(configMaps.list()).singleElement().matches(child -> child.hasOwnerReferenceFor(uid));

    want("a", "");
    assertThat(names()).isEmpty();
  }

  @Test
  void copiesArePrunedAndGoWithTheirOwnerButACopyOfACopyStays() {
    subscriptions.add(
        gadgets.reconcile(
            named("copying"),
            (gadget, run) -> {
              words(gadget).forEach(word -> run.applyIn("local", Ledger.configMap(word, "v", 1)));
              run.pruneIn("local", ConfigMap.class);
            },
            FINALIZER,
            (gadget, run) -> run.pruneIn("local", ConfigMap.class)));
    want("a", "1 2");
    ObjectMeta original = configMaps.get("shop", "1").orElseThrow().getMetadata();
    cluster.apply(
        Ledger.configMap("replica", "v", 1)
            .edit()
            .editMetadata()
            .withLabels(original.getLabels())
            .withAnnotations(original.getAnnotations())
            .endMetadata()
            .build());

    Gadget owner = want("a", "1");
    assertThat(names()).containsExactly("1", "replica");

    cluster.delete(owner);
    assertThat(names()).containsExactly("replica");
    assertThat(gadgets.keys()).isEmpty();
  }

  @Test
  void pruneIsRefusedUnderANameThatOnlyTheOrderOfRegistrationDecides() {
    reconcile("same", applying("first-"));
    want("a", "1");
    reconcile("same", applying("second-"));

    want("a", "");

    assertThat(names()).contains("first-1");
    assertThatThrownBy(cluster::assertNothingFailing)
        .hasMessageContainingAll("'same'", "'same#2'")
        .cause()
        .hasMessageContaining("Give each its own name");
  }

  @Test
  void childOfANameThatHasGoneIsNotPrunedUntilThatNameIsBack() {
    reconcile("old", applying(""));
    want("a", "password");
    subscriptions.get(0).close();
    reconcile("new", applying(""));

    want("a", "");
    assertThat(names()).containsExactly("password");

    reconcile("old", applying(""));
    cluster.awaitIdle();
    assertThat(names()).isEmpty();
  }

  @Test
  void childrenThatAreAppliedFromManyThreadsAreAllKept() {
    ExecutorService threads = Executors.newFixedThreadPool(8);
    reconcile(
        "parallel",
        (gadget, run) -> {
          List<Callable<ConfigMap>> applies =
              words(gadget)
                  .<Callable<ConfigMap>>map(word -> () -> run.apply(Ledger.configMap(word, "v", 1)))
                  .toList();
          for (Future<ConfigMap> applied : threads.invokeAll(applies)) {
            applied.get();
          }
          run.prune(ConfigMap.class);
        });
    String words = IntStream.range(0, 200).mapToObj(i -> "c" + i).collect(Collectors.joining(" "));
    want("a", words);
    List<ConfigMap> first = configMaps.list();

    for (int i = 0; i < 15; i++) {
      gadgets.requestReconcile(new ResourceKey("shop", "a"));
      cluster.assertNothingFailing();
    }

    threads.shutdown();
    assertThat(configMaps.list()).hasSize(200).containsExactlyInAnyOrderElementsOf(first);
  }

  @Test
  void recreateDeletesOnlyForAChangeOutsideTheMetadata() {
    reconcile(
        "recreating",
        (gadget, run) -> {
          List<String> words = words(gadget).toList();
          run.apply(
              new KubernetesSerialization()
                  .unmarshal(
                      "metadata: {name: j, labels: {v: %s}}\nspec: {template: {spec: {containers: [{name: c, image: %s}]}}}"
                          .formatted(words.toArray()),
                      Job.class),
              ApplyOption.RECREATE);
        });
    Supplier<String> uid = () -> jobs.get("shop", "j").orElseThrow().getMetadata().getUid();
    want("a", "one image");
    String first = uid.get();

    want("a", "two image");
    assertThat(uid.get()).isEqualTo(first);

    want("a", "two another");
    assertThat(uid.get()).isNotEqualTo(first);
    cluster.assertNothingFailing();
  }

  /** Has the run delete "target", which the test changes between the run's read and its request. */
  private List<Boolean> deleteAfter(Consumer<ConfigMap> meanwhile) {
    List<Boolean> answers = new CopyOnWriteArrayList<>();
    ConfigMap target = cluster.apply(Ledger.configMap("target", "v", 1));
    reconcile(
        "deleting",
        (gadget, run) -> {
          if (answers.isEmpty()) {
            meanwhile.accept(target.edit().build());
            answers.add(run.delete(target));
          }
        });
    want("a", "");
    return answers;
  }

  @Test
  void deleteGoesOnAfterAChangeOfAnAnnotation() {
    assertThat(
            deleteAfter(
                target ->
                    cluster
                        .client()
                        .resource(
                            target
                                .edit()
                                .editMetadata()
                                .addToAnnotations("a", "b")
                                .endMetadata()
                                .build())
                        .update()))
        .containsExactly(true);
    assertThat(names()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"data", "labels", "owners"})
  void deleteIsHeldBackAfterAChangeThatCouldMatter(String what) {
    List<Boolean> answers =
        deleteAfter(
            target -> {
              switch (what) {
                case "data" -> target.setData(Map.of("v", "2"));
                case "labels" -> target.getMetadata().setLabels(Map.of("keep", "yes"));
                default -> target.addOwnerReference(gadgets.get("shop", "a").orElseThrow());
              }
              cluster.client().resource(target).update();
            });

    assertThat(answers).containsExactly(false);
    assertThat(names()).containsExactly("target");
  }

  @Test
  void deleteLeavesASuccessorOfTheSameName() {
    deleteAfter(
        target -> {
          cluster.client().resource(target).delete();
          cluster.client().resource(Ledger.configMap("target", "v", 1)).create();
        });

    assertThat(names()).containsExactly("target");
    cluster.assertNothingFailing();
  }
}
