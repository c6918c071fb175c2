package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.support.LogBudget;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.watch.protocol.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One informer's state, and the announcing of its changes. Confined to the control lock. */
final class StateTracker {
  private static final Logger log = LoggerFactory.getLogger(StateTracker.class);

  private record Changed(
      String informer,
      String cluster,
      InformerState previous,
      InformerState state,
      Optional<InformerProblem> problem)
      implements InformerStateChangedEvent {}

  private final InformerId id;
  private final boolean optional;
  private final Problems problems;
  private final Timer timer;
  private final Consumer<InformerStateChangedEvent> announcer;
  private final LogBudget problemLines;
  private InformerState state = InformerState.SYNCING;
  private Instant since;
  private OptionalLong staleSince = OptionalLong.empty();

  StateTracker(
      InformerId id,
      boolean optional,
      Problems problems,
      Timer timer,
      Consumer<InformerStateChangedEvent> announcer) {
    this.id = id;
    this.optional = optional;
    this.problems = problems;
    this.timer = timer;
    this.announcer = announcer;
    this.problemLines = new LogBudget(timer, 5);
    this.since = timer.now();
  }

  InformerState state() {
    return state;
  }

  Instant since() {
    return since;
  }

  /** Tells whether the cache has not followed the server for at least this long. */
  boolean isStaleFor(Duration limit) {
    return staleSince.isPresent() && timer.since(staleSince.getAsLong()).compareTo(limit) >= 0;
  }

  void update(Visibility seen, boolean stopped) {
    InformerState before = state;
    state = stopped ? InformerState.STOPPED : stateOf(seen);
    boolean well =
        state == InformerState.SYNCED
            || state == InformerState.STOPPED
            || (optional && state == InformerState.ABSENT);
    if (well || staleSince.isEmpty()) {
      staleSince = well ? OptionalLong.empty() : OptionalLong.of(timer.nanos());
    }
    List<Problem> news = problems.takeNews();
    if (state != before) {
      since = timer.now();
      announce(before, seen, stopped ? List.of() : problems.list(), well);
    } else if (!stopped) {
      // A resource that seems to be missing is announced as absent, unless it is then found.
      news.stream()
          .filter(problem -> !problem.isAbsence())
          .forEach(
              problem ->
                  problemLines.spend(
                      more -> log.warn("{}: {} Trying again.{}", id, problem, more)));
    }
  }

  private void announce(InformerState before, Visibility seen, List<Problem> all, boolean well) {
    Optional<InformerProblem> oldest = all.stream().<InformerProblem>map(one -> one).findFirst();
    String detail =
        oldest
            .map(problem -> ". " + problem)
            .orElse(
                state == InformerState.SYNCED
                    ? ", with " + Text.count(seen.objectCount(), "object") + "."
                    : ".");
    log.atLevel(well || all.stream().noneMatch(this::isAlarming) ? Level.INFO : Level.WARN)
        .log("{} is {}{}", id, state, detail);
    announcer.accept(new Changed(id.name(), id.cluster(), before, state, oldest));
  }

  /** An optional resource comes and goes in the ordinary way of things. */
  private boolean isAlarming(Problem problem) {
    return !(optional && problem.isAbsence());
  }

  private InformerState stateOf(Visibility seen) {
    if (seen.absent()) {
      return InformerState.ABSENT;
    } else if (!seen.synced()) {
      return InformerState.SYNCING;
    }
    return problems.isEmpty() ? InformerState.SYNCED : InformerState.STALE;
  }
}
