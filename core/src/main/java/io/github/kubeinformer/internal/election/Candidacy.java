package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.support.LogBudget;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.watch.protocol.Diagnosis;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt to win a Lease and then to keep renewing it. The end of the term is measured on the
 * monotonic clock. Thread-safe.
 */
final class Candidacy {
  private static final Logger log = LoggerFactory.getLogger(Candidacy.class);

  private final LeaseSettings settings;
  private final Threads threads;
  private final Runnable observer;
  private final Strand strand;
  private final Role role;
  private final LeaseStrategy strategy;
  private final String lease;
  private final LogBudget warnings;
  private volatile @Nullable String problem;
  private volatile boolean refused;

  // Written under this object's lock.
  private volatile boolean won;
  private volatile boolean over;
  private volatile long deadline;

  // Guarded by this.
  private Timer.Alarm expiry = Timer.Alarm.NONE;

  // Confined to the strand.
  private Timer.Alarm nextTry = Timer.Alarm.NONE;
  private boolean trying;
  private Optional<String> loggedObstacle = Optional.empty();
  private @Nullable Runnable afterTry;

  /** The observer is called, on a handler thread, when the term begins or is lost. */
  Candidacy(
      Role role,
      ApiServer server,
      LeaseSettings settings,
      Candidate candidate,
      OwnedShards ownedShards,
      Threads threads,
      Runnable observer) {
    this.role = role;
    this.settings = settings;
    this.threads = threads;
    this.observer = observer;
    this.strand = new Strand(threads.engine(), threads.timer(), this::recover);
    LeaseClient leases = new LeaseClient(server, strand, settings);
    this.strategy =
        role == Role.LEADER
            ? new LeaderStrategy(leases, candidate, ownedShards)
            : new ShardStrategy(leases, candidate, ownedShards, this::hurry);
    this.lease =
        "Lease "
            + Text.quoted(
                settings.namespace()
                    + "/"
                    + (role == Role.LEADER
                        ? settings.name()
                        : ShardStrategy.leaseOf(settings, candidate.identity())));
    this.warnings = new LogBudget(threads.timer(), 1);
  }

  void start() {
    strand.execute(this::tryOnce);
  }

  /** Tells whether a call may start at this instant. */
  boolean isLeading() {
    return won && !over && deadline - threads.timer().nanos() > 0;
  }

  /** Tells whether the term was won and has ended. */
  boolean isLost() {
    return won && !isLeading();
  }

  /**
   * Says why the Lease could not be used at the last try, or what else keeps this replica's
   * handlers from running.
   */
  Optional<String> problem() {
    return Optional.ofNullable(problem).or(strategy::obstacle);
  }

  /** Tells whether waiting would no longer change what this replica holds. */
  boolean isDecided() {
    return refused || (strategy.isDecided() && !over);
  }

  /**
   * Returns the state of the shards, or nothing if this is a leader election or the replica does
   * not hold its own Lease.
   */
  Optional<ShardStrategy.View> shards() {
    return strategy instanceof ShardStrategy shards && isLeading()
        ? Optional.of(shards.view())
        : Optional.empty();
  }

  /**
   * Stops trying to acquire or renew the Lease. Releasing it lets another replica take over without
   * waiting for it to expire.
   */
  CompletableFuture<Void> withdraw(boolean release) {
    boolean releases;
    synchronized (this) {
      releases = release && isLeading();
      over = true;
      expiry.cancel();
    }
    CompletableFuture<Void> done = new CompletableFuture<>();
    strand.execute(
        () -> {
          nextTry.cancel();
          if (!releases) {
            strategy.cancel();
            done.complete(null);
          } else if (trying) {
            afterTry = () -> release(done);
          } else {
            release(done);
          }
        });
    return done;
  }

  private void release(CompletableFuture<Void> done) {
    strategy.release(
        result -> {
          if (result instanceof LeaseStrategy.Held) {
            log.info("Released {}.", lease);
          } else if (result instanceof LeaseStrategy.Failed) {
            log.warn("Could not release {}; it will expire.", lease);
          }
          done.complete(null);
        });
  }

  private void tryOnce() {
    if (!over) {
      trying = true;
      strategy.acquire(this::tried);
    }
  }

  private void hurry() {
    if (!trying) {
      nextTry.cancel();
      nextTry = strand.after(Duration.ZERO, this::tryOnce);
    }
  }

  private void recover() {
    strategy.cancel();
    tried(new LeaseStrategy.Failed(Failure.of(Failure.Kind.INTERNAL)));
  }

  private void tried(LeaseStrategy.Result result) {
    trying = false;
    Duration delay =
        threads
            .timer()
            .jitter(settings.retryPeriod(), settings.retryPeriod().multipliedBy(6).dividedBy(5));
    // A conflict means only that another replica was quicker.
    problem =
        result instanceof LeaseStrategy.Failed failed && failed.failure().code() != 409
            ? report(failed.failure())
            : null;
    refused = result instanceof LeaseStrategy.Failed failed && failed.failure().code() == 403;
    Optional<String> obstacle = strategy.obstacle();
    obstacle
        .filter(words -> !obstacle.equals(loggedObstacle))
        .ifPresent(words -> log.warn("{}", words));
    loggedObstacle = obstacle;
    if (result instanceof LeaseStrategy.Held held) {
      renewed(held.asOf());
      delay = strategy.nextTry(delay);
    } else if (result instanceof LeaseStrategy.Taken taken) {
      lose(Text.quoted(taken.holder()) + " has taken " + lease);
      delay = Collections.min(List.of(delay, taken.expiresIn()));
    } else if (result instanceof LeaseStrategy.Failed failed) {
      delay = Collections.max(List.of(delay, failed.failure().retryAfter()));
    }
    Runnable last = afterTry;
    afterTry = null;
    nextTry.cancel();
    if (last != null) {
      last.run();
    } else if (!over) {
      nextTry = strand.after(delay, this::tryOnce);
    }
  }

  private synchronized void renewed(long asOf) {
    if (over || isLost()) {
      return;
    }
    deadline = asOf + settings.renewDeadline().toNanos();
    if (!won) {
      won = true;
      log.info("Now {}, by {}.", role.title(), lease);
      threads.handlers().execute(observer);
    }
    expiry.cancel();
    expiry =
        threads
            .timer()
            .after(
                Duration.ofNanos(deadline - threads.timer().nanos()),
                () -> lose("could not renew " + lease + " in time"));
  }

  private synchronized void lose(String why) {
    if (won && !over) {
      over = true;
      log.warn("No longer {}: {}.", role.title(), why);
      threads.handlers().execute(observer);
    }
  }

  private String report(Failure failure) {
    String words =
        failure.code() == 403 && !failure.isAnonymous()
            ? "May not use "
                + lease
                + failure.answer()
                + " Grant "
                + role.rights()
                + " to this application's service account."
            : Diagnosis.of("read or write " + lease, failure).toString();
    warnings.spend(more -> log.warn("{}", words));
    return words;
  }
}
