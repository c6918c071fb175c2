package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.client.Exchange;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.wire.MalformedResponseException;
import io.github.kubeinformer.internal.election.LeaseStrategy.Failed;
import io.github.kubeinformer.internal.election.LeaseStrategy.Held;
import io.github.kubeinformer.internal.election.LeaseStrategy.Result;
import io.github.kubeinformer.internal.election.LeaseStrategy.Taken;
import io.github.kubeinformer.internal.support.Strand;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Takes, renews and releases one Lease, with only get, create and patch. Each write is conditional
 * on the version that was read.
 *
 * <p>Another replica's Lease has expired when it has been seen unchanged for its duration, on this
 * replica's monotonic clock, so clocks need not agree. Confined to the strand.
 */
final class LeaseLock {

  private final LeaseClient leases;
  private final Strand strand;
  private final LeaseSettings settings;
  private final String identity;

  private final String name;
  private final Consumer<ObjectNode> notes;
  private final Supplier<Duration> headStart;

  private @Nullable Exchange exchange;
  private LeaseRecord seen = LeaseRecord.NONE;
  private long seenSince;

  /** This lock has held the Lease, and not only an earlier term of this replica. */
  private boolean written;

  private JsonNode lastSeen = MissingNode.getInstance();

  /**
   * The Lease's resource version as last read or written, or empty if it may have changed since.
   */
  private String version = "";

  /**
   * {@code notes} adds to the metadata of each write. {@code headStart} gives the time for which a
   * free Lease is left to other replicas.
   */
  LeaseLock(
      LeaseClient leases,
      String name,
      String identity,
      Consumer<ObjectNode> notes,
      Supplier<Duration> headStart) {
    this.leases = leases;
    this.strand = leases.strand();
    this.settings = leases.settings();
    this.name = name;
    this.identity = identity;
    this.notes = notes;
    this.headStart = headStart;
    this.seenSince = strand.timer().nanos();
  }

  void acquire(Consumer<Result> then) {
    change(record -> record.heldBy(identity, settings.leaseDuration(), strand.timer().now()), then);
  }

  void release(Consumer<Result> then) {
    change(record -> record.released(strand.timer().now()), then);
  }

  void cancel() {
    if (exchange != null) {
      exchange.cancel();
    }
  }

  /**
   * The holder writes without reading first. It reads only if the write shows that somebody else
   * has changed the Lease.
   */
  private void change(UnaryOperator<LeaseRecord> change, Consumer<Result> then) {
    if (!written || version.isEmpty() || !seen.holder().equals(identity)) {
      readAndWrite(change, then);
      return;
    }
    write(
        change.apply(seen),
        result -> {
          if (result instanceof Failed failed
              && List.of(404, 409).contains(failed.failure().code())) {
            readAndWrite(change, then);
          } else {
            then.accept(result);
          }
        });
  }

  private void readAndWrite(UnaryOperator<LeaseRecord> change, Consumer<Result> then) {
    version = "";
    Runnable decide =
        () -> {
          Duration left = untilFree();
          if (left.isNegative() || left.isZero()) {
            write(change.apply(seen), then);
          } else {
            then.accept(new Taken(seen.holder(), left));
          }
        };
    send(
        Request.get(leases.path(name), Map.of()),
        decide,
        failure -> {
          // Deleting a Lease does not stop its holder, so what was last seen still has to expire.
          if (failure.code() == 404) {
            decide.run();
          } else {
            then.accept(new Failed(failure));
          }
        });
  }

  private Duration untilFree() {
    // After a lost term the Lease may still name this replica, and others have to await its expiry.
    Duration forOthers = headStart.get();
    if (seen.holder().equals(identity) && (written || forOthers.isZero())) {
      return Duration.ZERO;
    }
    Duration held =
        seen.holder().isEmpty() ? Duration.ZERO : seen.durationOr(settings.leaseDuration());
    return held.plus(forOthers).minus(strand.timer().since(seenSince));
  }

  private void write(LeaseRecord record, Consumer<Result> then) {
    ObjectNode lease = JsonMapper.shared().createObjectNode();
    ObjectNode metadata = lease.putObject("metadata");
    record.writeTo(lease.putObject("spec"));
    notes.accept(metadata);
    boolean creates = version.isEmpty();
    Request request;
    if (creates) {
      lease.put("apiVersion", "coordination.k8s.io/v1").put("kind", "Lease");
      metadata.put("namespace", settings.namespace()).put("name", name);
      request = Request.create(leases.path(), lease);
    } else {
      metadata.put("resourceVersion", version);
      request = Request.mergePatch(leases.path(name), lease);
    }
    version = "";
    long asOf = strand.timer().nanos();
    send(
        request,
        () -> {
          written = true;
          then.accept(new Held(asOf, creates));
        },
        failure -> then.accept(new Failed(failure)));
  }

  private void send(Request request, Runnable then, Consumer<Failure> otherwise) {
    exchange =
        leases.send(
            request,
            lease -> {
              observe(lease);
              then.run();
            },
            otherwise);
  }

  private void observe(JsonNode lease) {
    version = lease.at("/metadata/resourceVersion").stringValue("");
    if (version.isEmpty()) {
      throw new MalformedResponseException("something other than a Lease");
    }
    lastSeen = lease;
    LeaseRecord record = LeaseRecord.of(lease.path("spec"));
    if (!record.equals(seen)) {
      seen = record;
      seenSince = strand.timer().nanos();
    }
  }

  JsonNode lastSeen() {
    return lastSeen;
  }

  /** Returns when the Lease was first seen in its present state, in the timer's nanoseconds. */
  long seenSince() {
    return seenSince;
  }
}
