package io.github.kubeinformer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.MockCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReadingTest {

  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  static class Indexes {
    @InformerIndex
    List<String> letters(ConfigMap one) {
      String value = one.getData().get("value");
      if (value.equals("throw")) {
        throw new IllegalStateException("failing on purpose");
      }
      return value.equals("none") ? null : List.of(value.split(""));
    }
  }

  @AutoClose private App app;
  private Informer<ConfigMap> informer;

  @BeforeEach
  void start() {
    ConfigMap owned = Samples.labelled(Samples.configMap("one", "a", "xy"), Map.of("app", "cart"));
    owned
        .getMetadata()
        .setOwnerReferences(List.of(new OwnerReferenceBuilder().withUid("boss").build()));
    CLUSTER.client.resource(owned).create();
    CLUSTER.put("two", "b", "yz");
    app =
        new App(
                CLUSTER.connection(),
                "informers.watch.configmaps.namespaces=one,two",
                "informers.watch.configmaps.indexes.value=data.value")
            .with(Indexes.class);
    informer = app.synced("configmaps");
  }

  private void put(String namespace, String name, String value) {
    Waits.join(informer.whenSeen(CLUSTER.put(namespace, name, value), Duration.ofMinutes(1)));
  }

  private static List<String> names(List<ConfigMap> objects) {
    return objects.stream().map(one -> one.getMetadata().getName()).sorted().toList();
  }

  @Test
  void readsSpanAllNamespacesOfTheScope() {
    assertThat(informer.keys())
        .containsOnly(new ResourceKey("one", "a"), new ResourceKey("two", "b"));
    assertThat(names(informer.stream().toList()))
        .isEqualTo(names(informer.list()))
        .containsExactly("a", "b");
    assertThat(names(informer.list("app!=cart"))).containsExactly("b");
    assertThat(informer.get("two", "a")).isEmpty();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> informer.list("a in"))
        .withMessageContaining("not a label selector");
  }

  @Test
  void eachKindOfIndexFollowsChanges() {
    assertThat(names(informer.byIndex("namespace", "two"))).containsExactly("b");
    assertThat(names(informer.byIndex("owner", "boss"))).containsExactly("a");
    assertThat(names(informer.byIndex("value", "xy"))).containsExactly("a");
    assertThat(names(informer.byIndex("letters", "y"))).containsExactly("a", "b");

    put("one", "a", "z");
    assertThat(informer.byIndex("owner", "boss")).isEmpty();
    assertThat(informer.byIndex("value", "xy")).isEmpty();
    assertThat(names(informer.byIndex("letters", "y"))).containsExactly("b");
    assertThat(names(informer.byIndex("letters", "z"))).containsExactly("a", "b");
  }

  @Test
  void unknownIndexListsTheKnownOnes() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> informer.byIndex("leters", "x"))
        .withMessageContainingAll("Did you mean 'letters'?", "[letters, namespace, owner, value]");
  }

  @Test
  void indexMethodThatThrowsOrGivesNullLeavesTheObjectCachedButOutOfThatIndex() {
    put("one", "a", "throw");
    put("two", "b", "none");
    assertThat(informer.list()).hasSize(2);
    assertThat(informer.byIndex("letters", "y")).isEmpty();
    assertThat(informer.byIndex("value", "throw")).hasSize(1);
    assertThat(informer.status().projectionFailures())
        .containsOnly(
            entry(
                new ResourceKey("one", "a"),
                "index 'letters' threw java.lang.IllegalStateException"));

    put("one", "a", "y");
    assertThat(informer.status().projectionFailures()).isEmpty();
  }

  @Test
  void viewIsReadyOnReturnAndReadsWithoutProjectingAgain() {
    AtomicInteger projections = new AtomicInteger();
    InformerView<String> view =
        informer.view(one -> projections.incrementAndGet() > 0 ? one.getData().get("value") : "");
    assertThat(projections).hasValue(2);
    assertThat(view)
        .containsOnly(
            entry(new ResourceKey("one", "a"), "xy"), entry(new ResourceKey("two", "b"), "yz"));
    assertThat(view.get("one", "a")).isSameAs(view.get("one", "a"));
    assertThat(view.byIndex("letters", "y")).containsOnly("xy", "yz");
    assertThatThrownBy(view::clear).isInstanceOf(UnsupportedOperationException.class);

    view.close();
    put("one", "a", "later");
    assertThat(projections).hasValue(2);
    assertThatIllegalStateException().isThrownBy(() -> view.get("one", "a"));
  }

  @Test
  void viewAndCacheAreAtLeastAsNewAsTheEvent() {
    Function<ConfigMap, Long> version = one -> Long.valueOf(one.getMetadata().getResourceVersion());
    InformerView<Long> view = informer.view(version);
    List<Boolean> current = new CopyOnWriteArrayList<>();
    informer.subscribe(
        event ->
            current.add(
                Math.min(
                        view.get(event.key()), informer.get(event.key()).map(version).orElseThrow())
                    >= version.apply(event.resource())));
    for (int i = 0; current.size() < 100; i++) {
      CLUSTER.put("one", "a", "v" + i);
    }
    assertThat(current).containsOnly(true);
  }

  @Test
  void everyReadGivesTheCallerItsOwnObject() {
    Waits.join(informer.subscribe(event -> event.resource().getData().clear()).whenCaughtUp());
    informer.get("one", "a").orElseThrow().getData().clear();
    informer.list().forEach(one -> one.getData().clear());
    informer.byIndex("value", "xy").get(0).getData().clear();
    informer.keys().clear();
    assertThat(informer.get("one", "a").orElseThrow().getData()).containsEntry("value", "xy");
  }

  @Test
  void namespaceOutsideAFixedScopeNeverPassesForEmpty() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> informer.get("three", "a"))
        .withMessageContaining("It watches [one, two]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> informer.view(one -> 1).get("three", "a"));
  }
}
