package io.github.kubeinformer.internal.engine;

import static io.github.kubeinformer.internal.engine.Widgets.key;
import static io.github.kubeinformer.internal.engine.Widgets.size;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.Widget;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Plain views: what a faulty projection does, and what reads and changes cost. */
class ViewsTest {
  @AutoClose private final Widgets server = new Widgets();
  private final Informer<Widget> widgets = server.open("ns");

  @Test
  void projectionThatThrowsKeepsTheLastValueUntilTheObjectIsMendedOrGoes() {
    InformerView<Integer> view = widgets.view(widget -> 12 / size(widget));
    server.put("ns/a", 4);
    server.put("ns/b", 4);

    server.put("ns/a", 0);
    server.put("ns/b", 0);
    server.put("ns/never", 0);
    assertThat(view).containsOnly(entry(key("ns/a"), 3), entry(key("ns/b"), 3));
    assertThat(widgets.status().projectionFailures()).hasSize(3);

    server.put("ns/a", 6);
    server.delete("ns/b");
    assertThat(view).containsOnly(entry(key("ns/a"), 2));
    assertThat(widgets.status().projectionFailures()).containsOnlyKeys(key("ns/never"));
  }

  @Test
  void successorOfTheSameNameInheritsNoValue() {
    InformerView<Integer> view = widgets.view(widget -> 12 / size(widget));
    server.put("ns/a", 4);

    server.erase("ns/a");
    server.write("ns/a", 0, "");
    server.compact();

    assertThat(widgets.get("ns", "a")).map(Widgets::size).contains(0);
    assertThat(view).isEmpty();
  }

  @Test
  void projectionOrIndexThatReadsIsRefusedAndToldOfDerive() {
    Informer<Widget> others = server.open("other");
    InformerView<Integer> sizes = others.view(Widgets::size);
    InformerSpec<Widget> spec = Script.WIDGETS;
    List<Informer<Widget>> reading =
        List.of(
            server.open(spec),
            server.open(spec),
            server.open(spec.withIndex("count", widget -> List.of("" + others.keys().size()))));
    reading.get(0).view(widget -> others.get("other", "a").isPresent());
    reading.get(1).view(widget -> sizes.get("other", "a"));

    server.put("ns/a", 1);

    assertThat(reading)
        .map(informer -> informer.status().projectionFailures().get(key("ns/a")))
        .allSatisfy(why -> assertThat(why).contains("would go stale", "derive"));
    assertThat(others.keys()).isEmpty();
  }

  @Test
  void keysAreLookedUpAndValuesAreCopiedOnce() {
    IntStream.range(0, 2000).forEach(i -> server.write("ns/w" + i, i, ""));
    server.serve();
    InformerView<Integer> view = widgets.view(Widgets::size);
    ResourceKey last = key("ns/w1999");

    assertThat(view.keySet()).contains(last).hasSize(2000);
    assertThat(view.keySet().contains(key("unwatched/w1"))).isFalse();
    assertThat(view.entrySet().contains(Map.entry(last, 1999))).isTrue();
    assertThat(view.entrySet().contains(Map.entry(last, 0))).isFalse();
    assertThat(Allocation.of(() -> view.keySet().contains(last))).isLessThan(1000);
    assertThat(Allocation.of(view::values)).isLessThan(2000 * 6);
  }

  @Test
  void objectIsBoundOnceForAllViews() {
    Set<Widget> given = Collections.newSetFromMap(new IdentityHashMap<>());
    record Summary(int size, List<String> labels) {}
    List<Function<Widget, Object>> projections =
        List.of(
            Widgets::size,
            widget -> new Summary(size(widget), List.copyOf(labels(widget).values())),
            widget -> null,
            widget -> new HashMap<>(labels(widget)));
    projections.forEach(
        projection ->
            widgets.view(
                widget -> {
                  given.add(widget);
                  return projection.apply(widget);
                }));

    server.put("ns/a", 1, "app=web");

    assertThat(given).hasSize(1);
  }

  static List<Consumer<Widget>> changes() {
    return List.of(
        widget -> labels(widget).remove("app"),
        widget -> labels(widget).put("app", "other"),
        widget -> widget.getMetadata().setLabels(null),
        widget -> widget.getMetadata().getFinalizers().add("one"),
        widget -> widget.setSpec(new Widget.Spec(2)));
  }

  @ParameterizedTest
  @MethodSource("changes")
  void viewThatChangesItsObjectHarmsNoOther(Consumer<Widget> change) {
    Function<Widget, Object> changing =
        widget -> {
          change.accept(widget);
          return 0;
        };
    InformerView<Object> kept = widgets.view(ViewsTest::labels);
    widgets.view(changing);
    InformerView<Object> wrapped = widgets.view(it -> Collections.unmodifiableMap(labels(it)));
    widgets.view(changing);
    InformerView<String> later =
        widgets.view(it -> size(it) + " " + labels(it) + it.getMetadata().getFinalizers());

    server.put("ns/a", 1, "app=app");

    assertThat(kept.get("ns", "a")).isEqualTo(Map.of("app", "app"));
    assertThat(wrapped.get("ns", "a")).isEqualTo(Map.of("app", "app"));
    assertThat(later.get("ns", "a")).isEqualTo("1 {app=app}[]");
  }

  private static Map<String, String> labels(Widget widget) {
    return widget.getMetadata().getLabels();
  }
}
