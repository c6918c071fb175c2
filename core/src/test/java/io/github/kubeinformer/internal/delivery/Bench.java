package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.wire.ScannedObject;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.election.Ownership;
import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.internal.options.OptionValues;
import io.github.kubeinformer.internal.store.ChangeFeed;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.PartitionId;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.VirtualTimer;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A store and handlers on one thread and virtual time: calls happen only in {@link #run}. */
final class Bench {

  static final HandlerOptions ALL = HandlerOptions.defaults();

  final Store store = new Store(false);
  final VirtualTimer timer = new VirtualTimer();
  final Decoder<Widget> decoder = Wire.decoder();
  final HandlerStats stats = new HandlerStats("Handler 'h'", timer);
  final List<String> calls = new ArrayList<>();
  final Deque<Runnable> tasks = new ArrayDeque<>();
  final Threads threads = new Threads(timer, tasks::add, tasks::add, () -> {});

  HandlerLimits limits = HandlerLimits.DEFAULTS;

  /** What the recording handler does after it has noted a call. */
  InformerListener<Widget> behaviour = event -> {};

  private final Map<String, Integer> generations = new HashMap<>();
  private final Map<String, Integer> births = new HashMap<>();
  private final Map<String, Object> sizes = new HashMap<>();
  private int version;

  /** Notes each call as "TYPE name=size", then "<previous size" and "#attempt" where they apply. */
  Delivery subscribe(HandlerOptions options) {
    return subscribe(options, this::note);
  }

  void note(InformerEvent<Widget> event) throws Exception {
    calls.add(
        event.type()
            + " "
            + event.key().name()
            + "="
            + event.resource().getSpec().size()
            + event.previous().map(previous -> "<" + previous.getSpec().size()).orElse("")
            + (event.attempt() > 1 ? "#" + event.attempt() : ""));
    behaviour.onEvent(event);
  }

  Delivery subscribe(HandlerOptions options, InformerListener<Widget> listener) {
    return attach(new EventDelivery<>(context(options), cluster -> decoder, listener));
  }

  DeliveryContext context(HandlerOptions options) {
    return new DeliveryContext(
        "handler",
        OptionValues.of(options),
        Ownership.ALWAYS,
        any -> false,
        new ObservedCalls(new InformerId("widgets", "local"), "handler", () -> CallObserver.NONE),
        stats,
        limits,
        threads);
  }

  Delivery attach(Delivery delivery) {
    ChangeFeed feed = new ChangeFeed();
    feed.show(new PartitionId("local", ""), store);
    delivery.subscribe(feed, "local", ShardSet.ALL, null);
    delivery.resume();
    return delivery;
  }

  void failWhen(Predicate<InformerEvent<Widget>> test) {
    behaviour =
        event -> {
          if (test.test(event)) {
            throw new IOException("failing on purpose");
          }
        };
  }

  /** Runs the action in the middle of the next call. */
  void duringNextCall(Runnable action, boolean thenFail) {
    behaviour =
        event -> {
          behaviour = later -> {};
          action.run();
          if (thenFail) {
            throw new IOException("failing on purpose");
          }
        };
  }

  /** A size that is not a number makes the object a misfit. */
  void put(String name, Object size) {
    generations.merge(name, 1, Integer::sum);
    sizes.put(name, size);
    putStatus(name, 0);
  }

  void putStatus(String name, Object count) {
    store.put(scan(name, count));
  }

  void recreate(String name, Object size) {
    births.merge(name, 1, Integer::sum);
    put(name, size);
  }

  void delete(String name) {
    store.remove(scan(name, 0));
    births.merge(name, 1, Integer::sum);
  }

  private ScannedObject scan(String name, Object count) {
    return Wire.scan(
        Wire.widget(
            name,
            name + births.get(name),
            ++version,
            generations.get(name),
            sizes.get(name),
            count));
  }

  /** Lets the handlers work until they are idle, and returns the calls since last asked. */
  List<String> run() {
    drain();
    List<String> made = List.copyOf(calls);
    calls.clear();
    return made;
  }

  List<String> run(Duration time) {
    drain();
    timer.advance(time, this::drain);
    return run();
  }

  private void drain() {
    while (!tasks.isEmpty()) {
      tasks.poll().run();
    }
  }
}
