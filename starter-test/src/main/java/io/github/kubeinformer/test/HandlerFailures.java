package io.github.kubeinformer.test;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What handlers and reconcilers have failed at in the present test. Confined to the test's thread.
 */
final class HandlerFailures {
  private final Supplier<Optional<TestControls>> controls;
  private Map<String, Long> givenUpEarlier = Map.of();

  /** There are no controls if informers are switched off. */
  HandlerFailures(Supplier<Optional<TestControls>> controls) {
    this.controls = controls;
  }

  /** Returns a sentence for each. */
  List<String> describe() {
    return Stream.concat(
            controls.get().stream().flatMap(it -> it.failing().stream()),
            givenUp().entrySet().stream()
                .filter(now -> now.getValue() > givenUpEarlier.getOrDefault(now.getKey(), 0L))
                .map(now -> now.getKey() + " has given up an event."))
        .toList();
  }

  /** Starts each handler afresh, for the next test. */
  void forget() {
    controls.get().ifPresent(TestControls::restartHandlers);
    givenUpEarlier = givenUp();
  }

  private Map<String, Long> givenUp() {
    return controls.get().map(TestControls::givenUp).orElse(Map.of());
  }
}
