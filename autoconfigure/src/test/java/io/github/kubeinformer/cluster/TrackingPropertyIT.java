package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random reads of every form meet random changes: a run happens if and only if an answer differs.
 */
@SideBySide
class TrackingPropertyIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private static final Duration LIMIT = Duration.ofMinutes(1);
  private static final List<String> SELECTORS =
      List.of("tier=v0", "tier!=v1", "tier in (v1,v2),zone=v0");

  enum Form {
    GET,
    KEYS,
    LIST,
    SELECTOR,
    STREAM,
    FIELD_INDEX,
    COMPUTED_INDEX,
    NAMESPACE_INDEX,
    VIEW_GET,
    VIEW_CONTAINS,
    VIEW_SIZE,
    VIEW_ENTRIES,
    VIEW_INDEX
  }

  private final String ns = CLUSTER.namespace();

  @AutoClose
  private final App app =
      App.start(
          CLUSTER.connection(ns),
          "informers.watch.serviceaccounts=",
          "informers.watch.configmaps.indexes.value=data.value");

  private final Informer<ServiceAccount> readers = app.synced("serviceaccounts");
  private final Informer<ConfigMap> maps = app.synced("configmaps");
  private final InformerView<String> view =
      maps.view(map -> map.getData().get("value").equals("v0") ? null : map.getData().get("value"));
  private final Map<String, List<Object>> lastSeen = new ConcurrentHashMap<>();
  private final Set<String> ran = ConcurrentHashMap.newKeySet();
  private final Queue<Runnable> duringRuns = new ConcurrentLinkedQueue<>();

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void atRestEachLastRunSawTheCurrentAnswersAndNoRunLackedACause(long seed) {
    check(seed, null);
  }

  @ParameterizedTest
  @EnumSource
  void propertyFailsIfOneFormIsNotTracked(Form untracked) {
    assertThatThrownBy(() -> check(1, untracked)).hasMessageContaining("what the last runs saw");
  }

  private void check(long seed, Form untracked) {
    ((CachedInformer<ConfigMap>) maps)
        .shared()
        .addIndex("labels", map -> map.getMetadata().getLabels().values());
    Random random = new Random(seed);
    List<String> names =
        IntStream.range(0, Form.values().length * 2).mapToObj(i -> "r" + i).toList();
    names.forEach(name -> CLUSTER.put(Samples.account(ns, name)));
    eventually(() -> assertThat(readers.keys()).hasSameSizeAs(names));
    readers.reconcile(
        Operator.ANY_REPLICA,
        (reader, run) -> {
          String name = reader.getMetadata().getName();
          ran.add(name);
          lastSeen.put(
              name,
              answers(
                  name,
                  seed,
                  (form, read) -> form == untracked ? run.untracked(read) : read.get()));
          Optional.ofNullable(duringRuns.poll()).ifPresent(Runnable::run);
        });
    Supplier<Map<String, List<Object>>> current =
        () ->
            names.stream()
                .collect(
                    Collectors.toMap(
                        name -> name, name -> answers(name, seed, (form, read) -> read.get())));
    awaitRest();

    for (int step = 0; step < 80; step++) {
      Map<String, List<Object>> before = Map.copyOf(lastSeen);
      ran.clear();
      boolean racing = random.nextInt(4) == 0;
      if (racing) {
        duringRuns.add(change(random));
      }
      change(random).run();
      awaitRest();
      duringRuns.clear();

      // A change that meets a brand-new dependency is matched a moment later.
      Waits.within(Duration.ofSeconds(untracked == null ? 30 : 2))
          .untilAsserted(
              () -> assertThat(lastSeen).as("what the last runs saw").isEqualTo(current.get()));
      awaitRest();
      if (!racing) {
        assertThat(ran).as("runs").allMatch(name -> !before.get(name).equals(lastSeen.get(name)));
      }
    }
  }

  private void awaitRest() {
    eventually(() -> assertThat(readers.status().handlers().get(0).backlog()).isZero());
  }

  private Runnable change(Random random) {
    boolean deletes = random.nextInt(4) == 0;
    ConfigMap map =
        Samples.labelled(
            Samples.configMap(ns, "v" + random.nextInt(3), "v" + random.nextInt(3)),
            Map.of("tier", "v" + random.nextInt(3), "zone", "v" + random.nextInt(2)));
    return () -> {
      synchronized (this) {
        Optional<ConfigMap> cached = Optional.ofNullable(CLUSTER.admin.resource(map).get());
        if (deletes && cached.isPresent()) {
          CLUSTER.admin.resource(map).delete();
          Waits.join(maps.whenGone(cached.get(), LIMIT));
        } else {
          Waits.join(maps.whenSeen(CLUSTER.put(map), LIMIT));
        }
      }
    };
  }

  /** Half of the readers make a second read, which depends on the answer to the first. */
  private List<Object> answers(
      String reader, long seed, BiFunction<Form, Supplier<Object>, Object> reading) {
    int number = Integer.parseInt(reader.substring(1));
    Form[] forms = Form.values();
    Form form = forms[number % forms.length];
    Object first = reading.apply(form, () -> read(form, Math.floorMod(seed + number, 2) + 1));
    if (number < forms.length) {
      return List.of(first);
    }
    Random choice =
        new Random(
            seed + 31L * first.toString().replace(ns, "").replaceAll("@\\d+", "").hashCode());
    Form next = forms[choice.nextInt(forms.length)];
    return List.of(first, reading.apply(next, () -> read(next, choice.nextInt(3))));
  }

  private Object read(Form form, int number) {
    String word = "v" + number;
    return switch (form) {
      case GET -> describe(maps.get(ns, word).stream());
      case KEYS -> new TreeSet<>(maps.keys());
      case LIST -> describe(maps.list().stream());
      case SELECTOR -> describe(maps.list(SELECTORS.get(number)).stream());
      case STREAM -> describe(maps.stream());
      case FIELD_INDEX -> describe(maps.byIndex("value", word).stream());
      case COMPUTED_INDEX -> describe(maps.byIndex("labels", word).stream());
      case NAMESPACE_INDEX ->
          describe(maps.byIndex("namespace", number == 0 ? "other" : ns).stream());
      case VIEW_GET -> String.valueOf(view.get(ns, word));
      case VIEW_CONTAINS -> view.containsKey(new ResourceKey(ns, word));
      case VIEW_SIZE -> view.size();
      case VIEW_ENTRIES ->
          new TreeMap<>(
              view.entrySet().stream()
                  .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
      case VIEW_INDEX -> view.byIndex("labels", word).stream().sorted().toList();
    };
  }

  private static List<String> describe(Stream<ConfigMap> objects) {
    return objects
        .map(
            map ->
                map.getMetadata().getName()
                    + map.getData()
                    + "@"
                    + map.getMetadata().getResourceVersion())
        .sorted()
        .toList();
  }
}
