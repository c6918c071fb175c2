package io.github.kubeinformer.internal.leader;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfig;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElector;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.Lock;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.text.LogBudget;
import io.github.kubeinformer.internal.text.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * One bid for the Lease and, if it wins, one term. fabric8's elector does the electing but fences
 * nothing, so the term's end is kept here, on the monotonic clock. Thread-safe.
 */
public final class Candidacy {

  private static final Logger log = LoggerFactory.getLogger(Candidacy.class);

  private final LeaseTerms terms;
  private final Threads threads;
  private final Runnable observer;
  private final LeaderElector elector;
  private final String lease;
  private final LogBudget warnings;
  private final CompletableFuture<?> election;

  private volatile @Nullable String problem;

  // Guarded by this.
  private boolean won;
  private boolean over;
  private long deadline;
  private Timer.Alarm alarm = Timer.Alarm.NONE;

  /** Stands at once. The observer is called, on a handler thread, when the term begins or ends. */
  public Candidacy(
      KubernetesClient client,
      LeaseTerms terms,
      String namespace,
      Threads threads,
      Runnable observer) {
    this.terms = terms;
    this.threads = threads;
    this.observer = observer;
    this.lease = "Lease " + Text.quoted(namespace + "/" + terms.name());
    this.warnings = new LogBudget(threads.timer(), 1);
    // One hung request must leave time for another before the deadline.
    RequestConfig brief =
        new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
            .withRequestRetryBackoffLimit(0)
            .withRequestTimeout((int) (terms.renewDeadline().toMillis() / 3))
            .build();
    String identity =
        Objects.requireNonNullElse(System.getenv("HOSTNAME"), "replica") + "_" + UUID.randomUUID();
    LeaderElectionConfig config =
        new LeaderElectionConfigBuilder()
            .withName(terms.name())
            .withLock(new TimedLock(new LeaseLock(namespace, terms.name(), identity)))
            .withLeaseDuration(terms.leaseDuration())
            .withRenewDeadline(terms.renewDeadline())
            .withRetryPeriod(terms.retryPeriod())
            .withLeaderCallbacks(new LeaderCallbacks(() -> {}, this::lose, leader -> {}))
            .build();
    this.elector =
        new LeaderElector(
            client.newClient(brief).adapt(KubernetesClient.class), config, threads.handlers());
    this.election = elector.start();
  }

  /** Tells whether a leader-only call may start at this instant. */
  public synchronized boolean isLeading() {
    return won && !over && deadline - threads.timer().nanos() > 0;
  }

  /** Tells whether the term was won and has ended. */
  public synchronized boolean isLost() {
    return won && !isLeading();
  }

  /** Says why the Lease could not be read or written at the last try. */
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** Stops bidding and renewing. A release lets another replica take over without waiting. */
  public CompletableFuture<Void> withdraw(boolean release) {
    boolean leading;
    synchronized (this) {
      leading = isLeading();
      over = true;
      alarm.cancel();
    }
    return CompletableFuture.runAsync(
        () -> {
          // This waits for a request that is under way.
          election.cancel(true);
          try {
            if (release && leading && elector.release()) {
              log.info("Released {}.", lease);
            }
          } catch (KubernetesClientException unreleased) {
            log.warn("Could not release {}; it will expire.", lease);
          }
        },
        threads.handlers());
  }

  private synchronized void renewed(long asOf) {
    if (over || isLost()) {
      return;
    }
    deadline = asOf + terms.renewDeadline().toNanos();
    alarm.cancel();
    alarm = threads.timer().after(Duration.ofNanos(deadline - threads.timer().nanos()), this::lose);
    if (!won) {
      won = true;
      log.info("Now the leader, by {}.", lease);
      threads.handlers().execute(observer);
    }
  }

  private synchronized void lose() {
    if (!over) {
      over = true;
      log.warn("No longer the leader: could not renew {} in time.", lease);
      threads.handlers().execute(observer);
    }
  }

  /** Notes each successful write, as of the read before it, and reports failures once a minute. */
  private final class TimedLock implements Lock {
    private final Lock lock;
    private volatile long readAt;
    private volatile boolean roundFailed;

    TimedLock(Lock lock) {
      this.lock = lock;
    }

    @Override
    public @Nullable LeaderElectionRecord get(KubernetesClient client) {
      readAt = threads.timer().nanos();
      // Each round begins with a read, and a follower's has no write.
      problem = roundFailed ? problem : null;
      roundFailed = false;
      try {
        return lock.get(client);
      } catch (RuntimeException failure) {
        throw reported(failure);
      }
    }

    @Override
    public void create(KubernetesClient client, LeaderElectionRecord record) {
      write(() -> lock.create(client, record));
    }

    @Override
    public void update(KubernetesClient client, LeaderElectionRecord record) {
      write(() -> lock.update(client, record));
    }

    @Override
    public String identity() {
      return lock.identity();
    }

    @Override
    public String describe() {
      return lease;
    }

    private void write(Runnable request) {
      try {
        request.run();
      } catch (RuntimeException failure) {
        throw reported(failure);
      }
      problem = null;
      renewed(readAt);
    }

    /** The elector survives only this type, and logs a stack trace at each try unless it is 409. */
    private KubernetesClientException reported(RuntimeException failure) {
      int code = failure instanceof KubernetesClientException refusal ? refusal.getCode() : 0;
      if (code != 409) {
        Object why =
            code > 0
                ? code
                : NestedExceptionUtils.getMostSpecificCause(failure).getClass().getSimpleName();
        String words =
            code == 403
                ? "May not use "
                    + lease
                    + " (403). Grant get, create and patch on it to this application's service"
                    + " account."
                : "Cannot read or write " + lease + " (" + why + "). Trying again.";
        problem = words;
        roundFailed = true;
        warnings.spend(more -> log.warn("{}", words));
      }
      return new KubernetesClientException("Could not use " + lease, 409, null);
    }
  }
}
