package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Acquires the leader's Lease, unless other replicas run the same handlers as shard owners.
 *
 * <p>A leader writes its Lease and then lists the shard Leases. A shard owner writes its claim and
 * then reads the leader's Lease, in {@link LeaderCheck}. So whichever writes later sees the other.
 * Confined to the strand, except for {@link #obstacle} and {@link #isDecided}.
 */
final class LeaderStrategy implements LeaseStrategy {
  private final LeaseSettings settings;
  private final Candidate candidate;
  private final OwnedShards ownedShards;
  private final LeaseLock lock;
  private final ShardLeases shards;
  private Workload workload = Workload.NONE;
  private Workload checked = Workload.NONE;
  private boolean looked;
  private boolean barred;
  private boolean won;
  private OptionalLong firstRenewalSeen = OptionalLong.empty();

  private volatile Optional<String> obstacle = Optional.empty();
  private volatile boolean rivalIsAlive;

  LeaderStrategy(LeaseClient leases, Candidate candidate, OwnedShards ownedShards) {
    this.settings = leases.settings();
    this.candidate = candidate;
    this.ownedShards = ownedShards;
    this.lock =
        new LeaseLock(
            leases,
            settings.name(),
            candidate.identity(),
            metadata -> workload.writeTo(metadata, candidate.identity()),
            this::headStartOfOthers);
    this.shards = new ShardLeases(leases, candidate.identity());
  }

  @Override
  public void acquire(Consumer<Result> then) {
    workload = candidate.workload().get();
    if (workload.leaderOnly().isEmpty() || (won && workload.equals(checked))) {
      take(false, then);
    } else if (won || (looked && !barred)) {
      take(true, then);
    } else {
      // Check for shard owners first, so that they are not disturbed by a leader that would resign
      // at once.
      look(
          then,
          mayList -> {
            if (barred) {
              then.accept(keptOut());
            } else {
              take(mayList, then);
            }
          });
    }
  }

  @Override
  public void release(Consumer<Result> then) {
    lock.release(then);
  }

  @Override
  public void cancel() {
    lock.cancel();
    shards.cancel();
  }

  @Override
  public Optional<String> obstacle() {
    return obstacle;
  }

  @Override
  public boolean isDecided() {
    return rivalIsAlive || ownedShards.share().size() > 0;
  }

  /**
   * A replica whose caches and handlers all work can do more, and looks at the Lease within this
   * time.
   */
  private Duration headStartOfOthers() {
    return !won && (candidate.caches().isAnyFailing() || candidate.caches().isDisabled())
        ? settings.retryPeriod().multipliedBy(2)
        : Duration.ZERO;
  }

  private void take(boolean looksAfterwards, Consumer<Result> then) {
    lock.acquire(
        result -> {
          if (result instanceof Taken taken
              && !List.of("", candidate.identity()).contains(taken.holder())) {
            noteHolder();
          }
          if (!(result instanceof Held)) {
            then.accept(result);
          } else if (looksAfterwards) {
            look(
                then,
                mayList -> {
                  if (barred) {
                    lock.release(released -> then.accept(keptOut()));
                  } else {
                    win(result, then);
                  }
                });
          } else {
            win(result, then);
          }
        });
  }

  private void win(Result held, Consumer<Result> then) {
    won = true;
    rivalIsAlive = false;
    obstacle = Optional.empty();
    then.accept(held);
  }

  private void noteHolder() {
    long renewedAt = lock.seenSince();
    candidate.lastRenewals().noteAll(renewedAt);
    firstRenewalSeen = OptionalLong.of(firstRenewalSeen.orElse(renewedAt));
    rivalIsAlive = firstRenewalSeen.getAsLong() != renewedAt;
    obstacle =
        Workload.of(lock.lastSeen())
            .flatMap(theirs -> workload.undoneBy(theirs, Role.LEADER, settings.title()));
  }

  private Result keptOut() {
    return new Taken("the shards' owners", settings.leaseDuration());
  }

  /** Lists the shard Leases to find rivals. {@code then} receives whether the list was allowed. */
  private void look(Consumer<Result> ifFailed, Consumer<Boolean> then) {
    shards.list(
        () -> {
          shards.roster().departed().filter(any -> barred).forEach(shards::remove);
          judge(shards.roster().owners().filter(this::clashes).toList());
          then.accept(true);
        },
        failure -> {
          // A leader needs no right to list Leases. If it lacks that right, no replica with the
          // same service account can own shards.
          if (failure.isAboutTheRequest() && failure.code() != 401) {
            judge(List.of());
            then.accept(false);
          } else {
            ifFailed.accept(new Failed(failure));
          }
        });
  }

  /**
   * If a shard owner's Lease names no handlers, assume that it runs ours, unless this replica has
   * sharded handlers too.
   */
  private boolean clashes(Roster.Entry owner) {
    return owner.workload().map(workload::clashesWithShardsOf).orElse(workload.sharded().isEmpty());
  }

  private void judge(List<Roster.Entry> rivals) {
    looked = true;
    checked = workload;
    barred = !rivals.isEmpty();
    rivalIsAlive = rivals.stream().anyMatch(Roster.Entry::renewed);
    rivals.stream()
        .mapToLong(Roster.Entry::seenAt)
        .min()
        .ifPresent(candidate.lastRenewals()::noteAll);
    obstacle =
        Optional.of(
                "Other replicas have shards of %s for work that is leader-only here. This replica takes over once they are gone. If they belong to another deployment, give each its own informers.leader-election.lease."
                    .formatted(Text.quoted(settings.title())))
            .filter(words -> barred);
  }
}
