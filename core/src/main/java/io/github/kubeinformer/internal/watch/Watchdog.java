package io.github.kubeinformer.internal.watch;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.watch.protocol.Phase;
import io.github.kubeinformer.internal.watch.protocol.Problem;
import io.github.kubeinformer.internal.watch.protocol.WatchLength;
import io.github.kubeinformer.internal.watch.protocol.WatchState;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Notices when one watch has gone too long without proof of progress, and says where it is stuck.
 * It runs on the timer and only reads the watch's state, so whatever blocks the watch cannot block
 * it. Thread-safe.
 */
final class Watchdog {
  /** How often a stalled watch is diagnosed again, since the cause may change. */
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(5);

  private static final String OURS = "io.github.kubeinformer.(internal|autoconfigure)\\..*";
  private static final String PLUMBING = "(java|jdk|sun|org\\.springframework)\\..*|.*\\$\\$.*";

  private final Target target;
  private final Duration limit;
  private final Strand strand;
  private final Timer timer;
  private final Supplier<WatchState> states;
  private final Runnable observer;

  /** Written under this object's lock. */
  private volatile @Nullable Problem stall;

  // Guarded by this.
  private Timer.@Nullable Alarm alarm;
  private long startedAt;

  /** The observer runs, with no lock held, when the timer has found {@link #stall} changed. */
  Watchdog(
      Target target,
      WatchLength length,
      Strand strand,
      Supplier<WatchState> states,
      Runnable observer) {
    this.target = target;
    this.limit = length.proofLimit();
    this.strand = strand;
    this.timer = strand.timer();
    this.states = states;
    this.observer = observer;
  }

  /**
   * Returns the problem of a stalled watch, which replaces any problem that the protocol reports,
   * or null.
   */
  @Nullable Problem stall() {
    return stall;
  }

  synchronized void start() {
    startedAt = timer.nanos();
    lookAfter(limit);
  }

  synchronized void stop() {
    if (alarm != null) {
      alarm.cancel();
      alarm = null;
    }
    stall = null;
  }

  /**
   * Checks a stalled watch again after a step of the protocol, and returns whether {@link #stall}
   * has changed.
   */
  boolean reconsider() {
    return stall != null && look();
  }

  private void lookAfter(Duration delay) {
    if (alarm != null) {
      alarm.cancel();
    }
    alarm =
        timer.after(
            delay,
            () -> {
              if (look()) {
                observer.run();
              }
            });
  }

  private synchronized boolean look() {
    if (alarm == null) {
      return false;
    }
    WatchState state = states.get();
    long provenAt = state.evidence().provenAt();
    Duration left = limit.minus(timer.since(provenAt - startedAt > 0 ? provenAt : startedAt));
    boolean overdue = left.isNegative() || left.isZero();
    Problem before = stall;
    stall = overdue ? diagnose(state) : null;
    lookAfter(overdue ? LOOK_AGAIN : left);
    return !Objects.equals(before, stall);
  }

  private @Nullable Problem diagnose(WatchState state) {
    Problem known = state.condition().problem();
    Optional<Thread> blocked = strand.blockedFor(LOOK_AGAIN);
    if (blocked.isPresent()) {
      return problem(
          state,
          "its thread is blocked" + place(blocked.get().getStackTrace()),
          "Index methods, projections and credentials must not block. A thread dump shows more.");
    } else if (strand.isStarvedFor(LOOK_AGAIN)) {
      return problem(state, "it gets no thread", "Check the limits on processes and memory.");
    } else if (known != null || !state.condition().filled() || !state.owesProof()) {
      return null;
    } else if (state.phase() instanceof Phase.Listing) {
      return problem(
          state,
          "a new list is not finished",
          "If it lasts, check the server's load, or narrow the informer.");
    } else if (state.phase() instanceof Phase.Watching watching && watching.heard()) {
      return problem(
          state,
          "changes come faster than they are applied",
          "Make index methods and projections quicker, or give the application more CPU.");
    }
    return problem(
        state,
        "no watch has brought an event or ended on time",
        "Check the API server's load, and anything between here and it.");
  }

  private Problem problem(WatchState state, String where, String cure) {
    Problem earlier = stall != null ? stall : state.condition().problem();
    return Problem.of(
        state.phase() instanceof Phase.Listing
            ? InformerProblem.Stage.LIST
            : InformerProblem.Stage.WATCH,
        target.namespace(),
        "No progress with " + target + " for over " + limit.toSeconds() + " s: " + where + ".",
        cure,
        earlier == null ? timer.now() : earlier.since());
  }

  /**
   * Names the user's method that this library called, rather than the innermost frame, which the
   * user may not recognize.
   */
  private static String place(StackTraceElement[] innermostFirst) {
    return Stream.of(innermostFirst)
        .takeWhile(frame -> !frame.getClassName().matches(OURS))
        .filter(frame -> !frame.getClassName().matches(PLUMBING))
        .reduce((inner, outer) -> outer)
        .map(frame -> " in " + printable(frame.getClassName() + "." + frame.getMethodName()))
        .orElse("");
  }
}
