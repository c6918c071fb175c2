package io.github.kubeinformer.internal.election;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.support.Strand;
import java.time.Duration;
import java.util.BitSet;
import java.util.Optional;
import java.util.SortedMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes and gives up shards in rounds. Each round writes this replica's Lease with its claims, and
 * then lists all shard Leases.
 *
 * <p>A claimed shard is ours once a list that follows the claim shows no other live claim to it. So
 * if two replicas claim one shard, the later sees the earlier. A claim is dropped only when no call
 * runs in its shard. Confined to the strand, except for {@link #view}, {@link #obstacle} and {@link
 * #isDecided}.
 */
final class ShardStrategy implements LeaseStrategy {

  private static final Logger log = LoggerFactory.getLogger(ShardStrategy.class);

  /**
   * This many rounds take at least one retry period, in which replicas that started together see
   * each other.
   */
  private static final int ROUNDS_TO_SETTLE = 3;

  /**
   * What the last round found.
   *
   * @param due how many shards this replica is to have; {@code Integer.MAX_VALUE} while that is
   *     undecided
   */
  record View(int unowned, Optional<String> obstacle, int due) {}

  private final Strand strand;
  private final LeaseSettings settings;
  private final String name;
  private final OwnedShards ownedShards;
  private final Runnable hurry;
  private final LeaseLock lock;
  private final Candidate candidate;
  private final ShardLeases others;
  private final Roster roster;
  private final LeaderCheck leader;

  /**
   * The shards in this replica's claim. They include the unproven ones, which no list has confirmed
   * yet, and the draining ones, which are being given up.
   */
  private final BitSet claimed = new BitSet();

  private final BitSet unproven = new BitSet();
  private final BitSet draining = new BitSet();
  private ShardClaim written = ShardClaim.NONE;
  private Workload workload = Workload.NONE;
  private boolean canList;
  private boolean contested;
  private boolean disabled;

  /** This replica is disabled, and leaves the shards to others that are not. */
  private boolean yields;

  private int calmRounds;
  private volatile View view;

  /** {@code hurry} brings the next round forward. */
  ShardStrategy(LeaseClient leases, Candidate candidate, OwnedShards ownedShards, Runnable hurry) {
    this.candidate = candidate;
    this.strand = leases.strand();
    this.settings = leases.settings();
    this.name = leaseOf(settings, candidate.identity());
    this.ownedShards = ownedShards;
    this.hurry = hurry;
    this.lock =
        new LeaseLock(
            leases,
            name,
            candidate.identity(),
            metadata -> {
              written.writeTo(metadata, settings.name());
              workload.writeTo(metadata, candidate.identity());
            },
            () -> Duration.ZERO);
    this.others = new ShardLeases(leases, candidate.identity());
    this.roster = others.roster();
    this.leader = new LeaderCheck(leases, candidate);
    this.view = new View(settings.shards(), Optional.empty(), Integer.MAX_VALUE);
  }

  static String leaseOf(LeaseSettings settings, String identity) {
    return settings.name() + "-shards-" + UUID.nameUUIDFromBytes(identity.getBytes(UTF_8));
  }

  View view() {
    return view;
  }

  @Override
  public Optional<String> obstacle() {
    return view.obstacle();
  }

  @Override
  public boolean isDecided() {
    return ownedShards.share().size() >= view.due();
  }

  @Override
  public void acquire(Consumer<Result> then) {
    workload = candidate.workload().get();
    written = claim();
    lock.acquire(
        result -> {
          if (!(result instanceof Held held)) {
            then.accept(result);
          } else if (held.created() && canList) {
            // While our Lease was missing, a new replica may have taken our shards for free ones.
            then.accept(new Taken("whoever deleted it", Duration.ZERO));
          } else {
            list(held, then);
          }
        });
  }

  @Override
  public void release(Consumer<Result> then) {
    written = ShardClaim.NONE;
    lock.release(then);
  }

  @Override
  public void cancel() {
    lock.cancel();
    others.cancel();
    leader.cancel();
  }

  /**
   * After two replicas have claimed the same shard, the jitter in the usual wait lets one of them
   * go first.
   */
  @Override
  public Duration nextTry(Duration usual) {
    return contested || claim().equals(written)
        ? roster.untilExpiry(strand.timer().nanos(), usual)
        : Duration.ZERO;
  }

  private ShardClaim claim() {
    return new ShardClaim(
        settings.shards(),
        canList && !ownedShards.isClosed() && !leader.bars() && !yields,
        disabled,
        (BitSet) claimed.clone());
  }

  private void list(Held held, Consumer<Result> then) {
    Consumer<Failure> otherwise = failure -> then.accept(new Failed(failure));
    Runnable decide =
        () -> {
          decide();
          canList = true;
          then.accept(held);
        };
    others.list(() -> leader.run(workload, !unproven.isEmpty(), decide, otherwise), otherwise);
  }

  private void decide() {
    SortedMap<String, ShardClaim> claims = roster.live();
    disabled = candidate.caches().isDisabled();
    yields =
        disabled
            && claims.values().stream()
                .anyMatch(
                    other ->
                        other.standing()
                            && !other.disabled()
                            && other.count() == settings.shards());
    BitSet barred = new ShardPlan(settings.shards(), claims).barredTo(name);
    barred.set(0, leader.bars() ? settings.shards() : 0);
    contested = unproven.intersects(barred);
    calmRounds = written.standing() && !contested ? Math.min(ROUNDS_TO_SETTLE, calmRounds + 1) : 0;
    claimed.andNot(unproven);
    unproven.andNot(barred);
    claimed.or(unproven);
    if (!unproven.isEmpty()) {
      ownedShards.gain(unproven);
      log.info(
          "Took shards {}, and has {} of {}.", unproven, claimed.cardinality(), settings.shards());
      unproven.clear();
    }

    claims.put(name, claim());
    ShardPlan plan = new ShardPlan(settings.shards(), claims);
    describe(plan);
    BitSet wanted = plan.wantedBy(name);
    giveUpAllBut(wanted);
    // Other replicas leave shards for this one only once its Lease says that it wants some.
    if (!contested && written.standing()) {
      unproven.or(wanted);
      unproven.andNot(claimed);
      claimed.or(unproven);
    }
    if (claims.headMap(name).values().stream().noneMatch(ShardClaim::standing)) {
      roster.departed().findFirst().ifPresent(others::remove);
    }
    roster.owners().forEach(this::noteRenewal);
  }

  private void giveUpAllBut(BitSet wanted) {
    BitSet surplus = (BitSet) claimed.clone();
    surplus.andNot(wanted);
    surplus.andNot(draining);
    if (!surplus.isEmpty()) {
      log.info("Handing over shards {}.", surplus);
      draining.or(surplus);
      ownedShards.giveUp(
          surplus,
          shard ->
              strand.execute(
                  () -> {
                    draining.clear(shard);
                    claimed.clear(shard);
                    hurry.run();
                  }));
    }
  }

  private void noteRenewal(Roster.Entry owner) {
    if (owner.claim().count() == settings.shards()) {
      candidate.lastRenewals().note(owner.claim().shards(), owner.seenAt());
    } else {
      candidate.lastRenewals().noteAll(owner.seenAt());
    }
  }

  private void describe(ShardPlan plan) {
    Optional<String> otherCount =
        plan.otherCount().stream()
            .mapToObj(
                other ->
                    "Replicas with %d shards are running, and informers.sharding.shards is %d here. This replica takes over once they are gone."
                        .formatted(other, settings.shards()))
            .findFirst();
    Optional<String> obstacle = leader.obstacle().or(() -> otherCount).or(this::undoneWork);
    int due = Integer.MAX_VALUE;
    if (yields || leader.isLeaderAlive() || (otherCount.isPresent() && roster.areAllAlive())) {
      due = 0;
    } else if (calmRounds == ROUNDS_TO_SETTLE
        && plan.unclaimed() == 0
        && !leader.bars()
        && roster.areAllAlive()) {
      due = plan.quotaOf(name);
    }
    view = new View(leader.bars() ? 0 : plan.unclaimed(), obstacle, due);
  }

  private Optional<String> undoneWork() {
    return roster
        .owners()
        .filter(any -> !workload.sharded().isEmpty())
        .flatMap(owner -> owner.workload().stream())
        .flatMap(theirs -> workload.undoneBy(theirs, Role.SHARDS, settings.title()).stream())
        .findFirst();
  }
}
