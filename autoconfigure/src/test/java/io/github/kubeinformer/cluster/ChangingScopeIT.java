package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.awaitProblem;
import static io.github.kubeinformer.testing.Waits.awaitState;
import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import io.github.kubeinformer.testing.Widget;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Resources and namespaces that come and go under a running application. */
@SideBySide
@Patient
class ChangingScopeIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private final String ns = CLUSTER.namespace();

  private GenericKubernetesResource custom(String kind, String apiVersion, String name) {
    return new GenericKubernetesResourceBuilder()
        .withApiVersion(apiVersion)
        .withKind(kind)
        .withNewMetadata()
        .withNamespace(ns)
        .withName(name)
        .endMetadata()
        .build();
  }

  /** In a group of its own, since its CRD is deleted. */
  @Group("optional.test")
  @Version("v1")
  @Kind("Widget")
  @Plural("widgets")
  public static class OptionalWidget extends Widget {}

  @Test
  void optionalCrdIsInstalledRemovedAndInstalledAgainWithReadinessUpThroughout() throws Exception {
    String user = CLUSTER.user();
    CLUSTER.grant(user, ns, "widgets", "list", "watch");
    try (WebApp app =
        new WebApp(
            CLUSTER.connection(CLUSTER.port(), user, ns),
            List.of(),
            "informers.watch.widgets.type=" + OptionalWidget.class.getName(),
            "informers.watch.widgets.optional=true")) {
      Informer<OptionalWidget> informer = app.context.getBean(Informer.class);
      Recorder<OptionalWidget> handler = new Recorder<>();
      informer.subscribe(handler);
      Waits.join(informer.whenSynced());
      BiConsumer<InformerState, Integer> await =
          (state, objects) ->
              Waits.within(Duration.ofMinutes(2))
                  .until(
                      () -> {
                        assertThat(app.probe("readiness")).isEqualTo(200);
                        return informer.status().state() == state
                            && informer.status().objectCount() == objects
                            && handler.picture().size() == objects;
                      });
      await.accept(InformerState.ABSENT, 0);
      assertThat(informer.list()).isEmpty();

      HasMetadata crd = Samples.crd("Widget", "optional.test", "v1");
      CLUSTER.install(crd, custom("Widget", "optional.test/v1", "first"));
      await.accept(InformerState.SYNCED, 1);
      CLUSTER.admin.resource(crd).delete();
      await.accept(InformerState.ABSENT, 0);
      CLUSTER.install(crd, custom("Widget", "optional.test/v1", "second"));
      await.accept(InformerState.SYNCED, 1);
      assertThat(handler.events)
          .map(event -> event.type() + " " + event.key().name())
          .containsExactly("ADDED first", "DELETED first", "ADDED second");
    }
  }

  @Test
  void requiredResourceHoldsReadinessUntilServedAndKeepsItsCacheWhereAnOptionalOneEmpties() {
    try (App app =
        App.start(
            CLUSTER.connection(ns), "informers.watch.gadgets.resource=gadgets.v1.required.test")) {
      Informer<HasMetadata> required = app.informer("gadgets");
      assertThat(awaitProblem(required, "does not serve gadgets.v1.required.test").cure())
          .contains("CustomResourceDefinition");
      assertThat(required.status().state()).isEqualTo(InformerState.ABSENT);
      assertThatThrownBy(required::list).isInstanceOf(InformerNotSyncedException.class);
      assertThat(app.isReady()).isFalse();

      CLUSTER.install(
          Samples.crd("Gadget", "required.test", "v1"), custom("Gadget", "required.test/v1", "a"));
      eventually(() -> assertThat(required.status().objectCount()).isEqualTo(1));
      Recorder<GenericKubernetesResource> optional =
          Recorder.on(app.open(InformerSpec.of("gadgets.v1.required.test").optional()));
      CLUSTER.put(Samples.crd("Gadget", "required.test", "-v1"));
      awaitState(required, InformerState.ABSENT);
      assertThat(required.keys()).hasSize(1);
      assertThat(app.isReady()).isTrue();
      eventually(
          () ->
              assertThat(optional.seen())
                  .containsExactly("ADDED a INITIAL", "DELETED a SCOPE_CHANGE"));
    }
  }

  @Group("unwatched.test")
  @Version("v1")
  @Kind("Widget")
  @Plural("widgets")
  public static class UnwatchedWidget extends Widget {}

  @Test
  void optionalResourceIsAbsentThoughNoNamespaceMatches() {
    try (App app = App.start(CLUSTER.connection(ns))) {
      Informer<UnwatchedWidget> informer =
          app.open(
              InformerSpec.of(UnwatchedWidget.class).optional().inNamespacesMatching("late=" + ns));
      Waits.join(informer.whenSynced());
      assertThat(informer.status().state()).isEqualTo(InformerState.ABSENT);

      CLUSTER.install(
          Samples.crd("Widget", "unwatched.test", "v1"),
          custom("Widget", "unwatched.test/v1", "a"));
      awaitState(informer, InformerState.SYNCED);

      CLUSTER.label(ns, Map.of("late", ns));
      eventually(() -> assertThat(informer.keys()).hasSize(1));
    }
  }

  @Test
  void refusalIsAbsenceOnlyWhileDiscoverySaysSo() {
    try (App app =
        App.start(
            CLUSTER.connection(CLUSTER.port(), CLUSTER.user(), ns),
            "informers.watch.things.resource=things.refused.test",
            "informers.watch.things.optional=true")) {
      Informer<HasMetadata> informer = app.synced("things");
      assertThat(informer.status().state()).isEqualTo(InformerState.ABSENT);
      CLUSTER.put(Samples.crd("Thing", "refused.test", "v1"));
      awaitProblem(informer, "May not list things.refused.test");
      assertThat(informer.status().state()).isEqualTo(InformerState.SYNCING);
      assertThatThrownBy(informer::list).isInstanceOf(InformerNotSyncedException.class);
    }
  }

  @Test
  void resourceWithNoVersionFollowsTheServedOneAndInventsNoDeletion() {
    CLUSTER.install(
        Samples.crd("Gizmo", "versions.test", "v1"), custom("Gizmo", "versions.test/v1", "a"));
    try (App app =
        App.start(
            CLUSTER.connection(ns),
            "informers.watch.gizmos.resource=gizmos.versions.test",
            "informers.watch.gizmos.optional=true")) {
      Informer<HasMetadata> informer = app.informer("gizmos");
      Recorder<HasMetadata> handler = Recorder.on(informer);
      CLUSTER.put(Samples.crd("Gizmo", "versions.test", "-v1", "v2"));
      eventually(
          () ->
              assertThat(informer.get(ns, "a").orElseThrow().getApiVersion())
                  .isEqualTo("versions.test/v2"));
      CLUSTER.put(custom("Gizmo", "versions.test/v2", "b"));
      // A watch of a version that is only just served may be refused, and a second list finds it.
      eventually(
          () ->
              assertThat(handler.seen())
                  .isIn(
                      List.of("ADDED a INITIAL", "ADDED b WATCH"),
                      List.of("ADDED a INITIAL", "ADDED b RELIST")));
    }
  }

  @Test
  void clusterScopedCustomResourceIsFoundByDiscovery() {
    GenericKubernetesResource zone = custom("Zone", "scope.test/v1", "a");
    zone.getMetadata().setNamespace(null);
    CLUSTER.install(Samples.crd("Cluster", "Zone", "scope.test", List.of("v1")), zone);
    try (App app =
        App.start(
            CLUSTER.connection(ns),
            "informers.defaults.namespaces=a,b",
            "informers.watch.zones.resource=zones.scope.test")) {
      assertThat(app.synced("zones").get(null, "a")).isPresent();
      awaitProblem(
          app.open(InformerSpec.of("zones.scope.test").inNamespaces("a")), "is cluster-scoped");
    }
  }

  @Test
  void watchesFollowTheNamespacesLabelsAndAForbiddenOneHoldsUpNoOther() {
    Map<String, String> label = Map.of("team", ns);
    String open = CLUSTER.namespace(label);
    String closed = CLUSTER.namespace(label);
    String user = CLUSTER.user();
    CLUSTER.grant(user, null, "namespaces", "list", "watch");
    Stream.of(open, ns)
        .forEach(namespace -> CLUSTER.grant(user, namespace, "configmaps", "list", "watch"));
    Map.of(open, "open", closed, "closed", ns, "joiner")
        .forEach((namespace, name) -> CLUSTER.put(namespace, name, "1"));

    try (App app =
        App.start(
            CLUSTER.connection(CLUSTER.port(), user, ns),
            "informers.watch.configmaps.namespace-selector=team=" + ns)) {
      Informer<ConfigMap> informer = app.informer("configmaps");
      Recorder<ConfigMap> handler = Recorder.on(informer);
      Consumer<String> awaitLast =
          event -> eventually(() -> assertThat(handler.seen()).endsWith(event));
      assertThat(app.isReady()).isTrue();
      assertThat(informer.status().problems())
          .map(InformerProblem::namespace)
          .containsExactly(Optional.of(closed));
      assertThat(informer.keys()).containsExactly(new ResourceKey(open, "open"));
      assertThatThrownBy(() -> informer.get(closed, "closed"))
          .isInstanceOf(InformerNotSyncedException.class)
          .hasMessageContaining("May not list");
      assertThat(informer.get(ns, "joiner")).isEmpty();
      CLUSTER.put(open, "open", "2");
      awaitLast.accept("UPDATED open WATCH");

      CLUSTER.label(ns, label);
      awaitLast.accept("ADDED joiner SCOPE_CHANGE");
      CLUSTER.label(open, Map.of());
      awaitLast.accept("DELETED open SCOPE_CHANGE");
      CLUSTER.grant(user, closed, "configmaps", "list", "watch");
      awaitLast.accept("ADDED closed SCOPE_CHANGE");
      awaitState(informer, InformerState.SYNCED);
      CLUSTER.deleteNamespace(closed);
      awaitLast.accept("DELETED closed SCOPE_CHANGE");
      assertThat(informer.keys()).containsExactly(new ResourceKey(ns, "joiner"));
    }
  }

  @Test
  void handlerIsFirstCalledOnceEveryInformerThatHoldsReadinessHasSynced() {
    String namespace = CLUSTER.namespace();
    String user = CLUSTER.user();
    CLUSTER.put(namespace, "a", "1");
    CLUSTER.grant(user, namespace, "configmaps", "list", "watch");
    try (App app =
        App.start(
            CLUSTER.connection(CLUSTER.port(), user, namespace),
            "informers.watch.configmaps=",
            "informers.watch.secrets=",
            "informers.watch.pods.readiness=ignore")) {
      List<InformerState> secretsAtCall = new CopyOnWriteArrayList<>();
      app.synced("configmaps")
          .subscribe(event -> secretsAtCall.add(app.informer("secrets").status().state()));
      throughout(Duration.ofSeconds(1), () -> assertThat(secretsAtCall).isEmpty());
      CLUSTER.grant(user, namespace, "secrets", "list", "watch");
      eventually(() -> assertThat(secretsAtCall).hasSize(1).doesNotContain(InformerState.SYNCING));
      assertThat(app.informer("pods").status().state()).isEqualTo(InformerState.SYNCING);
    }
  }
}
