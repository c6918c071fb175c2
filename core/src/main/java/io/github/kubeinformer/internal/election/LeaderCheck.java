package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.client.Exchange;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Keeps this replica from owning shards while another replica runs the same handlers as the leader.
 * {@link LeaderStrategy} makes the opposite check. Confined to the strand.
 */
final class LeaderCheck {
  private final LeaseClient leases;
  private final LeaseSettings settings;
  private final Timer timer;

  private final Candidate candidate;
  private @Nullable Exchange reading;
  private Workload checked = Workload.NONE;

  private LeaseRecord seen = LeaseRecord.NONE;
  private Optional<Workload> theirs = Optional.empty();
  private long seenSince;
  private boolean renewed;

  private boolean barred;

  LeaderCheck(LeaseClient leases, Candidate candidate) {
    this.leases = leases;
    this.settings = leases.settings();
    this.timer = leases.strand().timer();

    this.candidate = candidate;
  }

  boolean bars() {
    return barred;
  }

  /**
   * Tells whether a leader keeps this replica from owning shards, and has been seen to renew its
   * Lease.
   */
  boolean isLeaderAlive() {
    return barred && renewed;
  }

  Optional<String> obstacle() {
    return Optional.of(
            "The holder of Lease %s does work as the leader that is sharded here. This replica takes over once such replicas are gone. If they belong to another deployment, give each its own informers.leader-election.lease."
                .formatted(Text.quoted(settings.title())))
        .filter(words -> barred);
  }

  /**
   * Reads the leader's Lease after a claim or a change of handlers, and while it bars this replica.
   * Call it after each list of the shards' Leases.
   */
  void run(Workload own, boolean claiming, Runnable then, Consumer<Failure> otherwise) {
    if (own.sharded().isEmpty() || (!claiming && !barred && own.equals(checked))) {
      barred = false;
      then.run();
      return;
    }

    long askedAt = timer.nanos();
    reading =
        leases.send(
            Request.get(leases.path(settings.name()), Map.of()),
            lease -> {
              observe(lease);
              judge(own, askedAt, lease.at("/metadata/resourceVersion").asString(""));
              then.run();
            },
            failure -> {
              // Deleting a Lease does not stop its holder, so what was last seen still has to
              // expire.
              if (failure.code() == 404) {
                judge(own, askedAt, "");
                then.run();
              } else {
                otherwise.accept(failure);
              }
            });
  }

  void cancel() {
    Optional.ofNullable(reading).ifPresent(Exchange::cancel);
  }

  private void observe(JsonNode lease) {
    LeaseRecord record = LeaseRecord.of(lease.path("spec"));
    if (!record.equals(seen)) {
      renewed = !record.holder().isEmpty() && record.holder().equals(seen.holder());
      seen = record;
      seenSince = timer.nanos();
    }
    theirs = Workload.of(lease);
  }

  private void judge(Workload own, long askedAt, String version) {
    checked = own;
    // A Lease of format 1 or 2 names no handlers, so assume that its holder runs ours.
    boolean clashes =
        !seen.holder().isEmpty()
            && !seen.holder().equals(candidate.identity())
            && theirs
                .map(work -> work.clashesWithShardsOf(own))
                .orElse(Candidate.isIdentity(seen.holder()));
    boolean expired = askedAt - seenSince >= seen.durationOr(settings.leaseDuration()).toNanos();
    if (clashes && !expired) {
      candidate.lastRenewals().noteAll(seenSince);
    } else if (clashes && !version.isEmpty()) {
      clear(version);
    }
    barred = clashes && !expired;
  }

  /**
   * Releases a dead leader's Lease, so that replicas that start later need not wait for it to
   * expire again.
   */
  private void clear(String version) {
    ObjectNode patch = JsonMapper.shared().createObjectNode();
    patch.putObject("metadata").put("resourceVersion", version);
    seen.released(timer.now()).writeTo(patch.putObject("spec"));
    leases.send(
        Request.mergePatch(leases.path(settings.name()), patch), reply -> {}, failure -> {});
  }
}
