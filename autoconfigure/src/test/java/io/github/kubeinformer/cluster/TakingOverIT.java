package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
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

    @InformerReconciler(leaderOnly = false)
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

  /** The same for the release's jar, whose methods take no options. */
  static class ReleasedWords {
    public static void main(String[] settings) {
      System.out.println("running " + Informer.class.getProtectionDomain().getCodeSource());
      new App(List.of(settings)).with(ReleasedWords.class);
    }

    @InformerReconciler(leaderOnly = false)
    void reconcile(Site site, Reconciliation run) throws ReflectiveOperationException {
      Method apply = Reconciliation.class.getMethod("apply", HasMetadata.class);
      Method applyIn = Reconciliation.class.getMethod("applyIn", String.class, HasMetadata.class);
      for (String word : site.getSpec().text().split(" ")) {
        apply.invoke(run, Words.child(word, true));
        applyIn.invoke(run, "local", Words.child(word + "-copy", true));
      }
    }

    @InformerFinalizer(Operator.FINALIZER)
    void cleanUp(Site site) {}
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
    App app = new App(settings(application), more);
    app.registerBean(bean, Words.class);
    return app.with();
  }

  private List<String> uidsOfKept() {
    return Stream.of("kept", "kept-copy").map(name -> metadataOf(name).getUid()).toList();
  }

  private void awaitAllFour() {
    awaitConfigMaps("kept", "kept-copy", "dropped", "dropped-copy");
  }

  /** Starts a successor that wants fewer children and fewer fields, and then deletes the owner. */
  private void assertSuccessorCarriesOn() {
    List<String> uids = uidsOfKept();
    setText("a", "kept");
    try (App app = start("shop", "renamed")) {
      awaitConfigMaps("kept", "kept-copy");
      eventually(
          () ->
              assertThat(Stream.of("kept", "kept-copy").map(this::dataOf))
                  .containsOnly(Map.of("value", "1")));
      assertThat(uidsOfKept()).isEqualTo(uids);
      assertThat(metadataOf("kept").getManagedFields())
          .map(ManagedFieldsEntry::getManager)
          .containsExactly("informer-reconciler/shop/renamed.reconcile");
      assertThat(metadataOf("kept").getAnnotations()).hasSize(1);
      assertThat(metadataOf("kept-copy").getLabels())
          .containsKey("kubeinformer.github.io/owner-uid");

      live(Site.class, "a").delete();
      awaitGone("a");
      assertThat(configMaps()).as("left to the garbage collector").containsExactly("kept");
      assertThat(app.informer("sites").status().handlers().get(0).failing()).isZero();
    }
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "RELEASE_JAR", matches = ".+")
  void childrenOfTheReleaseCarryOn() throws IOException {
    String release = System.getenv("RELEASE_JAR");
    create("a", "kept dropped");
    try (Jvm old = Jvm.withLibrary(release, ReleasedWords.class, "96m", settings("shop"))) {
      eventually(() -> assertThat(configMaps()).as(old.output()).hasSize(4));
      assertThat(old.output()).contains(release);
    }

    assertSuccessorCarriesOn();
  }

  @Test
  void childrenOfARenamedBeanCarryOn() {
    create("a", "kept dropped");
    try (App ignored = start("shop", "original", "extra=true")) {
      awaitAllFour();
    }

    assertSuccessorCarriesOn();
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
                        + " %1$s/a','tie':'label','application':'shop','finalizer':'sites.test/dns','reconciler':'words.reconcile','peers':[]}",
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
