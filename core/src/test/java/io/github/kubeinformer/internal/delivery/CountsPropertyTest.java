package io.github.kubeinformer.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.BackOff;
import io.github.kubeinformer.testing.Deliberate;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * A handler that subtracts {@code previous()} and adds {@code resource()} ends with the counts of
 * the store, through merges, failures, filters, misfits, relists and reused names. So does a
 * fabric8 handler behind the adapter.
 */
class CountsPropertyTest {

  private static final List<String> NAMES = List.of("a", "b", "c");

  /** It has no jitter, which the seed would not decide. */
  private static final BackOff BACK_OFF =
      new BackOff(Duration.ofMillis(100), Duration.ofSeconds(2), 0);

  private static final int MISFIT = -1;

  private record State(String name, String uid, int version, int generation, int size, int count) {
    String json() {
      return Wire.widget(name, uid, version, generation, size == MISFIT ? "\"many\"" : size, count);
    }
  }

  /** The server's objects, which get ahead of the store while it is disconnected. */
  private final Map<String, State> server = new TreeMap<>();

  private Bench bench;
  private Random random;
  private int version;
  private boolean connected;
  private boolean calm;
  private int writesFromCalls;

  @Property(tries = 400, seed = "35", shrinking = ShrinkingMode.OFF)
  void countsEndEqualToTheStore(@ForAll long seed) {
    server.clear();
    bench = new Bench();
    random = new Random(seed);
    // The smaller backlog overflows.
    bench.limits = new HandlerLimits(BACK_OFF, random.nextBoolean() ? 600 : 1 << 20);
    connected = true;
    calm = false;
    writesFromCalls = 0;
    List<Counter> counters = new ArrayList<>();
    for (int step = 0; step < 100; step++) {
      switch (random.nextInt(14)) {
        case 0 -> counters.add(new Counter());
        case 1 -> connected = false;
        case 2, 3 -> relist();
        case 4, 5 -> bench.run(Duration.ofMillis(random.nextInt(400)));
        default -> write();
      }
    }
    calm = true;
    relist();
    // A misfit is in no read, while a handler keeps its last state that did fit.
    List.copyOf(server.values()).stream()
        .filter(state -> state.size() == MISFIT)
        .forEach(state -> resize(state, 0));
    bench.run(Duration.ofSeconds(5));
    counters.forEach(Counter::check);

    NAMES.forEach(this::delete);
    bench.run();
    counters.forEach(counter -> assertThat(counter.counts).as("%s", counter).isEmpty());
  }

  private void write() {
    String name = NAMES.get(random.nextInt(NAMES.size()));
    State old = server.get(name);
    int action = random.nextInt(10);
    if (old == null || action == 0) {
      put(new State(name, "uid-" + version, ++version, 1, random.nextInt(4) - 1, 0));
    } else if (action < 3) {
      delete(name);
    } else if (action < 6) {
      put(new State(name, old.uid(), ++version, old.generation(), old.size(), random.nextInt(3)));
    } else {
      resize(old, random.nextInt(4) - 1);
    }
  }

  private void resize(State old, int size) {
    put(new State(old.name(), old.uid(), ++version, old.generation() + 1, size, old.count()));
  }

  private void put(State state) {
    server.put(state.name(), state);
    if (connected) {
      bench.store.put(Wire.scan(state.json()));
    }
  }

  private void delete(String name) {
    State old = server.remove(name);
    if (old != null && connected) {
      bench.store.remove(
          Wire.scan(
              new State(name, old.uid(), ++version, old.generation(), old.size(), old.count())
                  .json()));
    }
  }

  private void relist() {
    Store.Staging staging = bench.store.stage();
    server.values().forEach(state -> staging.add(Wire.scan(state.json())));
    staging.publish();
    connected = true;
  }

  /** Counts objects by what its filters let it see. It fails at random, before it counts. */
  private final class Counter implements InformerListener<Widget>, ResourceEventHandler<Widget> {
    final Map<String, Integer> counts = new HashMap<>();
    final Map<String, Integer> additionsTried = new HashMap<>();
    final boolean adapted = random.nextInt(3) == 0;
    final boolean everyChange = random.nextInt(3) == 0;
    final int filter = random.nextInt(3);
    final boolean resyncs = random.nextBoolean();

    /** It gives up additions and updates, which a later resync or event must make up for. */
    final boolean givesUp = !adapted && random.nextInt(3) == 0;

    final Function<Widget, String> group;

    Counter() {
      HandlerOptions options = everyChange ? Bench.ALL.everyChange() : Bench.ALL;
      options = givesUp ? options.withMaxAttempts(1) : options;
      if (filter == 0) {
        group = widget -> widget.getSpec() + " " + widget.getStatus();
      } else if (filter == 1) {
        options = options.skippingStatusUpdates();
        group = widget -> widget.getSpec().toString();
      } else {
        options = options.on(EventType.ADDED, EventType.DELETED, EventType.RESYNC);
        group = widget -> widget.getMetadata().getUid();
      }
      Delivery delivery =
          bench.subscribe(
              options.withConcurrency(1 + random.nextInt(2)),
              adapted ? InformerListener.adapt(this) : this);
      if (resyncs) {
        delivery.resyncEvery(Duration.ofSeconds(1));
      }
    }

    @Override
    public void onEvent(InformerEvent<Widget> event) {
      disturb(!givesUp || event.type() != EventType.DELETED);
      if (event.type() != EventType.RESYNC) {
        event.previous().ifPresent(previous -> add(previous, -1));
        if (event.type() != EventType.DELETED) {
          add(event.resource(), 1);
        }
      }
    }

    @Override
    public void onAdd(Widget added) {
      // After five failures the adapter calls onDelete all the same, as fabric8 does after one.
      disturb(additionsTried.merge(added.getMetadata().getUid(), 1, Integer::sum) < 5);
      add(added, 1);
    }

    @Override
    public void onUpdate(Widget before, Widget after) {
      disturb(true);
      add(before, -1);
      add(after, 1);
    }

    @Override
    public void onDelete(Widget deleted, boolean finalStateUnknown) {
      disturb(true);
      add(deleted, -1);
    }

    private void disturb(boolean mayFail) {
      if (!calm && random.nextInt(4) == 0 && writesFromCalls++ < 50) {
        write();
      }
      if (!calm && mayFail && random.nextInt(4) == 0) {
        throw new Deliberate();
      }
    }

    private void add(Widget widget, int step) {
      counts.merge(group.apply(widget), step, (sum, more) -> sum + more == 0 ? null : sum + more);
    }

    void check() {
      if (!givesUp || resyncs) {
        Map<String, Integer> stored = new HashMap<>();
        bench
            .store
            .snapshot()
            .forEach(
                state -> stored.merge(group.apply(bench.decoder.decode(state)), 1, Integer::sum));
        assertThat(counts).as("%s", this).isEqualTo(stored);
      }
    }

    @Override
    public String toString() {
      return "adapted %s, every change %s, filter %d, resyncs %s, gives up %s"
          .formatted(adapted, everyChange, filter, resyncs, givesUp);
    }
  }
}
