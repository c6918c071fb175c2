package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.support.Deadline;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Wait;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes part in an election while some handler needs the Lease. Thread-safe. Observers are called
 * on a handler thread, and never under this object's lock.
 */
public final class Leadership {

  private final Role role;
  private final ApiServer server;
  private final LeaseSettings settings;
  private final Supplier<String> identity;
  private final Threads threads;
  private final Caches caches;
  private final Supplier<Workload> workload;
  private final LastRenewals lastRenewals;
  private final Runnable whenChanged;

  // Guarded by this.
  private final Set<Runnable> claims = new LinkedHashSet<>();
  private final Set<Runnable> unable = new HashSet<>();
  private boolean enabled;

  /**
   * Whether this replica has released the Lease for another replica to take, and stays out of the
   * election for a while.
   */
  private boolean steppedAside;

  /**
   * The term that this replica is trying to win or has won, until it has withdrawn. {@code begun}
   * says whether handlers have been given that term.
   */
  private @Nullable Term sought;

  private boolean begun;

  /** Set from the end of a candidacy until its calls have returned and it has withdrawn. */
  private @Nullable CompletableFuture<Void> ending;

  /**
   * Stays out of the election until a handler calls {@link #claim}.
   *
   * @param settings must name the Lease's namespace
   * @param identity must give the same value each time, so that a new candidacy need not wait for
   *     the previous one's Lease to expire
   * @param workload is called with no lock held
   * @param whenChanged runs after the observers of all claims have run
   */
  public Leadership(
      Role role,
      ApiServer server,
      LeaseSettings settings,
      Supplier<String> identity,
      Threads threads,
      Caches caches,
      Supplier<Workload> workload,
      Runnable whenChanged) {
    this.caches = caches;
    this.workload = workload;
    this.lastRenewals = new LastRenewals(role == Role.LEADER ? 1 : settings.shards());
    this.role = role;
    this.server = server;
    this.settings = settings;
    this.identity = identity;
    this.threads = threads;
    this.whenChanged = whenChanged;
  }

  public LeaseSettings settings() {
    return settings;
  }

  /** Returns the Lease that this replica writes. */
  public ResourceKey lease() {
    String name =
        role == Role.LEADER ? settings.name() : ShardStrategy.leaseOf(settings, identity.get());
    return new ResourceKey(settings.namespace(), name);
  }

  /** Throws unless the application has given a name that its Leases can have. */
  public void checkName() {
    settings.checkName(role);
  }

  /**
   * Says that a handler needs the Lease. The replica joins the election once any such handler is
   * able to run.
   *
   * @param observer runs when a term has begun or ended, or the replica's shards have changed
   */
  public synchronized void claim(Runnable observer, boolean able) {
    claims.add(observer);
    if (able) {
      unable.remove(observer);
    } else {
      unable.add(observer);
    }
    refresh();
  }

  public synchronized void dropClaim(Runnable observer) {
    unable.remove(observer);
    if (claims.remove(observer)) {
      refresh();
    }
  }

  /** Says whether the application is running its handlers. */
  public synchronized void setEnabled(boolean isEnabled) {
    enabled = isEnabled;
    refresh();
  }

  /** Leaves the election, and releases the Lease soon after the deadline at the latest. */
  public synchronized void leave(Deadline deadline) {
    enabled = false;
    refresh(deadline);
  }

  /** Returns the present term, if there is one. A term that has ended never allows another call. */
  public synchronized @Nullable Term term() {
    return begun && sought != null && !sought.ownedShards().isClosed() ? sought : null;
  }

  public synchronized boolean isClaimed() {
    return !claims.isEmpty();
  }

  /**
   * Tells whether the replica is in the election, or about to join it, and is still waiting for a
   * term, for its caches, or for some shard to get an owner.
   */
  public synchronized boolean isStanding() {
    Term term = term();
    return mayStand()
        && (term == null || catchingUpTerm().isPresent() || (role == Role.SHARDS && unowned() > 0));
  }

  public boolean isLeading() {
    return share().isPresent();
  }

  /**
   * Tells whether the election is decided for this replica: it has its part of the work, knows
   * which replica has it, or may not use the Lease.
   */
  public synchronized boolean isDecided() {
    return sought != null
        && sought.candidacy().isDecided()
        && (begun || !sought.candidacy().isLeading());
  }

  /**
   * Returns when another replica was last seen to renew its hold on a key, in the timer's
   * nanoseconds. Takes no lock.
   */
  public OptionalLong lastSeenElsewhere(ResourceKey key) {
    return lastRenewals.of(key);
  }

  /** Returns the shards that this replica holds at this instant, if it has a term. */
  public synchronized Optional<ShardSet> share() {
    return Optional.ofNullable(term())
        .filter(term -> term.candidacy().isLeading())
        .map(Term::share)
        .filter(share -> role == Role.SHARDS || share.size() > 0);
  }

  /**
   * Says which caches keep this replica from starting the work that it has won, or have made it
   * step aside.
   */
  public synchronized Optional<Wait> catchingUp() {
    return steppedAside || catchingUpTerm().isPresent() ? caches.lag() : Optional.empty();
  }

  private Optional<Term> catchingUpTerm() {
    return Optional.ofNullable(term()).filter(term -> term.ownedShards().isCatchingUp());
  }

  /**
   * Returns how many shards have no owner. Until this replica holds its own Lease, that counts all
   * of them.
   */
  public synchronized int unowned() {
    return Optional.ofNullable(sought)
        .flatMap(term -> term.candidacy().shards())
        .map(ShardStrategy.View::unowned)
        .orElse(settings.shards());
  }

  /** Says why the Lease could not be used at the last try. */
  public synchronized Optional<String> problem() {
    return Optional.ofNullable(sought).flatMap(term -> term.candidacy().problem());
  }

  /** Completes when the candidacy that is ending, if any, has withdrawn. */
  public synchronized CompletableFuture<Void> ended() {
    return ending == null ? CompletableFuture.completedFuture(null) : ending;
  }

  /** Stops renewing the Lease but does not release it, because calls may still be running. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for it.
  public synchronized void abandon() {
    enabled = false;
    if (sought != null) {
      sought.candidacy().withdraw(false);
    }
  }

  private boolean isNeeded() {
    return enabled && !claims.isEmpty();
  }

  private boolean mayStand() {
    return isNeeded() && unable.size() < claims.size();
  }

  /** Runs the task once the caches have caught up, or ends the candidacy if they cannot. */
  private void whenCurrent(OwnedShards ownedShards, Runnable task) {
    threads
        .engine()
        .execute(
            () ->
                caches.catchUp(
                    able -> {
                      if (able) {
                        task.run();
                      } else {
                        stepAside(ownedShards);
                      }
                    }));
  }

  private synchronized void stepAside(OwnedShards ownedShards) {
    if (catchingUpTerm().filter(term -> term.ownedShards().equals(ownedShards)).isPresent()) {
      steppedAside = true;
      refresh();
    }
  }

  private synchronized void rejoin() {
    steppedAside = false;
    refresh();
  }

  private void refresh() {
    refresh(Deadline.after(settings.leaseDuration(), threads.timer()));
  }

  /** The deadline is for the calls of a term that ends now. */
  private synchronized void refresh(Deadline deadline) {
    if (sought == null) {
      if (mayStand() && !steppedAside) {
        OwnedShards ownedShards =
            new OwnedShards(role, settings, threads, this::announce, this::whenCurrent);
        Candidate candidate = new Candidate(identity.get(), workload, lastRenewals, caches);
        sought =
            new Term(
                new Candidacy(
                    role, server, settings, candidate, ownedShards, threads, this::refresh),
                ownedShards);
        sought.candidacy().start();
      }
      return;
    }
    Candidacy current = sought.candidacy();
    OwnedShards ownedShards = sought.ownedShards();
    boolean lost = current.isLost();
    if (ending == null && (lost || steppedAside || !isNeeded())) {
      ending = new CompletableFuture<>();
      // The Lease is renewed meanwhile, so nobody else starts while a call of ours is running.
      Stages.onDone(
          ownedShards.whenVacated(),
          none ->
              Stages.onDone(
                  current.withdraw(true), failure -> threads.handlers().execute(this::withdrawn)));
      if (!lost) {
        ownedShards.vacate(deadline);
      }
    } else if (ending == null && !begun && current.isLeading()) {
      begun = true;
      if (role == Role.LEADER) {
        ownedShards.gain(BitSet.valueOf(new long[] {1}));
      }
      announce(() -> {});
    }
    if (lost) {
      ownedShards.evict();
    }
  }

  private void announce(Runnable then) {
    threads
        .handlers()
        .execute(
            () -> {
              observers().forEach(Runnable::run);
              whenChanged.run();
              then.run();
            });
  }

  private synchronized List<Runnable> observers() {
    return List.copyOf(claims);
  }

  private void withdrawn() {
    CompletableFuture<Void> done;
    synchronized (this) {
      done = ended();
      sought = null;
      begun = false;
      ending = null;
      if (steppedAside) {

        threads.timer().after(settings.roundOfAllReplicas(), this::rejoin);
      }
      refresh();
    }
    done.complete(null);
  }
}
