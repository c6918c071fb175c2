package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Secret;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** Views and waits in the test slice. */
@InformerTest(Ledger.class)
class ViewsSliceTest {
  @Autowired EmbeddedCluster cluster;
  @Autowired Informer<ConfigMap> configMaps;
  @Autowired Informer<Secret> tenants;
  @Autowired Informer<GenericKubernetesResource> widgets;
  @Autowired Informers informers;

  private static ConfigMap map(String name, String value) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .addToData("value", value)
        .build();
  }

  private static int number(ConfigMap map) {
    return Integer.parseInt(map.getData().get("value"));
  }

  @Test
  void projectionThatThrowsIsAFailure() {
    try (InformerView<Integer> limits = configMaps.view(ViewsSliceTest::number)) {
      cluster.apply(map("limit", "10"));
      cluster.apply(map("limit", "1O"));

      assertThat(limits.values()).containsExactly(10);
      assertThatThrownBy(cluster::assertNothingFailing)
          .hasMessageContainingAll("/limit'", "a view's projection threw")
          .hasCauseInstanceOf(NumberFormatException.class);
      cluster.apply(map("limit", "20"));
      cluster.assertNothingFailing();
    }
  }

  @Test
  void eachChangeWaitsForDerivedViewsAndTheirFailuresAreFailures() {
    try (DerivedView<Integer, String> byNumber =
            configMaps.derive("numbers", (map, out) -> out.accept(number(map), ""));
        DerivedView<String, Integer> counts =
            configMaps.derive("counts", (map, out) -> out.accept("ones", byNumber.count(1)))) {
      for (int count = 1; count <= 20; count++) {
        cluster.apply(map("m" + count, "1"));
        assertThat(counts.get("ones")).isEqualTo(count);
      }

      cluster.apply(map("m1", "one"));
      assertThatThrownBy(cluster::assertNothingFailing)
          .hasMessageContaining("View 'numbers' of informer 'configmaps' is failing on ['shop/m1']")
          .hasCauseInstanceOf(NumberFormatException.class);
    }
  }

  @Test
  void viewFollowsAnOptionalResourceAndANamespaceSelector() {
    try (DerivedView<String, Integer> joined =
        widgets.derive(
            "joined",
            (widget, out) ->
                out.accept(widget.getMetadata().getName(), tenants.list("blue", "").size()))) {
      cluster.awaitIdle();
      assertThat(joined.whenSynced()).isCompleted();
      assertThat(joined).isEmpty();

      cluster.applyManifest("{apiVersion: acme.test/v1, kind: Widget, metadata: {name: a}}");
      cluster.applyManifest("{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: blue}}");
      assertThat(joined).containsOnly(entry("a", 0));
      cluster.applyManifest(
          "{apiVersion: v1, kind: Namespace, metadata: {name: blue, labels: {tenant: x}}}");
      assertThat(joined).containsOnly(entry("a", 1));
      cluster.applyManifest("{apiVersion: v1, kind: Namespace, metadata: {name: blue}}");
      assertThat(joined).containsOnly(entry("a", 0));
      cluster.assertNothingFailing();
    }
  }

  @Test
  void clockOfTheSliceDrivesTheTimeoutsOfWaits() {
    Duration hour = Duration.ofHours(1);
    ConfigMap created = cluster.apply(map("job", "0"));
    CompletionStage<?> done = configMaps.whenMatches(created, map -> number(map) == 1, hour);
    List<CompletionStage<?>> never =
        List.of(
            configMaps.whenMatches(created, map -> false, hour),
            informers.whenPresent(() -> configMaps.get("shop", "none"), hour));

    cluster.advance(Duration.ofMinutes(59));
    cluster.apply(map("job", "1"));
    assertThat(done).isCompleted();
    assertThat(never).noneMatch(wait -> wait.toCompletableFuture().isDone());

    cluster.advance(Duration.ofMinutes(1));
    assertThat(never)
        .allSatisfy(
            wait ->
                assertThat(wait)
                    .failsWithin(Duration.ZERO)
                    .withThrowableThat()
                    .withCauseInstanceOf(TimeoutException.class));
  }
}
