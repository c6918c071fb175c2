package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.support.Text;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Bids for the leader's Lease, unless other replicas have shards of the same work.
 *
 * <p>A leader writes its Lease and then lists the shards', and a shard's owner writes its claim and
 * then reads the leader's Lease, in {@link LeaderCheck}. So the later of the two sees the earlier.
 * Confined to the strand, but for {@link #obstacle} and {@link #isDecided}.
 */
final class LeaderStrategy implements LeaseStrategy {
  private final LeaseSettings settings;
  private final Candidate candidate;
  private final OwnedShards ownedShards;
  private final LeaseLock lock;
  private final ShardLeases shards;
  private Workload workload = Workload.NONE;
  private boolean looked;
  private boolean barred;
  private boolean won;
  private OptionalLong firstSighting = OptionalLong.empty();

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
            metadata -> workload.writeTo(metadata, candidate.identity()));
    this.shards = new ShardLeases(leases, candidate.identity());
  }

  @Override
  public void acquire(Consumer<Result> then) {
    workload = candidate.workload().get();
    if (won || workload.leaderOnly().isEmpty()) {
      take(false, then);
    } else if (looked && !barred) {
      take(true, then);
    } else {
      // Looking first spares the shards' owners a leader that would only step back.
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

  private void take(boolean looksAfterwards, Consumer<Result> then) {
    lock.acquire(
        result -> {
          if (result instanceof Taken) {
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
    candidate.sightings().noteAll(renewedAt);
    firstSighting = OptionalLong.of(firstSighting.orElse(renewedAt));
    rivalIsAlive = firstSighting.getAsLong() != renewedAt;
    obstacle =
        Workload.of(lock.lastSeen())
            .flatMap(theirs -> workload.undoneBy(theirs, Role.LEADER, settings.title()));
  }

  private Result keptOut() {
    return new Taken("the shards' owners", settings.leaseDuration());
  }

  /** Tells the second whether the list was allowed. */
  private void look(Consumer<Result> ifFailed, Consumer<Boolean> then) {
    shards.list(
        () -> {
          shards.roster().departed().filter(any -> barred).forEach(shards::remove);
          judge(shards.roster().owners().filter(this::clashes).toList());
          then.accept(true);
        },
        failure -> {
          // A leader needs no right to list. Without it, no replica with its rights has shards.
          if (failure.isAboutTheRequest() && failure.code() != 401) {
            judge(List.of());
            then.accept(false);
          } else {
            ifFailed.accept(new Failed(failure));
          }
        });
  }

  /**
   * An owner that does not name its work is taken to have ours, unless we have sharded work too.
   */
  private boolean clashes(Roster.Entry owner) {
    return owner.workload().map(workload::clashesWithShardsOf).orElse(workload.sharded().isEmpty());
  }

  private void judge(List<Roster.Entry> rivals) {
    looked = true;
    barred = !rivals.isEmpty();
    rivalIsAlive = rivals.stream().anyMatch(Roster.Entry::renewed);
    rivals.stream().mapToLong(Roster.Entry::seenAt).min().ifPresent(candidate.sightings()::noteAll);
    obstacle =
        Optional.of(
                "Other replicas have shards of %s for work that is leader-only here. This replica takes over once they are gone. If they belong to another deployment, give each its own informers.leader-election.lease."
                    .formatted(Text.quoted(settings.title())))
            .filter(words -> barred);
  }
}
