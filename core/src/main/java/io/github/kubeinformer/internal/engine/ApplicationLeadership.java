package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.InformerLeadershipChangedEvent;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.internal.support.ControlLock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** Answers the application's questions about who may act, and announces changes. Thread-safe. */
final class ApplicationLeadership implements InformerLeadership {

  private record Changed(boolean isLeader, Optional<ShardSet> shards)
      implements InformerLeadershipChangedEvent {
    @Override
    public int ownedShards() {
      return shards.map(ShardSet::size).orElse(0);
    }
  }

  /** Beyond the time in which a dead holder's Lease expires, for syncing and catching up. */
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(20);

  private final Function<Role, Leadership> leaderships;
  private final StateAnnouncer announcer;
  private final ControlLock control;
  private final Runnable whenAsked;
  private final Set<Role> asked = ConcurrentHashMap.newKeySet();

  /**
   * Until when questions wait for the first outcome. It is real time, as the callers' threads wait
   * in.
   */
  private final Map<Role, Long> deadlines = new ConcurrentHashMap<>();

  private volatile boolean started;

  // Guarded by the control lock.
  private Changed last = new Changed(false, Optional.empty());

  ApplicationLeadership(
      ControlLock control,
      Function<Role, Leadership> leaderships,
      StateAnnouncer announcer,
      Runnable whenAsked) {
    this.control = control;
    this.leaderships = leaderships;
    this.announcer = announcer;
    this.whenAsked = whenAsked;
  }

  @Override
  public boolean isLeader() {
    return ask(Role.LEADER).isPresent();
  }

  @Override
  public boolean owns(ResourceKey key) {
    return ask(Role.SHARDS).filter(share -> share.contains(key)).isPresent();
  }

  /**
   * Until handlers start the replica cannot stand, so a question that waited would hold up the
   * start.
   */
  void setStarted(boolean isStarted) {
    deadlines.clear();
    started = isStarted;
  }

  /** Tells whether the application's own code has asked about this role. */
  boolean wasAsked(Role role) {
    return asked.contains(role);
  }

  void announce() {
    control.run(
        () -> {
          Changed now =
              new Changed(
                  leaderships.apply(Role.LEADER).isLeading(),
                  leaderships.apply(Role.SHARDS).share().filter(share -> share.size() > 0));
          if (!now.equals(last)) {
            last = now;
            announcer.announce(now);
          }
        });
  }

  private Optional<ShardSet> ask(Role role) {
    Leadership leadership = leaderships.apply(role);
    if (!asked.contains(role)) {
      leadership.checkName();
      if (asked.add(role)) {
        leadership.claim(() -> {}, true);
        whenAsked.run();
      }
    }
    while (mayWait(role, leadership)) {
      LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
    }
    return leadership.share();
  }

  private boolean mayWait(Role role, Leadership leadership) {
    if (!started || Thread.currentThread().isInterrupted()) {
      return false;
    }
    long now = System.nanoTime();
    long deadline =
        deadlines.computeIfAbsent(
            role, first -> now + leadership.settings().leaseDuration().plus(PATIENCE).toNanos());
    if (deadline - now > 0 && leadership.isDecided()) {
      deadlines.put(role, now);
      return false;
    }
    return deadline - now > 0;
  }
}
