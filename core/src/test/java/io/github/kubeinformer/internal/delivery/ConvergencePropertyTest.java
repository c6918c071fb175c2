package io.github.kubeinformer.internal.delivery;

import static io.github.kubeinformer.EventType.ADDED;
import static io.github.kubeinformer.EventType.DELETED;
import static io.github.kubeinformer.EventType.UPDATED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.BackOff;
import io.github.kubeinformer.testing.Deliberate;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Whatever happens, and whenever, each handler's own picture ends up equal to the store. */
class ConvergencePropertyTest {

  private static final List<String> NAMES = List.of("a", "b", "c", "d");

  /** It has no jitter, which the seed would not decide. */
  private static final BackOff BACK_OFF =
      new BackOff(Duration.ofMillis(100), Duration.ofSeconds(5), 0);

  /** The server's objects, which get ahead of the store while it is disconnected. */
  private final Map<String, String> server = new HashMap<>();

  private final Map<String, String> uids = new HashMap<>();
  private final List<Model> models = new ArrayList<>();
  private Bench bench;
  private Random random;
  private int version;
  private boolean connected;
  private boolean calm;

  /** Each write calls every handler, which may write again, so without a limit it need not end. */
  private int writesFromCalls;

  @Property(tries = 300, seed = "4", shrinking = ShrinkingMode.OFF)
  void everyHandlerConvergesByALegalSequence(@ForAll long seed) {
    server.clear();
    uids.clear();
    models.clear();
    bench = new Bench();
    bench.limits = new HandlerLimits(BACK_OFF, HandlerLimits.DEFAULTS.backlogBytes());
    random = new Random(seed);
    connected = true;
    calm = false;
    writesFromCalls = 0;
    for (int step = 0; step < 120; step++) {
      switch (random.nextInt(12)) {
        case 0 -> models.add(new Model());
        case 1 -> connected = false;
        case 2, 3 -> relist();
        case 4 -> bench.run(Duration.ofMillis(random.nextInt(400)));
        case 5 -> bench.run();
        default -> write();
      }
    }
    calm = true;
    relist();
    // Longer than the longest back-off, and than several resync periods.
    bench.run(Duration.ofSeconds(10));

    Map<ResourceKey, ObjectMeta> stored =
        bench.store.snapshot().stream()
            .map(bench.decoder::decode)
            .collect(Collectors.toMap(ResourceKey::of, Widget::getMetadata));
    assertThat(stored).hasSameSizeAs(server);
    models.forEach(model -> model.check(stored));
  }

  private void write() {
    String name = NAMES.get(random.nextInt(NAMES.size()));
    int action = random.nextInt(5);
    if (action == 0 && server.containsKey(name)) {
      server.remove(name);
      String last = Wire.widget(name, uids.remove(name), ++version, version, 1, 0);
      if (connected) {
        bench.store.remove(Wire.scan(last));
      }
    } else {
      if (action == 1 || !uids.containsKey(name)) {
        uids.put(name, "uid-" + version);
      }
      server.put(name, Wire.widget(name, uids.get(name), ++version, version, 1, 0));
      if (connected) {
        bench.store.put(Wire.scan(server.get(name)));
      }
    }
  }

  private void relist() {
    Store.Staging staging = bench.store.stage();
    server.values().forEach(object -> staging.add(Wire.scan(object)));
    staging.publish();
    connected = true;
  }

  private static int versionOf(ObjectMeta metadata) {
    return Integer.parseInt(metadata.getResourceVersion());
  }

  /** A handler that fails at random, and lets the world change in the middle of its calls. */
  private final class Model implements InformerListener<Widget> {
    final Set<EventType> on = EnumSet.allOf(EventType.class);
    final Map<ResourceKey, ObjectMeta> accepted = new HashMap<>();
    final Map<ResourceKey, ObjectMeta> attempted = new HashMap<>();
    final Set<String> deleted = new HashSet<>();
    final List<Throwable> violations = new ArrayList<>();
    final Map<ResourceKey, ObjectMeta> atStart = new HashMap<>();
    final Delivery delivery;

    Model() {
      if (random.nextBoolean()) {
        on.removeIf(type -> on.size() > 1 && random.nextBoolean());
      }
      bench
          .store
          .snapshot()
          .forEach(object -> atStart.put(object.key(), bench.decoder.decode(object).getMetadata()));
      delivery =
          bench.subscribe(
              Bench.ALL.on(on.toArray(EventType[]::new)).withConcurrency(1 + random.nextInt(2)),
              this);
      if (random.nextInt(3) == 0) {
        delivery.resyncEvery(Duration.ofSeconds(1 + random.nextInt(2)));
      }
    }

    @Override
    public void onEvent(InformerEvent<Widget> event) {
      Stream.ofNullable(catchThrowable(() -> checkLegal(event))).forEach(violations::add);
      ObjectMeta now = event.resource().getMetadata();
      attempted.put(event.key(), now);
      if (!calm && random.nextInt(4) == 0 && writesFromCalls++ < 60) {
        write();
      }
      if (!calm && random.nextInt(3) == 0) {
        throw new Deliberate();
      }
      if (event.type() == EventType.DELETED) {
        accepted.remove(event.key());
        deleted.add(now.getUid());
      } else {
        accepted.put(event.key(), now);
      }
    }

    void checkLegal(InformerEvent<Widget> event) {
      ObjectMeta now = event.resource().getMetadata();
      ObjectMeta known = accepted.get(event.key());
      ObjectMeta tried = attempted.get(event.key());
      assertThat(on).contains(event.type());
      assertThat(deleted).doesNotContain(now.getUid());
      assertThat(tried == null || versionOf(tried) <= versionOf(now)).as("in order").isTrue();
      boolean hearsAdds = on.contains(EventType.ADDED);
      boolean hearsAll = hearsAdds && on.contains(EventType.UPDATED);
      switch (event.type()) {
        case ADDED ->
            assertThat(
                    known == null
                        || (!on.contains(EventType.DELETED)
                            && !known.getUid().equals(now.getUid())))
                .as("new")
                .isTrue();
        case UPDATED -> {
          ObjectMeta previous = event.previous().orElseThrow().getMetadata();
          assertThat(previous.getUid()).isEqualTo(now.getUid());
          assertThat(hearsAll ? known : previous).isEqualTo(previous);
        }
        case DELETED ->
            assertThat(hearsAdds ? tried.getUid() : now.getUid()).isEqualTo(now.getUid());
        case RESYNC -> assertThat(hearsAll ? known : now).isEqualTo(now);
      }
    }

    void check(Map<ResourceKey, ObjectMeta> stored) {
      assertThat(violations).isEmpty();
      assertThat(delivery.backlog()).isZero();
      assertThat(delivery.caughtUp()).isDone();
      stored.forEach(
          (key, object) -> {
            boolean changedSinceStart =
                atStart.containsKey(key)
                    && atStart.get(key).getUid().equals(object.getUid())
                    && !atStart.get(key).equals(object);
            if (on.contains(EventType.UPDATED)
                && (on.contains(EventType.ADDED) || changedSinceStart)) {
              assertThat(accepted).containsEntry(key, object);
            } else if (on.contains(EventType.ADDED)) {
              assertThat(accepted.get(key).getUid()).isEqualTo(object.getUid());
            }
          });
      if (on.contains(EventType.DELETED)) {
        Set<String> accountedFor = new HashSet<>(deleted);
        stored.values().forEach(object -> accountedFor.add(object.getUid()));
        assertThat(stored.keySet()).containsAll(accepted.keySet());
        Stream.concat(
                attempted.values().stream(),
                on.contains(EventType.ADDED) ? Stream.empty() : atStart.values().stream())
            .forEach(object -> assertThat(accountedFor).contains(object.getUid()));
      }
    }
  }
}
