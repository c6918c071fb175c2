package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Threads;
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
 * Stands for a Lease while something needs it, and sees each term out before the next. Thread-safe.
 * It tells others of a change on a handler thread, never under its lock.
 */
public final class Leadership {

  private final Role role;
  private final ApiServer server;
  private final LeaseSettings settings;
  private final Supplier<String> identity;
  private final Threads threads;
  private final Caches caches;
  private final Supplier<Workload> workload;
  private final Sightings sightings;
  private final Runnable whenChanged;

  // Guarded by this.
  private final Set<Runnable> claims = new LinkedHashSet<>();
  private final Set<Runnable> unable = new HashSet<>();
  private boolean enabled;

  /** It has given the Lease up so that another replica can take it, and does not stand just now. */
  private boolean resting;

  /** From when it stands until it has withdrawn; and whether handlers have been given it. */
  private @Nullable Term sought;

  private boolean begun;

  /** Set from the end of a candidacy until its calls have returned and it has withdrawn. */
  private @Nullable CompletableFuture<Void> ending;

  /**
   * Makes one that nothing needs yet.
   *
   * @param settings they name the Lease's namespace
   * @param identity the same each time, so that a candidacy need not wait out the Lease of the last
   * @param workload is called with no lock held
   * @param whenChanged runs after those who have a claim were told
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
    this.sightings = new Sightings(role == Role.LEADER ? 1 : settings.shards());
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
   * Asks for the Lease, which the replica stands for once all who ask are able to do their work.
   *
   * @param observer runs when a term has begun or ended, or its share has changed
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

  /**
   * Returns the present term, if there is one. Once it is over, it never lets anything act again.
   */
  public synchronized @Nullable Term term() {
    return begun && ending == null ? sought : null;
  }

  public synchronized boolean isClaimed() {
    return !claims.isEmpty();
  }

  /** Tells whether the replica stands, or is about to, and some work has nobody to do it yet. */
  public synchronized boolean isStanding() {
    Term term = term();
    return isNeeded()
        && unable.isEmpty()
        && (term == null || catchingUpTerm().isPresent() || (role == Role.SHARDS && unowned() > 0));
  }

  public boolean isLeading() {
    return share().isPresent();
  }

  /**
   * Tells whether this replica has its part of the work, knows who has, or is refused the Lease.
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
    return sightings.of(key);
  }

  /** Returns what it holds at this instant, if it has a term. */
  public synchronized Optional<ShardSet> share() {
    return Optional.ofNullable(term())
        .filter(term -> term.candidacy().isLeading())
        .map(Term::share)
        .filter(share -> role == Role.SHARDS || share.size() > 0);
  }

  /** Says why work that this replica has won has not begun, or has been left to another. */
  public synchronized Optional<String> catchingUp() {
    return resting || catchingUpTerm().isPresent() ? caches.lag() : Optional.empty();
  }

  private Optional<Term> catchingUpTerm() {
    return Optional.ofNullable(term()).filter(term -> term.ownedShards().isCatchingUp());
  }

  /** Returns how many shards nobody has. Without a term of its own, it knows of no owner. */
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

  /** Stops renewing, without a release: calls may still be running. */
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
                        makeWay(ownedShards);
                      }
                    }));
  }

  private synchronized void makeWay(OwnedShards ownedShards) {
    if (catchingUpTerm().filter(term -> term.ownedShards().equals(ownedShards)).isPresent()) {
      resting = true;
      refresh();
    }
  }

  private synchronized void standAgain() {
    resting = false;
    refresh();
  }

  private synchronized void refresh() {
    if (sought == null) {
      if (isNeeded() && unable.isEmpty() && !resting) {
        OwnedShards ownedShards =
            new OwnedShards(role, settings, threads, this::announce, this::whenCurrent);
        Candidate candidate = new Candidate(identity.get(), workload, sightings);
        sought =
            new Term(
                new Candidacy(
                    role, server, settings, candidate, ownedShards, threads, this::refresh),
                ownedShards);
        sought.candidacy().stand();
      }
      return;
    }
    Candidacy current = sought.candidacy();
    OwnedShards ownedShards = sought.ownedShards();
    boolean lost = current.isLost();
    if (ending == null && (lost || resting || !isNeeded())) {
      ending = new CompletableFuture<>();
      ownedShards.close();
      announce(() -> {});
      // The Lease is renewed meanwhile, so nobody else starts while a call of ours is running.
      Stages.onDone(
          threads.handOver(ownedShards.calls().idle()),
          none ->
              Stages.onDone(
                  current.withdraw(true), failure -> threads.handlers().execute(this::withdrawn)));
    } else if (ending == null && !begun && current.isLeading()) {
      begun = true;
      if (role == Role.LEADER) {
        ownedShards.gain(BitSet.valueOf(new long[] {1}));
      }
      announce(() -> {});
    }
    if (lost) {
      ownedShards.calls().interrupt();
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
      if (resting) {

        threads.timer().after(settings.roundOfAllReplicas(), this::standAgain);
      }
      refresh();
    }
    done.complete(null);
  }
}
