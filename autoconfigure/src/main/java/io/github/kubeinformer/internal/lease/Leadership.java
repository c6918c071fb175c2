package io.github.kubeinformer.internal.lease;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.dispatch.RunningCalls;
import io.github.kubeinformer.internal.dispatch.WorkQueue;
import io.github.kubeinformer.internal.transport.ApiServer;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/**
 * Stands for the Lease while something needs it, and sees each term out before the next.
 * Thread-safe. It tells others of a change on a handler thread, never under its lock.
 */
public final class Leadership {
  /** Lets calls start from when the Lease is won, and lets them act for as long as it is held. */
  public static final class Term implements Ownership {
    private final Candidacy candidacy;
    private final RunningCalls calls = new RunningCalls();

    private Term(Candidacy candidacy) {
      this.candidacy = candidacy;
    }

    @Override
    public boolean mayActOn(ResourceKey key) {
      return candidacy.isLeading();
    }

    /** Has the term's end close the queue and wait for its calls, and a loss interrupt them. */
    public void track(WorkQueue<?> queue) {
      calls.track(queue);
    }
  }

  private final ApiServer server;
  private final LeaseTerms terms;
  private final Threads threads;

  /** The same for each candidacy, so that one need not wait out the Lease of the last. */
  private final Supplier<String> identity =
      SingletonSupplier.of(
              () ->
                  Objects.requireNonNullElse(System.getenv("HOSTNAME"), "replica")
                      + "_"
                      + UUID.randomUUID())
          ::obtain;

  // Guarded by this.
  private final Set<Runnable> claims = new LinkedHashSet<>();
  private final Set<Runnable> unable = new HashSet<>();
  private boolean enabled;
  private @Nullable Candidacy candidacy;
  private @Nullable Term term;

  /** Those of the latest term. */
  private RunningCalls calls = new RunningCalls();

  /** Set from the end of a candidacy until its calls have returned and it has withdrawn. */
  private @Nullable CompletableFuture<Void> ending;

  /** The terms name the Lease's namespace. */
  public Leadership(ApiServer server, LeaseTerms terms, Threads threads) {
    this.server = server;
    this.terms = terms;
    this.threads = threads;
  }

  public LeaseTerms terms() {
    return terms;
  }

  /**
   * Asks for the Lease, which the replica stands for once all who ask are able to do their work.
   *
   * @param observer runs when a term has begun or ended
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
    claims.remove(observer);
    unable.remove(observer);
    refresh();
  }

  /** Says whether the application is running its handlers. */
  public synchronized void setEnabled(boolean isEnabled) {
    enabled = isEnabled;
    refresh();
  }

  /** Returns the present term, if there is one. Once it has said no, it never says yes again. */
  public synchronized @Nullable Ownership term() {
    return term;
  }

  public synchronized boolean isClaimed() {
    return !claims.isEmpty();
  }

  /** Tells whether the replica stands, or is about to, and has no term yet. */
  public synchronized boolean isStanding() {
    return isNeeded() && unable.isEmpty() && term == null;
  }

  public synchronized boolean isLeading() {
    return term != null && term.candidacy.isLeading();
  }

  /** Says why the Lease could not be read or written at the last try. */
  public synchronized Optional<String> problem() {
    return Optional.ofNullable(candidacy).flatMap(Candidacy::problem);
  }

  /** Completes when the candidacy that is ending, if any, has withdrawn. */
  public synchronized CompletableFuture<Void> ended() {
    return ending == null ? CompletableFuture.completedFuture(null) : ending;
  }

  /** Stops renewing, without a release: calls may still be running. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for it.
  public synchronized void abandon() {
    enabled = false;
    if (candidacy != null) {
      candidacy.withdraw(false);
    }
  }

  private boolean isNeeded() {
    return enabled && !claims.isEmpty();
  }

  private synchronized void refresh() {
    Candidacy current = candidacy;
    if (current == null) {
      if (isNeeded() && unable.isEmpty()) {
        candidacy = new Candidacy(server, terms, identity.get(), threads, this::refresh);
        candidacy.stand();
      }
      return;
    }
    boolean lost = current.isLost();
    if (ending == null && (lost || !isNeeded())) {
      ending = new CompletableFuture<>();
      setTerm(null);
      // The Lease is renewed meanwhile, so nobody else starts while a call of ours is running.
      Stages.onDone(
          threads.handOver(calls.idle()),
          none ->
              Stages.onDone(
                  current.withdraw(true), failure -> threads.handlers().execute(this::withdrawn)));
    } else if (ending == null && term == null && current.isLeading()) {
      setTerm(new Term(current));
    }
    if (lost) {
      calls.interrupt();
    }
  }

  private void setTerm(@Nullable Term next) {
    calls.close();
    calls = next == null ? calls : next.calls;
    term = next;
    List<Runnable> observers = List.copyOf(claims);
    threads.handlers().execute(() -> observers.forEach(Runnable::run));
  }

  private void withdrawn() {
    CompletableFuture<Void> done;
    synchronized (this) {
      done = ended();
      candidacy = null;
      ending = null;
      refresh();
    }
    done.complete(null);
  }
}
