package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.client.Exchange;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.wire.MalformedResponseException;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Lists the shards' Leases into a roster, and removes expired ones. Confined to the strand. */
final class ShardLeases {
  private static final Logger log = LoggerFactory.getLogger(ShardLeases.class);

  private final LeaseClient leases;
  private final Roster roster;
  private @Nullable Exchange listing;

  ShardLeases(LeaseClient leases, String identity) {
    this.leases = leases;
    this.roster =
        new Roster(
            ShardStrategy.leaseOf(leases.settings(), identity), leases.settings().leaseDuration());
  }

  Roster roster() {
    return roster;
  }

  void list(Runnable then, Consumer<Failure> otherwise) {
    Timer timer = leases.strand().timer();
    long askedAt = timer.nanos();
    listing =
        leases.send(
            Request.get(
                    leases.path(),
                    Map.of("labelSelector", ShardClaim.LABEL + "=" + leases.settings().name()))
                .with("Accept-Encoding", "gzip"),
            reply -> {
              if (!reply.path("items").isArray()) {
                throw new MalformedResponseException("something other than a list of Leases");
              }
              roster.update(reply.path("items"), askedAt, timer.nanos());
              then.run();
            },
            otherwise);
  }

  void cancel() {
    Optional.ofNullable(listing).ifPresent(Exchange::cancel);
  }

  /**
   * Deletes an expired Lease, unless its holder has renewed it since. A failed deletion is tried
   * again after a later list.
   */
  void remove(Roster.Entry lease) {
    ObjectNode options = JsonMapper.shared().createObjectNode();
    options.putObject("preconditions").put("resourceVersion", lease.version());
    leases.send(
        Request.delete(leases.path(lease.name()), options),
        reply -> {},
        failure ->
            log.debug("Could not remove Lease {}{}", Text.quoted(lease.name()), failure.answer()));
  }
}
