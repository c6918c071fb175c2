package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.awaitProblem;
import static io.github.kubeinformer.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.APIResource;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapList;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.WatchedResource;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The main job, against a healthy real server. */
@SideBySide
@ResourceLock("WatchingIT.CLUSTER")
class WatchingIT {

  @RegisterExtension static final RealCluster CLUSTER = new RealCluster();

  private final String ns = CLUSTER.namespace();

  private App start(String... settings) {
    return App.start(CLUSTER.connection(ns), settings);
  }

  static class Annotated {
    final Recorder<ConfigMap> recorder = new Recorder<>();

    @InformerHandler
    void changed(InformerEvent<ConfigMap> event) {
      recorder.onEvent(event);
    }
  }

  @Test
  void addsUpdatesAndDeletesReachHandlers() {
    CLUSTER.put(ns, "old", "1");
    try (App app =
        new App(CLUSTER.connection(ns), "informers.watch.configmaps.label-selector=!hidden")
            .with(Annotated.class)) {
      Recorder<ConfigMap> handler = app.getBean(Annotated.class).recorder;
      Consumer<String> awaitLast =
          event -> eventually(() -> assertThat(handler.seen()).endsWith(event));
      awaitLast.accept("ADDED old INITIAL");
      CLUSTER.put(ns, "new", "1");
      awaitLast.accept("ADDED new WATCH");
      CLUSTER.put(ns, "new", "2");
      awaitLast.accept("UPDATED new WATCH");
      CLUSTER.delete(ns, "new");
      awaitLast.accept("DELETED new WATCH");
      CLUSTER.put(Samples.labelled(Samples.configMap(ns, "old", "1"), Map.of("hidden", "")));
      awaitLast.accept("DELETED old WATCH");
      assertThat(handler.seen()).hasSize(5);
    }
  }

  @Test
  void oneSelectorSpelledThreeWaysOpensOneWatchAndResyncSendsNoRequest() {
    CLUSTER.put(Samples.labelled(Samples.account(ns, "a"), Map.of("app", "cart")));
    try (App app =
        start(
            "informers.watch.one.resource=sa",
            "informers.watch.one.label-selector=app=cart,tier!=db",
            "informers.watch.two.type=" + ServiceAccount.class.getName(),
            "informers.watch.two.label-selector=tier != db, app == cart",
            "informers.watch.two.resync=10ms",
            "informers.watch.two.indexes.app=metadata.labels.app",
            "informers.watch.three.resource=ServiceAccount",
            "informers.watch.three.label-selector=tier notin (db),app in (cart)")) {
      Stream.of("one", "two", "three").forEach(app::synced);
      Informer<GenericKubernetesResource> otherType =
          app.open(InformerSpec.of("serviceaccounts").withLabelSelector("app=cart,tier!=db"));
      assertThat(otherType.keys()).hasSize(1);
      eventually(() -> assertThat(CLUSTER.openWatches("serviceaccounts")).isEqualTo(1));

      Recorder<ServiceAccount> handler = Recorder.on(app.informer("two"));
      eventually(
          () -> assertThat(handler.seen()).hasSizeGreaterThan(100).endsWith("RESYNC a TIMER"));
      assertThat(CLUSTER.requests("serviceaccounts", "LIST")).isEqualTo(1);
      assertThat(CLUSTER.requests("serviceaccounts", "WATCH"))
          .as("watches that have ended")
          .isLessThanOrEqualTo(3);

      app.open(InformerSpec.of("serviceaccounts").withLabelSelector("app=cart"));
      eventually(() -> assertThat(CLUSTER.openWatches("serviceaccounts")).isEqualTo(2));
    }
  }

  @Test
  void contentScopeAndFieldSelectorDecideWhatIsKept() {
    String other = CLUSTER.namespace();
    try (App app =
        start(
            "informers.defaults.namespaces=" + ns + "," + other,
            "informers.watch.configmaps=",
            "informers.watch.managed.resource=cm",
            "informers.watch.managed.keep-managed-fields=true",
            "informers.watch.hollow.resource=cm",
            "informers.watch.hollow.metadata-only=true",
            "informers.watch.everywhere.resource=cm",
            "informers.watch.everywhere.all-namespaces=true",
            "informers.watch.everywhere.field-selector=metadata.name=kept",
            "informers.watch.namespaces=")) {
      CLUSTER.put(other, "unselected", "1");
      CLUSTER.put(CLUSTER.namespace(), "kept", "1");
      ConfigMap written = CLUSTER.put(ns, "kept", "1");
      Stream.of("configmaps", "managed", "hollow", "everywhere")
          .forEach(name -> Waits.join(app.informer(name).whenSeen(written, Duration.ofMinutes(1))));

      assertThat(app.informer("managed").get(ns, "kept")).contains(written);
      written.getMetadata().setManagedFields(new ArrayList<>());
      assertThat(app.informer("configmaps").get(ns, "kept")).contains(written);
      PartialObjectMetadata hollow =
          app.<PartialObjectMetadata>informer("hollow").get(ns, "kept").orElseThrow();
      assertThat(hollow.getMetadata()).isEqualTo(written.getMetadata());
      assertThat(hollow.getKind()).isEqualTo("PartialObjectMetadata");
      assertThat(app.informer("everywhere").keys())
          .map(ResourceKey::name)
          .containsExactly("kept", "kept");
      eventually(
          () ->
              assertThat(app.informer("configmaps").keys())
                  .map(ResourceKey::name)
                  .containsOnly("kept", "unselected"));
      assertThat(app.synced("namespaces").get(null, ns)).isPresent();
    }
  }

  @Test
  void fieldThatTheServerCannotSelectOnIsReportedInItsWords() {
    try (App app = start("informers.watch.configmaps.field-selector=data.value=1")) {
      assertThat(awaitProblem(app.informer("configmaps"), "data.value").cure())
          .contains("selectors");
    }
  }

  @Test
  void largeAndNonAsciiObjectsArriveWholeByListAndByWatch() {
    String text = "é漢😀\u2028<&>\"\\".repeat(100) + "x".repeat(1_040_000);
    CLUSTER.put(ns, "listed", text);
    try (App app = start("informers.watch.configmaps=")) {
      Informer<ConfigMap> informer = app.synced("configmaps");
      CLUSTER.put(ns, "watched", text);
      CLUSTER.awaitEqual(ns, informer);
      assertThat(informer.list())
          .hasSize(2)
          .allMatch(one -> one.getData().get("value").equals(text));
    }
  }

  @Test
  void objectThatDoesNotFitHarmsOnlyItselfAndOnlyForThatType() {
    CLUSTER.put(Samples.crd("Widget", "acme.test", "v1"));
    String path = "/apis/acme.test/v1/namespaces/" + ns + "/widgets";
    String template =
        "{'apiVersion':'acme.test/v1','kind':'Widget','metadata':{'name':'%s'},'spec':{'size':%s,'unknown':1}}";
    CLUSTER.post(path, Wire.json(template, "good", 1));
    CLUSTER.post(path, Wire.json(template, "bad", "\"private\""));
    try (App app =
        start(
            "informers.watch.typed.type=" + Widget.class.getName(),
            "informers.watch.generic.resource=Widget.acme.test")) {
      Informer<Widget> typed = app.synced("typed");
      assertThat(Recorder.on(typed).seen()).containsExactly("ADDED good INITIAL");
      assertThat(typed.keys()).hasSize(2);
      assertThat(typed.list()).hasSize(1);
      assertThatThrownBy(() -> typed.get(ns, "bad"))
          .isInstanceOf(ResourceBindingException.class)
          .hasMessageContainingAll(ns + "/bad", "spec.size")
          .hasMessageNotContaining("private")
          .hasNoCause();
      assertThat(typed.status().misfits()).containsOnlyKeys(new ResourceKey(ns, "bad"));
      assertThat(app.synced("generic").list()).hasSize(2);

      List<String> heard = new CopyOnWriteArrayList<>();
      Waits.join(
          typed
              .subscribe(
                  HandlerOptions.defaults().skippingStatusUpdates(),
                  event -> heard.add(event.type() + " " + event.key().name()))
              .whenCaughtUp());

      GenericKubernetesResource withStatus =
          app.<GenericKubernetesResource>informer("generic").get(ns, "good").orElseThrow();
      withStatus.setAdditionalProperty("status", Map.of("count", 1));
      Waits.join(
          typed.whenSeen(CLUSTER.admin.resource(withStatus).updateStatus(), Duration.ofMinutes(1)));
      CLUSTER.admin.raw(path + "/bad", "DELETE", null);
      CLUSTER.put(Widget.of(ns, "bad", 2));
      eventually(() -> assertThat(heard).containsExactly("ADDED good", "ADDED bad"));
      assertThat(typed.status().misfits()).isEmpty();
    }
  }

  @Test
  void generatedSelectorsMeanWhatTheyMeanToTheServer() {
    Random random = new Random(5);
    List<String> keys = List.of("a", "b", "x.io/c", "in");
    List<String> values = List.of("", "1", "02", "10", "v", "notin");
    Function<List<String>, String> any = choices -> choices.get(random.nextInt(choices.size()));
    for (int i = 0; i < 30; i++) {
      CLUSTER.put(
          Samples.labelled(
              Samples.configMap(ns, "c" + i, ""),
              keys.stream()
                  .filter(key -> random.nextBoolean())
                  .collect(Collectors.toMap(key -> key, key -> any.apply(values)))));
    }
    List<String> forms =
        List.of(
            "K",
            "!K",
            "K=V",
            "K == V",
            "K!=V",
            "K in (V)",
            "K in (V, V)",
            "K notin (V,V)",
            "K notin()",
            "K>V",
            "K < V",
            " K ",
            "K=V",
            "K!=V",
            "K=-V",
            "K in V",
            "K V",
            "!K=V",
            "");
    try (App app = start("informers.watch.configmaps=")) {
      Informer<ConfigMap> informer = app.synced("configmaps");
      Map<Boolean, Integer> outcomes = new HashMap<>();
      for (int i = 0; i < 400; i++) {
        String form =
            Stream.generate(() -> any.apply(forms))
                .limit(1 + random.nextInt(3))
                .collect(Collectors.joining(","));
        String selector =
            Pattern.compile("[KV]")
                .matcher(form)
                .replaceAll(hole -> any.apply(hole.group().equals("K") ? keys : values));
        Optional<Set<ResourceKey>> theirs = selectedByServer(selector);
        outcomes.merge(theirs.isPresent(), 1, Integer::sum);
        if (theirs.isEmpty()) {
          assertThatIllegalArgumentException()
              .as(selector)
              .isThrownBy(() -> informer.list(selector));
        } else {
          assertThat(Recorder.versions(informer.list(selector)).keySet())
              .as(selector)
              .isEqualTo(theirs.get());
          assertThat(selectedByServer(LabelSelector.parse(selector).toString()))
              .as("canonical form of %s", selector)
              .isEqualTo(theirs);
        }
      }
      assertThat(outcomes.values()).hasSize(2).allMatch(count -> count > 50);
    }
  }

  private Optional<Set<ResourceKey>> selectedByServer(String selector) {
    try {
      String list =
          CLUSTER.admin.raw(
              "/api/v1/namespaces/"
                  + ns
                  + "/configmaps?labelSelector="
                  + URLEncoder.encode(selector, UTF_8));
      return Optional.of(
          Recorder.versions(Wire.MAPPER.readValue(list, ConfigMapList.class).getItems()).keySet());
    } catch (KubernetesClientException refusal) {
      assertThat(refusal.getCode()).isEqualTo(400);
      return Optional.empty();
    }
  }

  @Test
  void everyBuiltInThatCanBeWatchedHasItsClassAtThePreferredVersion() {
    Stream<String> groups =
        CLUSTER.admin.getApiGroups().getGroups().stream()
            .filter(group -> !group.getName().equals("acme.test"))
            .map(group -> group.getPreferredVersion().getGroupVersion());
    List<String> checked = new ArrayList<>();
    for (String apiVersion : Stream.concat(Stream.of("v1"), groups).toList()) {
      String suffix =
          apiVersion.contains("/") ? "." + apiVersion.substring(0, apiVersion.indexOf('/')) : "";
      for (APIResource served : CLUSTER.admin.getApiResources(apiVersion).getResources()) {
        if (served.getVerbs().contains("watch")) {
          Stream.concat(
                  Stream.of(served.getName(), served.getKind()),
                  Stream.ofNullable(served.getShortNames()).flatMap(List::stream))
              .map(name -> WatchedResource.of(name + suffix).type())
              .forEach(
                  type ->
                      assertThat(type)
                          .as(served.getName())
                          .isNotNull()
                          .extracting(
                              ResourceType::apiVersion,
                              ResourceType::plural,
                              ResourceType::kind,
                              ResourceType::namespaced)
                          .containsExactly(
                              apiVersion,
                              served.getName(),
                              served.getKind(),
                              served.getNamespaced()));
          checked.add(served.getName());
        }
      }
    }
    assertThat(checked).hasSizeGreaterThan(50);
  }
}
