package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.internal.text.LogBudget;
import io.github.kubeinformer.internal.text.Text;
import io.github.kubeinformer.internal.watch.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One informer's state, and the announcing of its changes. Guarded by the engine's lock. */
final class StateLog {

  private static final Logger log = LoggerFactory.getLogger(StateLog.class);

  private record Changed(
      String informer,
      InformerState previous,
      InformerState state,
      Optional<InformerProblem> problem)
      implements InformerStateChangedEvent {}

  private final String name;
  private final boolean optional;
  private final Engine engine;
  private final LogBudget problemLines;
  private InformerState state = InformerState.SYNCING;
  private Instant since;
  private Set<String> logged = Set.of();
  private OptionalLong staleSince = OptionalLong.empty();

  StateLog(String name, boolean optional, Engine engine) {
    this.name = name;
    this.optional = optional;
    this.engine = engine;
    this.problemLines = new LogBudget(engine.threads.timer(), 5);
    this.since = engine.threads.timer().now();
  }

  InformerState state() {
    return state;
  }

  Instant since() {
    return since;
  }

  /** Tells whether the cache has not followed the server for at least this long. */
  boolean isStaleFor(Duration limit) {
    return staleSince.isPresent()
        && engine.threads.timer().since(staleSince.getAsLong()).compareTo(limit) >= 0;
  }

  void update(Layout layout, boolean stopped) {
    InformerState before = state;
    state = stopped ? InformerState.STOPPED : stateOf(layout);
    boolean well =
        state == InformerState.SYNCED
            || state == InformerState.STOPPED
            || (optional && state == InformerState.ABSENT);
    if (well || staleSince.isEmpty()) {
      staleSince = well ? OptionalLong.empty() : OptionalLong.of(engine.threads.timer().nanos());
    }
    List<Problem> problems = stopped ? List.of() : layout.problems();
    // An optional resource comes and goes in the ordinary way of things.
    List<Problem> alarming =
        problems.stream().filter(problem -> !(optional && problem.absence())).toList();
    String subject = "Informer " + Text.quoted(name);
    if (state != before) {
      since = engine.threads.timer().now();
      Changed event =
          new Changed(
              name,
              before,
              state,
              problems.stream().<InformerProblem>map(problem -> problem).findFirst());

      String detail =
          event
              .problem()
              .map(problem -> ". " + problem)
              .orElse(
                  state == InformerState.SYNCED
                      ? ", with " + Text.count(layout.objectCount(), "object") + "."
                      : ".");
      log.atLevel(well || alarming.isEmpty() ? Level.INFO : Level.WARN)
          .log("{} is {}{}", subject, state, detail);
      engine.announce(event);
    } else {
      alarming.stream()
          .filter(problem -> !logged.contains(problem.message()))
          .forEach(
              problem ->
                  problemLines.spend(
                      more -> log.warn("{}: {} Trying again.{}", subject, problem, more)));
    }
    logged = problems.stream().map(Problem::message).collect(Collectors.toSet());
  }

  private static InformerState stateOf(Layout layout) {
    if (layout.absent()) {
      return InformerState.ABSENT;
    } else if (!layout.synced()) {
      return InformerState.SYNCING;
    }
    return layout.problems().isEmpty() ? InformerState.SYNCED : InformerState.STALE;
  }
}
