package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * What handlers and reconcilers have failed at in the present test. Confined to the test's thread.
 */
final class HandlerFailures {
  /** One handler's failing for so many objects or events, with what it has thrown for them. */
  record Failing(String handler, long count, String sentence, List<Throwable> causes) {}

  /** The last exception of each handler for each object. Thread-safe. */
  static final class Thrown implements Threads.Failures {
    private final Map<String, Map<Object, Throwable>> byHandler = new ConcurrentHashMap<>();

    @Override
    public void threw(String handler, Object key, Throwable thrown) {
      byHandler.computeIfAbsent(handler, none -> new ConcurrentHashMap<>()).put(key, thrown);
    }

    /** With no keys, as for a handler of the whole set, it returns all. */
    private List<Throwable> of(String handler, List<?> keys) {
      Map<Object, Throwable> byKey = byHandler.getOrDefault(handler, Map.of());
      return keys.isEmpty()
          ? List.copyOf(byKey.values())
          : keys.stream().map(byKey::get).filter(Objects::nonNull).toList();
    }
  }

  private static final int MOST_CAUSES = 10;

  private final Supplier<Optional<TestControls>> controls;
  private final Thrown thrown;
  private Map<String, Long> givenUpEarlier = Map.of();

  /** There are no controls if informers are switched off. */
  HandlerFailures(Supplier<Optional<TestControls>> controls, Thrown thrown) {
    this.controls = controls;
    this.thrown = thrown;
  }

  /** Gives an error the first exception as its cause, and some more as suppressed ones. */
  static AssertionError withCauses(AssertionError error, List<Failing> failing) {
    List<Throwable> causes =
        failing.stream().flatMap(it -> it.causes().stream()).limit(MOST_CAUSES).toList();
    causes.stream().findFirst().ifPresent(error::initCause);
    causes.stream().skip(1).forEach(error::addSuppressed);
    return error;
  }

  List<Failing> list() {
    List<Failing> found = new ArrayList<>();
    for (Handler handler : controls.get().map(TestControls::handlers).orElse(List.of())) {
      String name = handler.stats().handler();
      List<ObjectId> keys = handler.failingKeys();
      int count = handler.status().failing();
      if (count > 0) {
        found.add(
            new Failing(
                name,
                count,
                name + " is failing" + (keys.isEmpty() ? "." : " on " + Text.printable(keys) + "."),
                thrown.of(name, keys)));
      }
    }
    for (CachedInformer<?> cache : controls.get().map(TestControls::caches).orElse(List.of())) {
      String name = cache.toString();
      cache
          .status()
          .projectionFailures()
          .forEach(
              (key, why) ->
                  found.add(
                      new Failing(
                          name,
                          1,
                          name + " is failing on " + Text.quoted(key) + ", as " + why + ".",
                          thrown.of(name, List.of(key)))));
    }
    givenUp()
        .forEach(
            (name, ever) -> {
              long count = ever - givenUpEarlier.getOrDefault(name, 0L);
              if (count > 0) {
                found.add(
                    new Failing(
                        name, count, name + " has given up an event.", thrown.of(name, List.of())));
              }
            });
    return found;
  }

  /** Starts each handler afresh, as for the next test. */
  void forget() {
    thrown.byHandler.clear();
    controls.get().ifPresent(TestControls::restartHandlers);
    givenUpEarlier = givenUp();
  }

  private Map<String, Long> givenUp() {
    return controls.get().map(TestControls::givenUp).orElse(Map.of());
  }
}
