package io.github.kubeinformer.internal.lease;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.internal.concurrent.Strand;
import io.github.kubeinformer.internal.text.Text;
import io.github.kubeinformer.internal.transport.Exchange;
import io.github.kubeinformer.internal.transport.Request;
import io.github.kubeinformer.internal.wire.MalformedResponseException;
import java.time.Duration;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Takes and gives up shards, in rounds: write our own Lease with its claims, then list all.
 *
 * <p>A claimed shard is ours once a list that follows the claim shows no other live claim to it. Of
 * two who claim one shard, the later therefore sees the earlier. A claim is dropped only when no
 * call runs in its shard. Confined to the strand, but for {@link #view}.
 */
final class ShardBid implements Bid {

  private static final Logger log = LoggerFactory.getLogger(ShardBid.class);

  /** What the last round found. */
  record View(int unowned, Optional<String> obstacle) {}

  private final LeaseClient leases;
  private final Strand strand;
  private final LeaseTerms terms;
  private final String name;
  private final Holding holding;
  private final Runnable hurry;
  private final LeaseLock lock;
  private final Roster roster;

  /** The last two are parts of the first. */
  private final BitSet claimed = new BitSet();

  private final BitSet unproven = new BitSet();
  private final BitSet draining = new BitSet();
  private ShardClaim written = ShardClaim.NONE;
  private @Nullable Exchange listing;
  private boolean canList;
  private boolean contested;
  private volatile View view;

  /** {@code hurry} brings the next round forward. */
  ShardBid(LeaseClient leases, String identity, Holding holding, Runnable hurry) {
    this.leases = leases;
    this.strand = leases.strand();
    this.terms = leases.terms();
    this.name = leaseOf(terms, identity);
    this.holding = holding;
    this.hurry = hurry;
    this.lock =
        new LeaseLock(leases, name, identity, metadata -> written.writeTo(metadata, terms.name()));
    this.roster = new Roster(name, terms.leaseDuration());
    this.view = new View(terms.shards(), Optional.empty());
  }

  static String leaseOf(LeaseTerms terms, String identity) {
    return terms.name() + "-shards-" + UUID.nameUUIDFromBytes(identity.getBytes(UTF_8));
  }

  View view() {
    return view;
  }

  @Override
  public void acquire(Consumer<Result> then) {
    written = claim();
    lock.acquire(
        result -> {
          if (!(result instanceof Held held)) {
            then.accept(result);
          } else if (held.created() && canList) {
            // While it was missing, a newcomer may have found our shards free.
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
    Optional.ofNullable(listing).ifPresent(Exchange::cancel);
  }

  /** After a contest, the usual wait's jitter lets one of the two go first. */
  @Override
  public Duration nextTry(Duration usual) {
    return contested || claim().equals(written)
        ? roster.untilExpiry(strand.timer().nanos(), usual)
        : Duration.ZERO;
  }

  private ShardClaim claim() {
    return new ShardClaim(terms.shards(), canList && !holding.isClosed(), (BitSet) claimed.clone());
  }

  private void list(Held held, Consumer<Result> then) {
    long askedAt = strand.timer().nanos();
    listing =
        leases.send(
            Request.get(
                    leases.path(), Map.of("labelSelector", ShardClaim.LABEL + "=" + terms.name()))
                .with("Accept-Encoding", "gzip"),
            reply -> {
              if (!reply.path("items").isArray()) {
                throw new MalformedResponseException("something other than a list of Leases");
              }
              roster.update(reply.path("items"), askedAt, strand.timer().nanos());
              decide();
              canList = true;
              then.accept(held);
            },
            failure -> then.accept(new Failed(failure)));
  }

  private void decide() {
    SortedMap<String, ShardClaim> claims = roster.live();
    BitSet barred = new ShardPlan(terms.shards(), claims).barredTo(name);
    contested = unproven.intersects(barred);
    claimed.andNot(unproven);
    unproven.andNot(barred);
    claimed.or(unproven);
    if (!unproven.isEmpty()) {
      holding.gain(unproven);
      log.info(
          "Took shards {}, and has {} of {}.", unproven, claimed.cardinality(), terms.shards());
      unproven.clear();
    }

    claims.put(name, claim());
    ShardPlan plan = new ShardPlan(terms.shards(), claims);
    describe(plan);
    BitSet wanted = plan.wantedBy(name);
    giveUpAllBut(wanted);
    // Others count this replica in only once it has written that it stands.
    if (!contested && written.standing()) {
      unproven.or(wanted);
      unproven.andNot(claimed);
      claimed.or(unproven);
    }
    if (claims.headMap(name).values().stream().noneMatch(ShardClaim::standing)) {
      roster.departed().ifPresent(this::remove);
    }
  }

  private void giveUpAllBut(BitSet wanted) {
    BitSet surplus = (BitSet) claimed.clone();
    surplus.andNot(wanted);
    surplus.andNot(draining);
    if (!surplus.isEmpty()) {
      log.info("Handing over shards {}.", surplus);
      draining.or(surplus);
      holding.giveUp(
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

  private void describe(ShardPlan plan) {
    Optional<String> obstacle =
        plan.otherCount().stream()
            .mapToObj(
                other ->
                    "Replicas with %d shards are running, and informers.sharding.shards is %d here. This replica takes over once they are gone."
                        .formatted(other, terms.shards()))
            .findFirst();
    obstacle
        .filter(words -> !view.obstacle().equals(obstacle))
        .ifPresent(words -> log.warn("{}", words));
    view = new View(plan.unclaimed(), obstacle);
  }

  /** On the condition that its holder has not come back. A failure is tried again next round. */
  private void remove(Roster.Entry lease) {
    ObjectNode options = JsonMapper.shared().createObjectNode();
    options.putObject("preconditions").put("resourceVersion", lease.version());
    leases.send(
        Request.delete(leases.path(lease.name()), options),
        reply -> {},
        failure ->
            log.debug("Could not remove Lease {}{}", Text.quoted(lease.name()), failure.answer()));
  }
}
