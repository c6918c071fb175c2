package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.InformerLeadershipChangedEvent;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.lease.Leadership;
import io.github.kubeinformer.internal.lease.Role;
import io.github.kubeinformer.internal.lease.Share;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Answers the application's questions about who may act, and announces changes. Thread-safe. */
final class Standing implements InformerLeadership {

  private record Changed(boolean isLeader, Optional<Share> shards)
      implements InformerLeadershipChangedEvent {
    @Override
    public int ownedShards() {
      return shards.map(Share::size).orElse(0);
    }
  }

  private final Function<Role, Leadership> leaderships;
  private final StateAnnouncer announcer;
  private final Runnable whenAsked;
  private final Set<Role> asked = ConcurrentHashMap.newKeySet();

  // Guarded by this.
  private Changed last = new Changed(false, Optional.empty());

  Standing(Function<Role, Leadership> leaderships, StateAnnouncer announcer, Runnable whenAsked) {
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

  /** Tells whether the application's own code has asked about this role. */
  boolean wasAsked(Role role) {
    return asked.contains(role);
  }

  synchronized void announce() {
    Changed now =
        new Changed(
            leaderships.apply(Role.LEADER).isLeading(),
            leaderships.apply(Role.SHARDS).share().filter(share -> share.size() > 0));
    if (!now.equals(last)) {
      last = now;
      announcer.announce(now);
    }
  }

  private Optional<Share> ask(Role role) {
    Leadership leadership = leaderships.apply(role);
    if (!asked.contains(role)) {
      leadership.checkName();
      if (asked.add(role)) {
        leadership.claim(() -> {}, true);
        whenAsked.run();
      }
    }
    return leadership.share();
  }
}
