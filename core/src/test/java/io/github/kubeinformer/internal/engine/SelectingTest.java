package io.github.kubeinformer.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.testing.Widget;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads by label selector, in all namespaces and in one. */
class SelectingTest {
  private static final InformerSpec<Widget> ALL = InformerSpec.of(Widget.class).inAllNamespaces();

  @AutoClose private final Widgets server = new Widgets();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "app=a",
        "app in (a,b)",
        "app in (a,b),tier=x",
        "app in (a,c),tier!=x",
        "tier",
        "!tier",
        "tier,app!=a",
        "!tier,app",
        "tie",
        "app,app notin (a,b)",
        "app notin (a)",
        "app=a,app=b",
        "app in (a,b),app in (b,c)",
        "app in (none,nor)"
      })
  void findsWhatTheSelectorMatches(String selector) {
    Random random = new Random(1);
    for (int i = 0; i < 400; i++) {
      server.write(
          "n" + random.nextInt(3) + "/w" + i,
          i,
          "app=" + "abc".charAt(random.nextInt(3)) + (random.nextInt(4) == 0 ? ",tier=x" : ""));
    }
    for (InformerSpec<Widget> spec : List.of(ALL, ALL.inNamespaces("n0", "n1"))) {
      Informer<Widget> widgets = server.open(spec);
      List<ResourceKey> matching =
          widgets.stream()
              .filter(it -> LabelSelector.parse(selector).matches(it.getMetadata().getLabels()))
              .map(ResourceKey::of)
              .toList();

      assertThat(widgets.list(selector))
          .map(ResourceKey::of)
          .containsExactlyInAnyOrderElementsOf(matching);
      assertThat(widgets.list("n1", selector))
          .map(ResourceKey::of)
          .containsExactlyInAnyOrderElementsOf(
              matching.stream().filter(key -> key.namespace().equals("n1")).toList());
    }
  }

  @Test
  void selectorWithInCostsItsResultAndNotTheCache() {
    IntStream.range(0, 2000).forEach(i -> server.write("n" + i % 500 + "/w" + i, i, "app=web"));
    Informer<Widget> widgets = server.open(ALL);

    assertThat(Allocation.of(() -> widgets.list("app in (a,b)"))).isLessThan(20_000);
    assertThat(Allocation.of(() -> widgets.list("none", "app in (a,web)"))).isLessThan(8_000);
  }

  @Test
  void selectorWithoutAValueUnpacksNoObject() {
    IntStream.range(0, 2000).forEach(i -> server.write("ns/w" + i, i, "app=web"));
    Informer<Widget> widgets = server.open(ALL);

    assertThat(Allocation.of(() -> widgets.list("canary"))).isLessThan(20_000);
    assertThat(Allocation.of(() -> widgets.list("app!=web"))).isLessThan(2000 * 700);
  }

  @Test
  void namespaceThatIsMissingOrNotWatchedIsRefused() {
    Informer<Widget> one = server.open("ns");
    Informer<Widget> all = server.open(ALL);

    assertThatThrownBy(() -> one.list("other", "app=a"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("It watches [ns]");
    assertThatThrownBy(() -> all.list(null, "app=a"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("list(labelSelector)");
  }
}
