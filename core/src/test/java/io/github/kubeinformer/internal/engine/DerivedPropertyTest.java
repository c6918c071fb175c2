package io.github.kubeinformer.internal.engine;

import static io.github.kubeinformer.internal.engine.Widgets.key;
import static io.github.kubeinformer.internal.engine.Widgets.name;
import static io.github.kubeinformer.internal.engine.Widgets.size;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.testing.Widget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.util.Assert;

/**
 * Random changes in three informers, with chained views, shared keys, throwing functions, relists
 * and closing. At rest, each view and each subscriber's map equals the function computed afresh.
 */
class DerivedPropertyTest {
  private static final List<String> KINDS = List.of("routes", "services", "slices");

  /** Every function throws on an object of this size, or after reading one. */
  private static final int POISON = 13;

  @AutoClose private final Widgets server = new Widgets();
  private final Map<String, CloseableInformer<Widget>> informers = new HashMap<>();
  private final Map<String, Integer> sizes = new TreeMap<>();
  private final List<Checked> views = new ArrayList<>();
  private Random random;

  private record Checked(
      String kind,
      DerivedView<String, Integer> view,
      BiConsumer<Widget, BiConsumer<String, Integer>> function,
      List<Receiver<String, Integer>> receivers) {}

  private static int safeSize(Widget widget) {
    Assert.state(size(widget) != POISON, "failing on purpose");
    return size(widget);
  }

  private DerivedView<String, Integer> derive(
      String kind, BiConsumer<Widget, BiConsumer<String, Integer>> function) {
    DerivedView<String, Integer> view = informers.get(kind).derive("view", function::accept);
    views.add(new Checked(kind, view, function, new ArrayList<>()));
    return view;
  }

  private void openAll() {
    KINDS.forEach(
        kind ->
            informers.computeIfAbsent(
                kind, closed -> server.script.open(Script.WIDGETS.inNamespaces(kind))));
    Informer<Widget> services = informers.get("services");
    Informer<Widget> slices = informers.get("slices");
    InformerView<Integer> plain = slices.view(Widgets::size);
    DerivedView<String, Integer> backends =
        derive(
            "services",
            (service, out) ->
                slices.list("slices", "of in (v%d,v5)".formatted(safeSize(service) % 3)).stream()
                    .sorted(Comparator.comparing(Widgets::name))
                    .forEach(
                        slice ->
                            out.accept("k" + safeSize(slice) % 4, size(slice) + size(service))));
    DerivedView<String, Integer> table =
        derive(
            "routes",
            (route, out) -> {
              String key = "k" + safeSize(route) % 4;
              services.get("services", name(route)).ifPresent(it -> out.accept(key, safeSize(it)));
              out.accept("count" + size(route) % 2, backends.count(key));
              out.accept(
                  name(route),
                  backends.getOrDefault(key, -1) + plain.getOrDefault(key("slices/o1"), 0));
            });
    derive(
        "slices",
        (slice, out) -> {
          out.accept("k" + safeSize(slice) % 2, table.getAll("k" + size(slice) % 4).hashCode());
          out.accept(
              name(slice),
              size(slice) % 2 == 0 ? table.size() : new HashMap<>(backends).hashCode());
        });
  }

  private void closeAndReopen() {
    if (random.nextBoolean()) {
      informers.remove(pick(KINDS)).close();
    }
    views.forEach(checked -> checked.view().close());
    server.serve();
    assertThat(views)
        .flatMap(Checked::receivers)
        .allSatisfy(receiver -> assertThat(receiver.items).endsWith("COMPLETE"));
    views.clear();
    openAll();
  }

  private <E> E pick(List<E> all) {
    return all.get(random.nextInt(all.size()));
  }

  private void write(String key, int size) {
    sizes.put(key, size);
    server.write(key, size, "of=v" + size % 6);
  }

  private void step() {
    String key = pick(KINDS) + "/o" + random.nextInt(5);
    Checked checked = pick(views);
    List<Receiver<String, Integer>> subscribed =
        checked.receivers().stream().filter(receiver -> receiver.subscription != null).toList();
    int choice = random.nextInt(100);
    if (choice < 45) {
      write(key, random.nextInt(16));
    } else if (choice < 60) {
      sizes.remove(key);
      server.erase(key);
    } else if (choice < 63) {
      server.compact();
    } else if (choice < 64) {
      closeAndReopen();
    } else if (choice < 70) {
      checked.receivers().add(Receiver.of(checked.view().changes(), random.nextInt(4)));
    } else if (choice < 80 && !subscribed.isEmpty()) {
      pick(subscribed).subscription.request(1 + random.nextInt(3));
    } else if (choice < 82 && !subscribed.isEmpty()) {
      Receiver<String, Integer> leaving = pick(subscribed);
      checked.receivers().remove(leaving);
      leaving.subscription.cancel();
    } else {
      server.pass(Duration.ofMillis(random.nextInt(300)));
    }
  }

  private void assertEqualToAFreshComputation(Checked checked) {
    Map<String, List<Integer>> expected = new HashMap<>();
    informers.get(checked.kind()).stream()
        .sorted(Comparator.comparing(widget -> widget.getMetadata().getCreationTimestamp()))
        .forEach(
            widget -> {
              Map<String, Integer> own = new HashMap<>();
              checked.function().accept(widget, own::put);
              own.forEach(
                  (key, value) ->
                      expected.computeIfAbsent(key, any -> new ArrayList<>()).add(value));
            });
    assertThat(checked.view().keySet()).containsExactlyInAnyOrderElementsOf(expected.keySet());
    expected.forEach(
        (key, values) -> {
          assertThat(checked.view().getAll(key)).as(key).isEqualTo(values);
          assertThat(checked.view().get(key)).isEqualTo(values.get(0));
          assertThat(checked.view().count(key)).isEqualTo(values.size());
        });
    for (Receiver<String, Integer> receiver : checked.receivers()) {
      receiver.subscription.request(Long.MAX_VALUE);
      server.serve();
      assertThat(receiver.map).isEqualTo(new HashMap<>(checked.view()));
      assertThat(receiver.items)
          .containsOnlyOnce("SYNCED")
          .noneMatch(item -> item.matches("UNKNOWN.*|ERROR.*"));
    }
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 30));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void atRestEveryViewAndEverySubscriberEqualsTheFunction(long seed) {
    random = new Random(seed);
    openAll();
    for (int round = 0; round < 5; round++) {
      IntStream.range(0, 60).forEach(i -> step());
      List.copyOf(sizes.keySet()).stream()
          .filter(key -> sizes.get(key) == POISON)
          .forEach(key -> write(key, 1));
      server.pass(Duration.ofSeconds(30));

      views.forEach(this::assertEqualToAFreshComputation);
      assertThat(informers.values())
          .flatMap(informer -> informer.status().handlers())
          .allMatch(view -> view.backlog() == 0 && view.failing() == 0);
      assertThat(informers.values().stream().mapToInt(informer -> informer.keys().size()).sum())
          .isEqualTo(sizes.size());
    }
  }
}
