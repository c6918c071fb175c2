package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Wait;
import io.github.kubeinformer.internal.watch.protocol.CatchUp;
import io.github.kubeinformer.internal.watch.protocol.Condition;
import io.github.kubeinformer.internal.watch.protocol.Phase;
import io.github.kubeinformer.internal.watch.protocol.Problem;
import io.github.kubeinformer.internal.watch.protocol.Signal;
import io.github.kubeinformer.internal.watch.protocol.Traffic;
import io.github.kubeinformer.internal.watch.protocol.WatchProtocol;
import io.github.kubeinformer.internal.watch.protocol.WatchState;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One watch and its store, shared by all informers that have the same target. Thread-safe. */
public final class SharedWatch {
  /** A term has begun without this watch, which is behind until the future completes. */
  private record Lag(CompletableFuture<Void> caughtUp, long askedAt, Problem problem) {}

  private final Target target;
  private final Store store;
  private final Strand strand;
  private final Reflector reflector;
  private final Watchdog watchdog;
  private final Waiters relists = new Waiters(0);
  private final Waiters catchUps = new Waiters(0);
  private final Waiters versions = new Waiters(-1);
  private final Set<Runnable> users = ConcurrentHashMap.newKeySet(1);

  // Confined to the strand. A caller is answered only by a list or an attempt that began after it
  // asked.
  private long listsBegun;
  private long catchUpsBegun;

  /** Written under this object's lock. */
  private volatile @Nullable Lag lag;

  SharedWatch(WatchContext context, Target target, Threads threads) {
    this.target = target;
    this.store = new Store(target.type().isSecret());
    this.strand = new Strand(threads.engine(), threads.timer(), this::recover);
    StoreWriter writer = new StoreWriter(target, store, threads.timer());
    this.reflector = new Reflector(context, strand, target, writer, this::stepped);
    this.watchdog =
        new Watchdog(target, context.length(), strand, reflector::state, this::tellUsers);
  }

  public Target target() {
    return target;
  }

  public Store store() {
    return store;
  }

  public Condition condition() {
    Condition known = reflector.state().condition();
    Problem stall = watchdog.stall();
    Lag behind = lag;
    if (stall != null) {
      return known.with(stall);
    }
    return behind != null && isBehind() && known.hasContent() && known.problem() == null
        ? known.with(behind.problem())
        : known;
  }

  /**
   * Completes, on the strand, once the store holds everything that happened before this call, or
   * the watch has no user left. Cancel it to stop waiting.
   */
  public CompletableFuture<Void> catchUp() {
    CompletableFuture<Void> done = new CompletableFuture<>();
    strand.execute(
        () -> {
          catchUps.await(catchUpsBegun + 1, done);
          beginCatchingUp();
        });
    return done;
  }

  /**
   * Says that a term begins although this watch has not caught up. Call with no lock held.
   *
   * @param caughtUp what {@link #catchUp} has returned
   * @param askedAt when that was called, in the timer's nanoseconds
   */
  public void fallBehind(CompletableFuture<Void> caughtUp, long askedAt) {
    synchronized (this) {
      // Whatever answers the later of two questions answers the earlier too.
      Lag other = lag;
      if (other != null && other.askedAt() - askedAt > 0) {
        caughtUp.cancel(false);
        return;
      }
      lag =
          new Lag(
              caughtUp,
              askedAt,
              Problem.of(
                  InformerProblem.Stage.WATCH,
                  target.namespace(),
                  "The watch of " + target + " has not caught up since this replica took over.",
                  "Check the API server's load, and anything between here and it.",
                  strand.timer().now()));
      if (other != null) {
        strand.execute(() -> other.caughtUp().cancel(false));
      }
    }
    Stages.onDone(caughtUp, failure -> tellUsers());
    tellUsers();
  }

  /** Tells whether the store may lack what the previous leader or shard owner has seen. */
  public boolean isBehind() {
    return lag().isPresent();
  }

  /** Returns the wait for this watch while it is behind. */
  public Optional<Wait> lag() {
    return Optional.ofNullable(lag)
        .filter(behind -> !behind.caughtUp().isDone() || behind.caughtUp().isCancelled())
        .map(
            behind ->
                new Wait(Wait.For.CACHE, behind.problem().message(), behind.problem().since()));
  }

  /** Tells whether a list is under way, or has yet to begin for the first time. */
  public boolean isListing() {
    WatchState state = reflector.state();
    return state.phase() instanceof Phase.Listing || !state.condition().filled();
  }

  public Optional<Instant> lastContact() {
    return reflector.lastContact();
  }

  public Traffic traffic() {
    return reflector.state().traffic();
  }

  public Waiters versions() {
    return versions;
  }

  /**
   * Lists everything again, and completes the future once a list that began after this call is
   * applied. Fails the future if a later request meets a problem that {@code terminal} accepts. A
   * back-off that is under way is not shortened.
   */
  public void relist(CompletableFuture<Void> done, Predicate<Problem> terminal) {
    strand.execute(
        () -> {
          relists.await(listsBegun + 1, done, terminal);
          reflector.signal(Signal.Command.RELIST);
        });
  }

  /** Ends any back-off, so that the next request is sent now. */
  public void hurry() {
    strand.execute(() -> reflector.signal(Signal.Command.HURRY));
  }

  /** Starts, or carries on from where it was stopped. */
  void start() {
    watchdog.start();
    strand.execute(() -> reflector.signal(Signal.Command.START));
  }

  /** Completes when the client is no longer in use, and so may be closed. */
  CompletableFuture<Void> stop() {
    watchdog.stop();
    return CompletableFuture.runAsync(() -> reflector.signal(Signal.Command.STOP), strand);
  }

  /** Stops for good. */
  @SuppressWarnings("FutureReturnValueIgnored") // The client outlives one watch.
  void close() {
    stop();
    strand.execute(() -> catchUps.reached(Long.MAX_VALUE));
  }

  /**
   * Adds a user of this watch, as a callback that runs with no lock held whenever the condition has
   * changed.
   */
  void add(Runnable user) {
    users.add(user);
  }

  /** Removes a user, and returns whether it was the last one. */
  boolean remove(Runnable user) {
    return users.remove(user) && users.isEmpty();
  }

  /** All callers who ask during one attempt share the next. */
  private void beginCatchingUp() {
    if (catchUps.hasReached(catchUpsBegun) && catchUps.isAwaited(catchUpsBegun + 1)) {
      catchUpsBegun++;
      reflector.signal(Signal.Command.CATCH_UP);
    }
  }

  private void recover() {
    reflector.signal(Signal.Command.RECOVER);
  }

  private void stepped(WatchProtocol.Step step) {
    WatchState after = step.state();
    if (after.catchUp() instanceof CatchUp.None) {
      if (!catchUps.hasReached(catchUpsBegun)) {
        catchUps.reached(catchUpsBegun);
        strand.execute(this::beginCatchingUp);
      }
    } else if (step.beginsPhase() && after.catchUp().beginsWith(after.phase())) {
      // The attempt begins again with a new request, which answers all who have asked.
      catchUpsBegun++;
    }
    if (watchdog.reconsider() || step.changesCondition()) {
      tellUsers();
    }
    if (step.completedList().isPresent()) {
      // Only a list can take the version backwards.
      versions.resetTo(Text.number(step.completedList().get()));
      relists.reached(listsBegun);
    } else if (after.phase() instanceof Phase.Watching watching) {
      versions.reached(Text.number(watching.version()));
    }
    if (step.beginsPhase()) {
      Problem problem = after.condition().problem();
      if (after.phase().equals(Phase.FIRST_PAGE)) {
        listsBegun++;
      } else if (after.phase() instanceof Phase.Waiting && problem != null) {
        relists.failed(problem);
      }
    }
  }

  private void tellUsers() {
    users.forEach(Runnable::run);
  }
}
