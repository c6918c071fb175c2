package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.concurrent.Strand;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.watch.Rounds.Step;
import io.github.kubeinformer.internal.wire.ScannedObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a sink equal to the server's objects, and never gives up.
 *
 * <pre>
 *   LIST --> WATCH --ends--> WATCH
 *    ^        | fails, or has been idle for long
 *    | 410    v
 *    +------ PROBE --> WATCH      (back to LIST if the server's version went backwards)
 * </pre>
 *
 * <p>The public methods are thread-safe. Everything else is confined to the strand, where at most
 * one request or wait is under way.
 */
public final class WatchLoop {

  /** A watch from a version that the server has lost stays silent, so idleness is checked. */
  private static final Duration PROBE_AFTER_IDLE = Duration.ofSeconds(75);

  private final ApiServer server;
  private final Target target;
  private final Sink sink;
  private final Timer timer;
  private final Strand strand;
  private final Pacing pacing;
  private final Troubles troubles;
  private final Intake intake;
  private final Relists relists = new Relists();
  private final Rounds rounds = new Rounds();
  private volatile @Nullable Instant lastContact;
  private volatile Traffic traffic = Traffic.NONE;

  private boolean running;
  private Runnable cancelCurrent = () -> {};
  private Step next = Step.LIST;
  private @Nullable Watch watch;
  private boolean waiting;
  private boolean interrupted;
  private String version = "";
  private long lastProgress;

  /**
   * A finished list, held back until its watch is answered. So whoever waits for the sync and then
   * deletes something is heard even on the mock server, and a missing right to watch holds
   * readiness.
   */
  private Sink.@Nullable Staging unpublished;

  public WatchLoop(ApiServer server, Target target, Sink sink, Threads threads) {
    this.server = server;
    this.target = target;
    this.sink = sink;
    this.timer = threads.timer();
    this.strand = new Strand(threads.engine(), timer, this::recover);
    this.pacing = new Pacing(timer);
    this.troubles = new Troubles(server, strand, target, pacing, sink::conditionChanged);
    this.intake = new Intake(target, sink, timer);
  }

  /** Starts, or carries on from where it was stopped. */
  public void start() {
    strand.execute(
        () -> {
          if (!running) {
            running = true;
            run(next);
          }
        });
  }

  /** Completes when the client is no longer in use, and so may be closed. */
  public CompletableFuture<Void> stop() {
    return CompletableFuture.runAsync(
        () -> {
          running = false;
          cancelCurrent.run();
          next = next == Step.LIST ? next : rounds.afterGap();
        },
        strand);
  }

  /** Completes when a list that began after this call is applied. Cuts no back-off short. */
  public CompletableFuture<Void> relist() {
    CompletableFuture<Void> done = new CompletableFuture<>();
    strand.execute(
        () -> {
          relists.want(done);
          if (running && watch != null && watch.isOpen()) {
            run(Step.LIST);
          }
        });
    return done;
  }

  public Optional<Instant> lastContact() {
    return Optional.ofNullable(lastContact);
  }

  public Traffic traffic() {
    return traffic;
  }

  /** Cuts a wait before the next request short. */
  public void hurry() {
    strand.execute(
        () -> {
          if (running && waiting) {
            run(next);
          }
        });
  }

  private void run(Step step) {
    cancelCurrent.run();
    waiting = false;
    next = unpublished == null && relists.areWanted() ? Step.LIST : step;
    switch (next) {
      case LIST -> new FullList().start();
      case PROBE -> probe();
      case WATCH -> new Watch().start();
    }
  }

  private void runAfter(Duration delay, Step step) {
    cancelCurrent.run();
    next = step;
    waiting = true;
    cancelCurrent = strand.after(delay, () -> run(step))::cancel;
  }

  private void fail(InformerProblem.Stage stage, Failure failure, Step retry) {
    cancelCurrent.run();
    next = retry;
    waiting = false;
    count(Traffic.ERROR);
    cancelCurrent = troubles.report(stage, failure, delay -> retryAfter(delay, retry));
  }

  private void retryAfter(Duration delay, Step retry) {
    runAfter(delay, troubles.condition().lapsed() && unpublished == null ? Step.LIST : retry);
  }

  /** After a bug or an OutOfMemoryError nothing is known, so everything is listed again. */
  private void recover() {
    unpublished = null;
    next = Step.LIST;
    if (running) {
      fail(InformerProblem.Stage.LIST, Failure.of(Failure.Kind.INTERNAL), Step.LIST);
    }
  }

  private void count(Traffic more) {
    traffic = traffic.plus(more);
  }

  private void publish() {
    if (unpublished == null) {
      return;
    }
    Sink.Staging list = unpublished;
    unpublished = null;
    list.publish();
    count(Traffic.LIST);
    troubles.listed(!rounds.haveBeenFailing());
    sink.reached(version, true);
    relists.listApplied();
  }

  private void probe() {
    Probe probe =
        new Probe(
            target,
            version,
            step -> {
              noteProgress();
              run(step);
            },
            (failure, retry) -> fail(InformerProblem.Stage.LIST, failure, retry));
    Listing listing =
        new Listing(server, strand, target.forProbe(), true, pacing.answerPatience(), probe);
    cancelCurrent = listing::cancel;
    listing.proceed();
  }

  private void noteProgress() {
    lastContact = timer.now();
    lastProgress = timer.nanos();
  }

  private final class FullList implements Listing.Receiver {
    private final Sink.Staging staging = sink.stage();
    private final Listing listing =
        new Listing(server, strand, target, false, pacing.listPatience(), this);

    void start() {
      unpublished = null;
      relists.listBegan();
      proceed();
    }

    private void proceed() {
      cancelCurrent = listing::cancel;
      listing.proceed();
    }

    @Override
    public void item(ScannedObject object) {
      intake.admit(object, staging::add);
    }

    @Override
    public void listed(String listVersion) {
      noteProgress();
      version = listVersion;
      unpublished = staging;
      run(Step.WATCH);
    }

    @Override
    public void failed(Failure failure) {
      if (failure.code() == 429) {
        count(Traffic.ERROR);
        // A busy server is not asked for the earlier pages again.
        cancelCurrent =
            troubles.report(
                InformerProblem.Stage.LIST,
                failure,
                delay -> cancelCurrent = strand.after(delay, this::proceed)::cancel);
      } else {
        fail(InformerProblem.Stage.LIST, failure, Step.LIST);
      }
    }
  }

  private final class Watch implements Watching.Receiver {
    private final Watching request =
        new Watching(
            server, strand, target, version, rounds.transport, pacing.answerPatience(), this);
    private Timer.Alarm proof = Timer.Alarm.NONE;
    private OptionalLong openedAt = OptionalLong.empty();
    private boolean proven;

    void start() {
      watch = this;
      cancelCurrent =
          () -> {
            watch = null;
            proof.cancel();
            request.cancel();
          };
      request.start();
    }

    boolean isOpen() {
      return openedAt.isPresent();
    }

    @Override
    public void opened() {
      lastContact = timer.now();
      rounds.transport = request.transport();
      if (interrupted) {
        interrupted = false;
        count(Traffic.RECONNECT);
      }
      publish();
      openedAt = OptionalLong.of(timer.nanos());
      if (relists.areWanted()) {
        run(Step.LIST);
      } else if (rounds.isTimeProof()) {
        proof = strand.after(Rounds.PROOF, this::prove);
      }
    }

    @Override
    public void event(String type, ScannedObject object) {
      lastContact = timer.now();
      rounds.heard();
      if (!intake.event(type, object)) {
        return;
      }
      if (!type.equals("BOOKMARK")) {
        count(Traffic.EVENT);
      }
      if (!object.version().isEmpty() && !object.version().equals(version)) {
        version = object.version();
        lastProgress = timer.nanos();
        sink.reached(version, false);
      }
      prove();
    }

    private void prove() {
      if (!proven) {
        proven = true;
        rounds.proven();
        pacing.healthy();
        troubles.clear();
      }
    }

    @Override
    public void ended(@Nullable Failure failure) {
      rounds.transport = request.transport();
      interrupted |= isOpen() && (failure != null || !proven);
      Duration lasted = isOpen() ? timer.since(openedAt.getAsLong()) : Duration.ZERO;
      if (failure == null && lasted.compareTo(Rounds.PROOF) >= 0) {
        lastContact = timer.now();
        rounds.heard();
        prove();
      }
      if (proven && failure == null) {
        boolean idle = timer.since(lastProgress).compareTo(PROBE_AFTER_IDLE) >= 0;
        runAfter(pacing.afterWatch(lasted, false), idle ? Step.PROBE : Step.WATCH);
      } else if (proven && failure != null && failure.kind() == Failure.Kind.BROKEN) {
        runAfter(pacing.afterWatch(lasted, true), rounds.afterGap());
      } else {
        failed(failure == null ? Failure.of(Failure.Kind.CLOSED_AT_ONCE) : failure);
      }
    }

    private void failed(Failure failure) {
      if (failure.code() != 403 || troubles.condition().filled()) {
        publish();
      }
      Rounds.Verdict verdict = rounds.failed(failure, isOpen());
      if (verdict.routine()) {
        runAfter(pacing.afterFailure(failure), verdict.retry());
      } else {
        fail(InformerProblem.Stage.WATCH, failure, verdict.retry());
      }
    }
  }
}
