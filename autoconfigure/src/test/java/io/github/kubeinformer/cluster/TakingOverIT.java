package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;

/** A reconciler takes over children that it did not apply under its present name. */
@SideBySide
@Patient
class TakingOverIT extends OperatorCase {

  /**
   * Each word of a site is a child's name. The field "extra" is set only if the setting says so.
   */
  static class Words {
    @Value("${extra:false}")
    boolean extra;

    static ConfigMap child(String name, boolean extra) {
      ConfigMap child = Samples.configMap(null, name, "1");
      return extra ? child.edit().addToData("extra", "").build() : child;
    }

    @InformerReconciler(leaderOnly = false, name = "${pinned:}")
    void reconcile(Site site, Reconciliation run) {
      for (String word : wordsOf(site)) {
        run.apply(child(word, extra));
        run.applyIn("local", child(word + "-copy", extra));
      }
      run.prune(ConfigMap.class);
      pruneCopies(site, run);
    }

    @InformerFinalizer(Operator.FINALIZER)
    void cleanUp(Site site, Reconciliation run) {
      pruneCopies(site, run);
    }
  }

  /** Has no word in common with {@link Words}, but takes the same kind. */
  static class Unrelated {
    @InformerReconciler(leaderOnly = false)
    void reconcile(Site site, Reconciliation run) {
      run.apply(Words.child("unrelated", false));
      run.prune(ConfigMap.class);
    }
  }

  static class Keeping {
    @Value("${options:}")
    ApplyOption[] options;

    @InformerReconciler(leaderOnly = false)
    void reconcile(Site site, Reconciliation run) {
      run.apply(
          options.length == 0
              ? Words.child("kept", true).edit().removeFromData("value").build()
              : Words.child("kept", false),
          options);
      run.prune(ConfigMap.class);
    }
  }

  /** The same as {@link Words} for the jars of earlier formats, whose methods differ. */
  static class ReleasedWords {
    public static void main(String[] settings) {
      System.out.println("running " + Informer.class.getProtectionDomain().getCodeSource());
      App app = new App(List.of(settings));
      app.registerBean("words", ReleasedWords.class);
      app.with();
    }

    @InformerReconciler(leaderOnly = false)
    void reconcile(Site site, Reconciliation run) throws ReflectiveOperationException {
      for (String word : site.getSpec().text().split(" ")) {
        call(run, "apply", Words.child(word, true));
        call(run, "applyIn", "local", Words.child(word + "-copy", true));
      }
    }

    /** Only format 3's methods take options. */
    private static void call(Reconciliation run, String name, Object... arguments)
        throws ReflectiveOperationException {
      Method method =
          Stream.of(Reconciliation.class.getMethods())
              .filter(one -> one.getName().equals(name))
              .findFirst()
              .orElseThrow();
      method.invoke(
          run,
          method.isVarArgs()
              ? Stream.concat(
                      Stream.of(arguments),
                      Stream.of(
                          Array.newInstance(
                              method.getParameterTypes()[arguments.length].getComponentType(), 0)))
                  .toArray()
              : arguments);
    }

    @InformerFinalizer(Operator.FINALIZER)
    void cleanUp(Site site) {}
  }

  /** Runs on the jars of earlier formats too, of which only format 3 can recreate. */
  static class Workloads {
    @Value("${jobs}")
    boolean jobs;

    public static void main(String[] settings) {
      App app = new App(List.of(settings));
      app.registerBean("workloads", Workloads.class);
      app.with();
    }

    @InformerReconciler(leaderOnly = false)
    void reconcile(Site site, Reconciliation run) throws ReflectiveOperationException {
      String pod = "containers: [{name: c, image: i}]";
      ReleasedWords.call(
          run,
          "apply",
          manifest(
              "apps/v1",
              "Deployment",
              "selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {%s}}"
                  .formatted(pod)));
      if (jobs) {
        run.apply(
            manifest(
                "batch/v1", "Job", "template: {spec: {restartPolicy: Never, %s}}".formatted(pod)),
            ApplyOption.RECREATE);
      }
      ReleasedWords.call(run, "apply", Words.child("done", false));
    }

    private static HasMetadata manifest(String version, String kind, String spec) {
      return new KubernetesSerialization()
          .unmarshal(
              "---\n{apiVersion: %s, kind: %s, metadata: {name: a}, spec: {%s}}"
                  .formatted(version, kind, spec));
    }
  }

  private List<String> settings(String application) {
    List<String> settings = new ArrayList<>(CLUSTER.connection(ns));
    settings.addAll(
        List.of(
            "spring.application.name=" + application,
            "informers.watch.sites.type=" + Site.class.getName(),
            "informers.watch.configmaps="));
    return settings;
  }

  private App start(String application, String bean, String... more) {
    return start(application, Map.of(bean, Words.class), more);
  }

  private App start(String application, Map<String, Class<?>> beans, String... more) {
    App app = new App(settings(application), more);
    beans.forEach(app::registerBean);
    return app.with();
  }

  private static void awaitRest(App app) {
    Informer<Site> sites = app.synced("sites");
    eventually(() -> assertThat(sites.requestReconcile(sites.keys().iterator().next())).isTrue());
    eventually(
        () -> assertThat(sites.status().handlers()).allMatch(handler -> handler.backlog() == 0));
  }

  private List<String> uidsOfKept() {
    return Stream.of("kept", "kept-copy").map(name -> metadataOf(name).getUid()).toList();
  }

  private void awaitAllFour() {
    awaitConfigMaps("kept", "kept-copy", "dropped", "dropped-copy");
  }

  /** Starts a successor that wants fewer children and fewer fields, and then deletes the owner. */
  private void assertSuccessorCarriesOn(String bean, boolean prunes) {
    List<String> uids = uidsOfKept();
    setText("a", "kept");
    try (App app = start("shop", bean)) {
      if (prunes) {
        awaitConfigMaps("kept", "kept-copy");
      } else {
        awaitLogged("Not pruning", "dropped", "name = \"original.reconcile\"");
        assertThat(heldBack(app.informer("sites"))).singleElement().asString().contains("dropped");
        awaitAllFour();
      }
      eventually(
          () ->
              assertThat(Stream.of("kept", "kept-copy").map(this::dataOf))
                  .containsOnly(Map.of("value", "1")));
      assertThat(uidsOfKept()).isEqualTo(uids);
      assertThat(metadataOf("kept").getManagedFields())
          .map(ManagedFieldsEntry::getManager)
          .containsExactly("informer-reconciler/shop/" + bean + ".reconcile");
      assertThat(metadataOf("kept").getAnnotations()).hasSize(1);
      assertThat(metadataOf("kept-copy").getLabels())
          .containsKey("kubeinformer.github.io/owner-uid");

      live(Site.class, "a").delete();
      awaitGone("a");
      assertThat(configMaps())
          .as("left to the garbage collector")
          .isEqualTo(prunes ? List.of("kept") : List.of("dropped", "kept"));
      assertThat(app.informer("sites").status().handlers().get(0).failing()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"FORMAT_2_JAR", "RELEASE_JAR"})
  void childrenOfEarlierFormatsCarryOn(String jar) throws IOException {
    String release = System.getenv(jar);
    assumeTrue(release != null, jar + " is not set.");
    create("a", "kept dropped");
    try (Jvm old = Jvm.withLibrary(release, ReleasedWords.class, "96m", settings("shop"))) {
      eventually(() -> assertThat(configMaps()).as(old.output()).hasSize(4));
      assertThat(old.output()).contains(release);
    }
    if (jar.equals("RELEASE_JAR")) {
      Map<ResourceKey, String> versions = CLUSTER.versions(ns);
      try (App app = start("shop", "words", "extra=true")) {
        awaitRest(app);
      }
      assertThat(CLUSTER.versions(ns)).as("none is rewritten for its mark").isEqualTo(versions);
    }

    assertSuccessorCarriesOn("words", true);
  }

  @ParameterizedTest
  @CsvSource({"FORMAT_2_JAR, false", "RELEASE_JAR, true"})
  void workloadsOfEarlierFormatsAreNeitherRemadeNorRolledOut(String jar, boolean jobs)
      throws IOException {
    String release = System.getenv(jar);
    assumeTrue(release != null, jar + " is not set.");
    String[] more = {"jobs=" + jobs, "informers.watch.deployments=", "informers.watch.jobs="};
    List<String> settings = settings("shop");
    settings.addAll(List.of(more));
    create("a", "");
    try (Jvm old = Jvm.withLibrary(release, Workloads.class, "96m", settings)) {
      eventually(() -> assertThat(configMaps()).as(old.output()).containsExactly("done"));
    }
    Deployment deployment = live(Deployment.class, "a").require();
    Job job = live(Job.class, "a").get();
    live(ConfigMap.class, "done").delete();

    try (App ignored = start("shop", Map.of("workloads", Workloads.class), more)) {
      awaitConfigMaps("done");
    }

    assertThat(live(Deployment.class, "a").require())
        .returns(deployment.getMetadata().getUid(), now -> now.getMetadata().getUid())
        .returns(deployment.getSpec(), Deployment::getSpec);
    assertThat(live(Job.class, "a").get()).as("with the same digest in its mark").isEqualTo(job);
  }

  @Test
  void childrenOfARenamedBeanCarryOn() {
    create("a", "kept dropped");
    try (App ignored = start("shop", "original", "extra=true")) {
      awaitAllFour();
    }

    assertSuccessorCarriesOn("renamed", false);
  }

  @Test
  void renamedBeanThatKeepsItsNamePrunesItsChildrenAndRewritesNone() {
    create("a", "kept dropped");
    try (App ignored = start("shop", "original")) {
      awaitAllFour();
    }
    String version = metadataOf("kept").getResourceVersion();
    setText("a", "kept");

    try (App ignored = start("shop", "renamed", "pinned=original.reconcile")) {
      awaitConfigMaps("kept", "kept-copy");
    }

    assertThat(metadataOf("kept").getResourceVersion()).isEqualTo(version);
  }

  @Test
  void unrelatedReconcilerInPlaceOfAnotherPrunesNoneOfItsChildren() {
    create("a", "kept dropped");
    try (App ignored = start("shop", "words")) {
      awaitAllFour();
    }

    try (App app = start("shop", Map.of("unrelated", Unrelated.class))) {
      awaitRest(app);
      assertThat(configMaps()).contains("kept", "dropped", "unrelated");
    }
  }

  @Test
  void secondReconcilerRewritesNoChildOfTheFirst() {
    create("a", "kept dropped");
    try (App ignored = start("shop", "words")) {
      awaitAllFour();
    }
    Map<ResourceKey, String> versions = CLUSTER.versions(ns);

    try (App app = start("shop", Map.of("words", Words.class, "unrelated", Unrelated.class))) {
      awaitRest(app);
      assertThat(CLUSTER.versions(ns)).containsAllEntriesOf(versions).hasSize(5);
    }
  }

  @Test
  void newNameDropsNeitherTheContentOfAChildThatWasMadeOnceNorItsBeingRetained() {
    create("a", "");
    try (App ignored = start("shop", Map.of("original", Keeping.class), "options=ONCE,RETAIN")) {
      awaitConfigMaps("kept");
    }

    try (App app = start("shop", Map.of("renamed", Keeping.class))) {
      awaitRest(app);
      assertThat(dataOf("kept")).containsOnlyKeys("value", "extra");
      assertThat(metadataOf("kept").getOwnerReferences()).isEmpty();
    }
  }

  @Test
  void renamedApplicationAppliesAndDeletesNothingOnAGuess() {
    create("a", "kept dropped");
    try (App ignored = start("shop", "words")) {
      awaitAllFour();
    }
    List<String> uids = uidsOfKept();
    setText("a", "kept");

    try (App app = start("store", "words", "extra=true")) {
      eventually(() -> assertThat(dataOf("kept-copy")).containsKey("extra"));
      eventually(
          () -> assertThat(app.informer("sites").status().handlers().get(0).backlog()).isZero());
      assertThat(uidsOfKept()).isEqualTo(uids);
      awaitAllFour();

      setText("a", "");
      eventually(() -> assertThat(dataOf("kept-copy")).doesNotContainKey("extra"));
      awaitAllFour();
    }
  }

  /** The annotation and the manager are on users' objects, so later builds must make the same. */
  @Test
  void markKeepsItsFormat() {
    create("a", "kept");
    try (App ignored = start("shop", "words")) {
      awaitConfigMaps("kept", "kept-copy");
    }

    assertThat(metadataOf("kept-copy").getAnnotations())
        .isEqualTo(
            Map.of(
                "kubeinformer.github.io/applied-6c1db2653d563f69",
                Wire.json(
                    "{'child':'ConfigMap %1$s/kept-copy','owner':'Site.sites.test"
                        + " %1$s/a','tie':'label','application':'shop','finalizer':'sites.test/dns','reconciler':'words.reconcile','annotated':true}",
                    ns)));
  }

  @Test
  void adoptedObjectIsAChildLikeAnyOther() {
    String uid = CLUSTER.put(ns, "taken", "theirs").getMetadata().getUid();
    operator.reconcile(
        (site, run) -> {
          wordsOf(site)
              .forEach(
                  word -> run.apply(Samples.configMap(null, word, site.name()), ApplyOption.ADOPT));
          run.prune(ConfigMap.class);
        });
    create("a", "taken");
    operator.settle();
    create("b", "taken");
    operator.settle();

    assertThat(metadataOf("taken").getUid()).isEqualTo(uid);
    assertThat(dataOf("taken")).isEqualTo(Map.of("value", "a"));
    assertThat(loggedOf("b")).first().asString().contains("Not even ApplyOption.ADOPT");
    live(Site.class, "b").delete();
    setText("a", "");
    awaitConfigMaps();
  }
}
