package io.github.kubeinformer.internal.reconcile.write;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.StatusDetails;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.informer.CachedInformer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends one run's requests, and enters its writes in the owner's log. Every write is conditional on
 * the state that it was worked out from. Thread-safe.
 */
public final class Writer {
  private static final Duration PATIENCE = Duration.ofSeconds(40);

  /** The API server gives a write up after 34 seconds. */
  private static final Duration LONGEST_WRITE = Duration.ofSeconds(34);

  private static final int MOST_TRIES = 5;

  /** An apply creates what is missing whatever version it names, and no object has this one. */
  private static final String ONLY_IF_MISSING = "1";

  /** The server has said that the state which a write was conditional on is not its own. */
  private static final class Overtaken extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Reply reply;
    private final String verb;
    private final long base;

    Overtaken(Reply reply, String verb, long base) {
      super(null, null, false, false);
      this.reply = reply;
      this.verb = verb;
      this.base = base;
    }
  }

  private final InformerLookup lookup;
  private final Applier applier;
  private final WriteLog log;
  private final CacheLags lags;
  private final WriteGuard guard;
  private final NextRun next;
  private final Owner owner;
  private volatile Duration mayStillLand = Duration.ZERO;
  private volatile boolean written;

  public Writer(
      InformerLookup lookup,
      Applier applier,
      WriteLog log,
      CacheLags lags,
      WriteGuard guard,
      NextRun next,
      Owner owner) {
    this.lookup = lookup;
    this.applier = applier;
    this.log = log;
    this.lags = lags;
    this.guard = guard;
    this.next = next;
    this.owner = owner;
  }

  /** Returns one that writes for the same run, under another guard. */
  Writer guardedBy(WriteGuard another) {
    return new Writer(lookup, applier, log, lags, another, next, owner);
  }

  /**
   * The one loop. It gives the work a state of an object, and gives it the server's state in turn
   * if that has overtaken one of the work's writes. Returns nothing if the object has gone: a
   * successor of the same name is another object.
   *
   * @throws KubernetesClientException as a conflict, if the object is overtaken every time
   */
  public <R> Optional<R> retrying(Address address, JsonNode known, Function<JsonNode, R> work) {
    JsonNode current = known;
    for (int tries = 1; ; tries++) {
      try {
        return Optional.of(work.apply(current));
      } catch (Overtaken overtaken) {
        Optional<JsonNode> live = fetch(address, Json.metadata(known, "uid"));
        if (live.isEmpty()) {
          return Optional.empty();
        } else if (Json.version(live.get()) == overtaken.base) {
          // Nothing has changed, so the refusal has another cause, such as a missing namespace.
          throw refusal(address, overtaken.verb, overtaken.reply);
        } else if (tries == MOST_TRIES) {
          throw conflict(address, overtaken.verb, known);
        }
        current = live.get();
      }
    }
  }

  /**
   * Changes an object by a merge patch, in {@linkplain #retrying the loop}.
   *
   * @param change gives the object as it should be, and leaves its argument as it is
   */
  public Optional<JsonNode> change(
      Address address, JsonNode known, UnaryOperator<JsonNode> change) {
    return retrying(address, known, current -> patch(address, current, change.apply(current)));
  }

  /** The same through the status subresource. {@code status} takes the whole object. */
  public Optional<JsonNode> changeStatus(
      Address address, JsonNode known, UnaryOperator<JsonNode> status) {
    try {
      return retrying(
          address,
          known,
          current ->
              patch(
                  address, current, Json.with(current, "status", status.apply(current)), "status"));
    } catch (KubernetesClientException refusal) {
      StatusDetails details = refusal.getCode() == 404 ? refusal.getStatus().getDetails() : null;
      if (details != null && !details.getKind().equals("namespaces")) {
        throw new TerminalReconcileException(
            address
                + " has no status subresource. In its CustomResourceDefinition, give the version"
                + " 'subresources: {status: {}}'.");
      }
      throw refusal;
    }
  }

  /** Sends the difference between two states, if there is any. Call within {@link #retrying}. */
  public JsonNode patch(Address address, JsonNode base, JsonNode wanted, String... subresource) {
    ObjectNode patch = (ObjectNode) Json.patch(base, wanted);
    if (patch.isEmpty()) {
      return base;
    }
    patch
        .withObjectProperty("metadata")
        .put("resourceVersion", Json.metadata(base, "resourceVersion"));
    String verb = subresource.length == 0 ? "patch" : "write the status of";
    return send(address, base, verb, Request.mergePatch(address.path(subresource), patch));
  }

  /** Applies a manifest to an existing object. Call within {@link #retrying}. */
  public JsonNode apply(Address address, JsonNode base, JsonNode manifest) {
    ObjectNode body =
        Json.withMetadata(manifest, metadata -> metadata.setAll(preconditionsOf(base)));
    return send(address, base, "apply", Request.forcedApply(address.path(), body));
  }

  /** Deletes an object. Call within {@link #retrying}. */
  public JsonNode delete(Address address, JsonNode base, DeletionPropagation propagation) {
    ObjectNode options = Json.object().put("propagationPolicy", propagation.toString());
    options.set("preconditions", preconditionsOf(base));
    return send(address, base, "delete", Request.delete(address.path(), options));
  }

  /** Applies a manifest only if that creates the object. Returns nothing if the name is taken. */
  public Optional<JsonNode> create(Address address, JsonNode manifest) {
    ObjectNode body =
        Json.withMetadata(manifest, metadata -> metadata.put("resourceVersion", ONLY_IF_MISSING));
    Reply reply =
        write(address, MissingNode.getInstance(), Request.forcedApply(address.path(), body));
    if (!reply.isSuccess() && reply.code() != 409) {
      throw refusal(address, "apply", reply);
    }
    return Optional.of(reply).filter(Reply::isSuccess).map(Reply::body);
  }

  /** Asks the server what it would answer to a write, without carrying it out. */
  public Reply tryOut(Address address, Request write) {
    return call(address.cluster(), () -> applier.signed(write).withParameter("dryRun", "All"));
  }

  /** Returns the exception for a refused write. */
  public KubernetesClientException refusal(Address address, String verb, Reply reply) {
    return Refusals.of(reply, verb + " " + address, applier.manager(), () -> stored(address));
  }

  /** Returns what ends the run as a conflict. The next run waits for a newer state than this. */
  public KubernetesClientException conflict(Address address, String verb, JsonNode had) {
    lags.awaitNewerThan(address, Json.version(had));
    return refusal(address, verb, Reply.conflict());
  }

  /**
   * Returns the latest state that the server has given this run, asking again if it was not kept.
   */
  public Optional<JsonNode> lastReply(Address address) {
    return log.reply(address).or(() -> log.hasReply(address) ? fetch(address) : Optional.empty());
  }

  /** Asks the server for whatever has an object's name. */
  public Optional<JsonNode> fetch(Address address) {
    return Optional.of(stored(address)).filter(JsonNode::isObject).map(live -> keep(address, live));
  }

  /** Asks the server for one object, and not for a successor of the same name. */
  public Optional<JsonNode> fetch(Address address, String uid) {
    Reply reply = get(address);
    if (!namesObject(reply, address)) {
      // The resource is not served at this version, and the object may well exist.
      reply.orThrow("get " + address);
    }
    return Optional.of(reply)
        .filter(Reply::isSuccess)
        .map(Reply::body)
        .filter(live -> Json.metadata(live, "uid").equals(uid))
        .map(live -> keep(address, live));
  }

  /**
   * Asks the server for an object with its managed fields. Returns a missing node if there is none.
   */
  public JsonNode stored(Address address) {
    Reply reply = get(address);
    return reply.isSuccess() ? reply.body() : MissingNode.getInstance();
  }

  /** A 404 that names no object says only that the resource is not served, at this version. */
  public boolean isGone(Address address) {
    Reply reply = get(address);
    return !reply.isSuccess() && namesObject(reply, address);
  }

  public ServerLists lists(CachedInformer<?> informer) {
    return new ServerLists(informer, request -> read(informer.cluster().name(), request));
  }

  public Reply read(String cluster, Request request) {
    return call(cluster, () -> request);
  }

  public boolean hasWritten() {
    return written;
  }

  /** Returns for how long after the run a write that got no answer may still be carried out. */
  public Duration mayStillLand() {
    return mayStillLand;
  }

  private JsonNode send(Address address, JsonNode base, String verb, Request request) {
    Reply reply = write(address, base, request);
    if (reply.isSuccess()) {
      return reply.body();
    } else if (reply.code() == 404 && request.isDeletion() && namesObject(reply, address)) {
      noteRemoved(address, base);
      return reply.body();
    } else if (reply.code() == 404 || reply.code() == 409 || reply.faults("metadata.uid")) {
      throw new Overtaken(reply, verb, Json.version(base));
    }
    throw refusal(address, verb, reply);
  }

  private Reply write(Address address, JsonNode base, Request request) {
    guard.check();
    Request signed = request.isDeletion() ? request : applier.signed(request);
    written = true;
    long result = Json.version(base);
    Reply reply = null;
    log.begin(address);
    try {
      reply = call(address.cluster(), () -> withTimeLimit(signed));
      if (reply.isSuccess() && isRemoval(address, reply.body(), request)) {
        result = WriteLog.ABSENT;
        noteRemoved(address, base);
      } else if (reply.isSuccess()) {
        result = Json.version(keep(address, reply.body()));
        log.setRemoved(address, false);
        lags.noteWritten(address, reply.body());
        owner.noteWritten(address, base, reply.body());
      }
      return reply;
    } finally {
      if (reply == null || reply.mayHideSuccess()) {
        noteUnanswered(address, request, reply);
      }
      log.end(address, Json.version(base), result).forEach(next::causedBy);
    }
  }

  private void noteRemoved(Address address, JsonNode lastState) {
    log.setRemoved(address, true);
    lags.noteRemoved(address, lastState);
  }

  private void noteUnanswered(Address address, Request request, @Nullable Reply reply) {
    log.setUnanswered(address, true);
    boolean underWay = reply == null || reply.code() == 502 || reply.code() == 504;
    // Only a child that appears late would be left behind.
    if (underWay && request.isApply()) {
      mayStillLand = timeLimit().orElse(LONGEST_WRITE).plusSeconds(1);
    }
  }

  private JsonNode keep(Address address, JsonNode reply) {
    log.keep(address, reply);
    owner.noteState(address, reply);
    return reply;
  }

  /**
   * A proxy may keep a request alive after we have hung up, so the server gets the deadline too.
   */
  private Request withTimeLimit(Request write) {
    return timeLimit()
        .map(left -> write.withParameter("timeout", (left.toMillis() + 1) + "ms"))
        .orElse(write);
  }

  private Optional<Duration> timeLimit() {
    return guard.timeLeft().filter(left -> left.compareTo(LONGEST_WRITE) < 0);
  }

  /** Returns a success or a 404, and throws any other answer. */
  private Reply get(Address address) {
    Reply reply = read(address.cluster(), Request.get(address.path(), Map.of()));
    if (reply.code() != 404) {
      reply.orThrow("get " + address);
    }
    return reply;
  }

  /**
   * Waiting for another cluster's busy server would keep the worker from this cluster's objects.
   */
  private Reply call(String cluster, Supplier<Request> request) {
    Supplier<Request> guarded =
        () -> {
          guard.check();
          return request.get();
        };
    Reply reply = lookup.server(cluster).call(guarded, PATIENCE, cluster.equals(lookup.cluster()));
    next.notBefore(reply.retryAfter());
    return reply;
  }

  private static boolean namesObject(Reply reply, Address address) {
    return reply.body().at("/details/name").asString("").equals(address.key().name());
  }

  private static ObjectNode preconditionsOf(JsonNode base) {
    return Json.object()
        .put("uid", Json.metadata(base, "uid"))
        .put("resourceVersion", Json.metadata(base, "resourceVersion"));
  }

  /**
   * A deletion waits for finalizers and for a grace period, and ends when the last of them does. A
   * namespace has finalizers in its spec as well.
   */
  private static boolean isRemoval(Address address, JsonNode reply, Request request) {
    return (request.isDeletion() || Json.isDeleting(reply))
        && Json.finalizers(reply).isEmpty()
        && reply.at("/metadata/deletionGracePeriodSeconds").asLong(0) == 0
        && !(address.type().toString().equals("namespaces")
            && !reply.at("/spec/finalizers").isEmpty());
  }
}
