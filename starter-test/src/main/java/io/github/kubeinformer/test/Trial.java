package io.github.kubeinformer.test;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.faults.Baseline;
import io.github.kubeinformer.internal.faults.Fault;
import io.github.kubeinformer.internal.faults.Recording;
import io.github.kubeinformer.internal.requests.ApplicationRequests;
import io.github.kubeinformer.internal.requests.LateEvents;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/**
 * One run of a test with one fault or none: it brings the application through the fault, and
 * records each step. Call it within {@link Harness#drive}.
 */
final class Trial implements Pace {
  /** A fault's timers are passed over for this long, which is also the longest wait for a retry. */
  private static final Duration RECOVERY = Duration.ofMinutes(5);

  private static final int MOST_ROUNDS = 200;

  /** A slow informer gets so many events one by one after a step of the test, and then the rest. */
  private static final int MOST_SINGLE_EVENTS = 50;

  private static final Duration EVENT_ON_ITS_WAY = Duration.ofSeconds(2);
  private static final Duration POLL = Duration.ofMillis(50);

  /** A test that stays out of its cluster's methods for this long may be polling for an outcome. */
  private static final Duration LEFT_ALONE = Duration.ofMillis(200);

  private final Harness harness;
  private final Settling settling;
  private final Fault fault;
  private final @Nullable Baseline baseline;
  private final Recording recording;
  private final WriteFaults writes;
  private final Snapshots snapshots;
  private final LateEvents events;
  private final List<String> writesAtRest = new ArrayList<>();
  private volatile boolean running;
  private volatile boolean recovered;
  private boolean restarted;

  /** A run with no fault has no baseline. */
  Trial(Harness harness, Fault fault, @Nullable Baseline baseline, Recording recording) {
    this.harness = harness;
    this.settling = harness.settling;
    this.fault = fault;
    this.baseline = baseline;
    this.recording = recording;
    this.writes = new WriteFaults(harness, fault, baseline, recording);
    this.snapshots = new Snapshots(harness, recording, writes::hasWrittenLease);
    this.events = harness.requests.events();
  }

  void begin() {
    running = true;
    harness.activity.turns.oneAtATime(harness.requests::quietFor);
    harness.requests.interfere(writes);
    harness.setPace(this);
    // Each run begins as a new process does, whatever the last one has left in the beans.
    restart();
    holdLateEvents();
    lookAround();
    rest();
  }

  @Override
  public void rest() {
    settle();
    passOverRetries();
    recovered = writes.firstTimerAfterStrike().isPresent();
    endStep();
  }

  /** A late informer stays behind, as it may when kubectl applies a file. */
  @Override
  public void restBetweenObjects() {
    if (fault instanceof Fault.Late) {
      settling.await();
      recordStep();
    } else {
      rest();
    }
  }

  @Override
  public void advance(Duration time) {
    rest();
    recording.noteTimePassing();
    harness.activity.clock.advance(time, this::settle);
    rest();
  }

  /** Call when the test's method has returned. */
  void finish() {
    rest();
    if (fault instanceof Fault.Restart) {
      restartAtRest();
      recordStep();
    }
    recording.endedWith(
        harness.failures.list().stream()
            .collect(
                Collectors.groupingBy(
                    HandlerFailures.Failing::handler,
                    Collectors.summingLong(HandlerFailures.Failing::count))));
  }

  /** Leaves the context as a plain test expects it, however the run has gone. */
  void end() {
    if (!running) {
      return;
    }
    synchronized (events) {
      running = false;
      events.release();
    }
    harness.setPace(settling);
    harness.requests.interfere(ApplicationRequests.Interference.NONE);
    harness.activity.turns.sideBySide();
    settling.excuse(any -> false);
    if (writes.comeUp()) {
      harness.activity.releaseHandlers();
    }
  }

  /** Says why the fault has not struck, if it has not. */
  Optional<String> whyNotStruck() {
    if (fault instanceof Fault.AtWrite && writes.firstTimerAfterStrike().isEmpty()) {
      return Optional.of("this run did not make that write");
    }
    return Optional.of("a retry was always pending")
        .filter(any -> fault instanceof Fault.Restart && !restarted);
  }

  List<HandlerFailures.Failing> newlyFailing() {
    Set<String> handlers = requireNonNull(baseline).newlyFailing(recording);
    return harness.failures.list().stream().filter(it -> handlers.contains(it.handler())).toList();
  }

  /** Returns a sentence for each change that a restart at rest has caused. */
  List<String> writesAtRest() {
    return writesAtRest.stream().distinct().toList();
  }

  private void settle() {
    int round = 0;
    do {
      if (++round > MOST_ROUNDS) {
        throw new AssertionError(
            "The application never settles: each event of the late informer causes another write.");
      }
      settling.await();
    } while (restartIfDown()
        || (round <= MOST_SINGLE_EVENTS && deliverOneEvent())
        || deliverLateEvents());
  }

  /** The caches have followed the servers meanwhile, and so hold what new lists would. */
  private boolean restartIfDown() {
    if (!writes.comeUp()) {
      return false;
    }
    try {
      restart();
    } finally {
      harness.activity.releaseHandlers();
    }
    return true;
  }

  private void restart() {
    settling.inOrder(
        () -> {
          harness.beans.renew(
              () -> harness.controls.get().map(TestControls::handlers).orElse(List.of()));
          harness.failures.forget();
        });
  }

  /** A restart forgets timers, and so would bring a pending retry forward. That is no rest. */
  private void restartAtRest() {
    if (harness.controls.get().filter(TestControls::awaitsRetry).isPresent()) {
      return;
    }
    restarted = true;
    boolean hadTimers = harness.activity.timers.isAnyPending();
    recording.remark("The application restarts.");
    writes.takeChanges();
    restart();
    settle();
    List<String> changes = writes.takeChanges();
    if (hadTimers
        && !changes.isEmpty()
        && writesAtRest.isEmpty()
        && requireNonNull(baseline).writesTheSameWhenTimePasses(recording)) {
      throw new TestAbortedException(
          "The restart has only brought forward a run that againAfter had scheduled. Call notReady"
              + " in a run that waits for something, and the application is not restarted then.");
    }
    changes.forEach(
        change -> writesAtRest.add("After a restart with nothing to do, " + change + "."));
  }

  private boolean deliverOneEvent() {
    if (!(fault instanceof Fault.Late late && late.oneByOne())) {
      return false;
    }
    settling.excuse(any -> false);
    boolean behind = settling.isAnyCacheBehind();
    holdLateEvents();
    if (behind && recording.endsWithWrite()) {
      recording.remark("The slow informer gets its next event.");
    }
    return behind && events.deliverNext(EVENT_ON_ITS_WAY);
  }

  private boolean deliverLateEvents() {
    if (!(fault instanceof Fault.Late)) {
      return false;
    }
    return harness.activity.holdingHandlers(
        () -> {
          settling.excuse(any -> false);
          boolean behind = settling.isAnyCacheBehind();
          events.release();
          settling.awaitCaches();
          holdLateEvents();
          if (behind && recording.endsWithWrite()) {
            recording.remark("The late informer catches up.");
          }
          return behind;
        });
  }

  private void holdLateEvents() {
    if (fault instanceof Fault.Late late) {
      TestControls controls = harness.controls.get().orElseThrow();
      Supplier<List<Target>> targets = () -> controls.targetsOf(late.informer(), late.cluster());
      events.hold(watch -> targets.get().stream().anyMatch(watch::isWatchOf));
      settling.excuse(target -> events.isHolding() && targets.get().contains(target));
    }
  }

  /**
   * Runs on the timer's thread again and again, and ends the waits that the fault would make
   * endless.
   */
  private void lookAround() {
    synchronized (events) {
      if (!running) {
        return;
      }
      // A call that waits for the late informer, as in whenSeen, is as idle as it can get.
      if (harness.activity.turns.isStuck()) {
        events.release();
      }
    }
    if (mayNeedRecovery() && harness.isLeftAloneFor(LEFT_ALONE)) {
      Thread recovery = new Thread(() -> harness.drive(this::recoverUnasked), "fault-recovery");
      recovery.setDaemon(true);
      recovery.start();
    }
    harness.activity.threads.timer().after(POLL, this::lookAround);
  }

  private void recoverUnasked() {
    if (running) {
      settle();
      passOverRetries();
    }
  }

  private boolean mayNeedRecovery() {
    return fault instanceof Fault.Late
        || (!recovered && writes.firstTimerAfterStrike().isPresent());
  }

  /**
   * Time moves only for the timers that the fault has caused, so that the test's own count of it
   * holds.
   */
  private void passOverRetries() {
    if (baseline == null || !mayNeedRecovery()) {
      return;
    }
    OptionalLong afterStrike = writes.firstTimerAfterStrike();

    CallTimers timers = harness.activity.timers;
    long end = timers.nanos() + RECOVERY.toNanos();
    for (int round = 0; round < MOST_ROUNDS; round++) {
      List<CallTimers.Pending> pending = timers.upTo(RECOVERY);
      // The call that met an error may have left the same timer as it does with no fault.
      boolean ofTheStruckCall =
          !writes.hasCrashed()
              && pending.stream()
                  .anyMatch(timer -> afterStrike.equals(OptionalLong.of(timer.order())));
      long next = pending.stream().mapToLong(CallTimers.Pending::due).min().orElse(Long.MAX_VALUE);
      if (next > end || !(ofTheStruckCall || baseline.hasExtraTimer(recording.steps(), delays()))) {
        return;
      }
      harness.activity.clock.advance(Duration.ofNanos(next - timers.nanos()), this::settle);
    }
  }

  /**
   * A restart after each step that wrote finds what one at the end would miss in a test that ends
   * with a deletion.
   */
  private void endStep() {
    if (fault instanceof Fault.Restart && recording.hasWrittenInThisStep()) {
      snapshots.take().forEach(recording::saw);
      restartAtRest();
    }
    recordStep();
  }

  private void recordStep() {
    recording.endStep(snapshots.take(), delays());
    if (baseline == null) {
      snapshots.noteInformers();
    }
  }

  private List<Duration> delays() {
    return harness.activity.timers.upTo(RECOVERY).stream().map(CallTimers.Pending::delay).toList();
  }
}
