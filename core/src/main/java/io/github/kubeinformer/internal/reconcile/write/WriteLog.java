package io.github.kubeinformer.internal.reconcile.write;

import static java.util.Objects.requireNonNullElseGet;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the runs of one owner have written. It keeps those writes from causing a run, knows which
 * caches still lack them, and tells when writing the same again would change nothing. Thread-safe.
 */
public final class WriteLog {
  /** The version of an object that does not exist. */
  static final long ABSENT = -1;

  /**
   * A run may write more than fits in the heap, so it keeps the server's replies only up to this.
   */
  private static final long MOST_REPLY_BYTES = 4 << 20;

  private static final int BYTES_PER_NODE = 64;

  /**
   * Digests of what was asked for an object, and of what the server made of it. While both are the
   * same again, a write would change nothing, whatever defaults the server adds.
   */
  public record Digest(long asked, long result) {
    public static Digest of(JsonNode asked, JsonNode result) {
      return new Digest(Json.fingerprint(asked), Json.fingerprint(result));
    }
  }

  /**
   * One cache's lack of one write.
   *
   * @param since a reading of the timer
   * @param wasRead the last run has read this cache
   * @param isInNoCache no cache at all has the write
   */
  public record Lag(
      CachedInformer<?> informer,
      Address object,
      CompletableFuture<Void> seen,
      long since,
      boolean wasRead,
      boolean isInNoCache) {
    Lag(CachedInformer<?> informer, Address object, CompletableFuture<Void> seen, long since) {
      this(informer, object, seen, since, false, false);
    }

    private Lag with(boolean read, boolean inNoCache) {
      return new Lag(informer, object, seen, since, read, inNoCache);
    }

    @Override
    public String toString() {
      return informer + " does not have the latest state of " + object + " yet";
    }
  }

  /** One write, from the version on which it was conditional to the version that it made. */
  private record Step(long base, long result) {
    boolean is(Cause change) {
      return base != result && change.from() == base && change.version() == result;
    }
  }

  /** One object. An owner has one for each child, so each field counts. */
  private static final class Entry {
    private final Address address;
    private List<Step> steps = List.of();
    private List<Lag> lags = List.of();
    private @Nullable Digest digest;

    /** A write got no answer, and so may or may not have been carried out. */
    private boolean unanswered;

    /** An event can overtake the reply, so events are held while a write is under way. */
    private List<Cause> held = List.of();

    private int underWay;
    private @Nullable ThisRun thisRun;

    Entry(Address address) {
      this.address = address;
    }

    ThisRun thisRun() {
      thisRun = requireNonNullElseGet(thisRun, ThisRun::new);
      return thisRun;
    }
  }

  /** What the server has told the present run of one object, which is newer than any cache. */
  private static final class ThisRun {
    private boolean answered;
    private boolean removed;
    private @Nullable JsonNode reply;
    private JsonNode applied = MissingNode.getInstance();
  }

  // Guarded by this. Children of several kinds often have one name.
  private final Map<ObjectId, List<Entry>> entries = new HashMap<>(2);
  private long replyBytes;

  /** The present run's reads still go by these, so they are ended only with the run. */
  private List<Lag> replaced = List.of();

  /** Says that a write is being sent. */
  synchronized void begin(Address address) {
    entry(address).underWay++;
  }

  /**
   * Says which step the write has made; equal versions mean none. Returns the changes that came
   * meanwhile and are not our own.
   */
  synchronized List<Cause> end(Address address, long base, long result) {
    Entry entry = entry(address);
    entry.steps = plus(entry.steps, new Step(base, result));
    if (--entry.underWay > 0) {
      return List.of();
    }
    List<Cause> held = entry.held;
    entry.held = List.of();
    return held.stream().filter(change -> !isStepOf(entry, change)).toList();
  }

  /**
   * Tells whether a change needs no run, or is kept for {@link #end} to judge. A change is our own
   * only if it is exactly one of our steps: a relist may merge somebody else's change into ours.
   */
  public synchronized boolean absorbs(Cause change) {
    for (Entry entry : about(change)) {
      if (isStepOf(entry, change)) {
        return true;
      } else if (entry.underWay > 0) {
        entry.held = plus(entry.held, change);
        return true;
      }
    }
    return false;
  }

  /** Tells whether one write of this run has led from one version to the other. */
  public synchronized boolean hasStep(Address address, long base, long result) {
    return find(address).filter(entry -> entry.steps.contains(new Step(base, result))).isPresent();
  }

  /** Tells whether a change is to an object that the last run has applied or written. */
  public synchronized boolean concerns(Cause change) {
    return !about(change).isEmpty();
  }

  /** Notes the caches that are to show a write. They replace those of earlier writes. */
  synchronized void awaitWrite(Address address, List<Lag> lags, boolean shown) {
    Entry entry = entry(address);
    replaced =
        Stream.concat(replaced.stream(), entry.lags.stream().filter(lag -> !lag.seen().isDone()))
            .toList();
    entry.lags = lags.stream().map(lag -> lag.with(false, !shown)).toList();
  }

  /** Notes that a cache lacks a state that the run has merely heard of. */
  synchronized void await(Lag lag) {
    Entry entry = entry(lag.object());
    entry.lags = plus(entry.lags, lag.with(false, true));
  }

  /** Says that a cache has caught up. Returns false if a later write has replaced that wait. */
  @SuppressWarnings("UndefinedEquals") // Futures go by identity.
  synchronized boolean noteShown(Lag lag) {
    Optional<Entry> waiting =
        find(lag.object())
            .filter(entry -> entry.lags.stream().anyMatch(one -> one.seen().equals(lag.seen())));
    waiting.ifPresent(
        entry ->
            entry.lags =
                entry.lags.stream()
                    .filter(one -> !one.seen().equals(lag.seen()))
                    .map(one -> one.with(one.wasRead(), false))
                    .toList());
    return waiting.isPresent();
  }

  /** Returns what the caches lack. */
  public synchronized List<Lag> lags() {
    return all().stream().flatMap(WriteLog::lagsOf).toList();
  }

  synchronized List<Lag> lags(Address address) {
    return find(address).stream().flatMap(WriteLog::lagsOf).toList();
  }

  private static Stream<Lag> lagsOf(Entry entry) {
    return entry.lags.stream().filter(lag -> !lag.seen().isDone());
  }

  synchronized void setUnanswered(Address address, boolean unanswered) {
    entry(address).unanswered = unanswered;
  }

  synchronized List<Address> unanswered() {
    return all().stream().filter(entry -> entry.unanswered).map(entry -> entry.address).toList();
  }

  /** Tells whether this is what was last asked, and what came of it. */
  public synchronized boolean holds(Address address, Digest digest) {
    Optional<Entry> same = find(address).filter(entry -> digest.equals(entry.digest));
    same.ifPresent(Entry::thisRun);
    return same.isPresent();
  }

  public synchronized void remember(Address address, Digest digest) {
    Entry entry = entry(address);
    entry.digest = digest;
    entry.thisRun();
  }

  /**
   * Keeps the server's state of an object for the rest of the run, and strips its managed fields.
   */
  synchronized void keep(Address address, JsonNode reply) {
    ThisRun known = entry(address).thisRun();
    JsonNode fields =
        reply.path("metadata") instanceof ObjectNode metadata
            ? metadata.remove("managedFields")
            : null;
    long bytes = replyBytes + sizeOf(reply);
    known.answered = true;
    known.applied = fields == null ? MissingNode.getInstance() : AppliedFields.find(fields);
    known.reply = bytes <= MOST_REPLY_BYTES ? reply : null;
    replyBytes = known.reply == null ? replyBytes : bytes;
  }

  synchronized void setRemoved(Address address, boolean removed) {
    entry(address).thisRun().removed = removed;
  }

  /** Tells whether the server has given this run a state of the object. */
  public boolean hasReply(Address address) {
    return ofThisRun(address, known -> known.answered).orElse(false);
  }

  /** Returns the latest such state, unless it was too large to keep or has another API version. */
  Optional<JsonNode> reply(Address address) {
    return ofThisRun(address, known -> known.reply)
        .filter(reply -> reply.path("apiVersion").asString("").equals(address.type().apiVersion()));
  }

  /** Returns the {@link AppliedFields} of that state. */
  public JsonNode applied(Address address) {
    return ofThisRun(address, known -> known.applied).orElse(MissingNode.getInstance());
  }

  public boolean hasRemoved(Address address) {
    return ofThisRun(address, known -> known.removed).orElse(false);
  }

  /**
   * An event of an earlier run's write that comes only now causes a spare run, which is harmless.
   */
  public synchronized void beginRun() {
    all().forEach(entry -> entry.steps = List.of());
  }

  /**
   * Forgets what the next run has no use for, and returns the waits that can be cancelled.
   *
   * @param whole the run has come to its end, and so has used every digest that is still wanted
   * @param read tells whether the run has read a cache
   */
  public synchronized List<Lag> endRun(boolean whole, Predicate<CachedInformer<?>> read) {
    List<Lag> ended = replaced;
    replaced = List.of();
    replyBytes = 0;
    for (Entry entry : all()) {
      entry.digest = whole && entry.thisRun == null ? null : entry.digest;
      entry.thisRun = null;
      entry.lags =
          entry.lags.stream()
              .filter(lag -> !lag.seen().isCompletedExceptionally())
              .map(lag -> lag.with(read.test(lag.informer()), lag.isInNoCache()))
              .toList();
    }
    entries.replaceAll((id, named) -> named.stream().filter(WriteLog::isOfUse).toList());
    entries.values().removeIf(List::isEmpty);
    return ended;
  }

  private static boolean isOfUse(Entry entry) {
    return entry.underWay > 0
        || entry.digest != null
        || entry.unanswered
        || !entry.steps.isEmpty()
        || !entry.lags.isEmpty();
  }

  private static boolean isStepOf(Entry entry, Cause change) {
    return entry.steps.stream().anyMatch(step -> step.is(change));
  }

  private List<Entry> about(Cause change) {
    return entries.getOrDefault(change.object(), List.of()).stream()
        .filter(entry -> entry.address.type().kind().equals(change.subject()))
        .toList();
  }

  private synchronized <R> Optional<R> ofThisRun(
      Address address, Function<ThisRun, @Nullable R> part) {
    return find(address).map(entry -> entry.thisRun).map(part);
  }

  private Optional<Entry> find(Address address) {
    for (Entry entry : entries.getOrDefault(address.id(), List.of())) {
      if (entry.address.isSameObject(address)) {
        return Optional.of(entry);
      }
    }
    return Optional.empty();
  }

  private Entry entry(Address address) {
    return find(address)
        .orElseGet(
            () -> {
              Entry entry = new Entry(address);
              entries.put(address.id(), plus(entries.getOrDefault(address.id(), List.of()), entry));
              return entry;
            });
  }

  private List<Entry> all() {
    List<Entry> all = new ArrayList<>();
    entries.values().forEach(all::addAll);
    return all;
  }

  private static <E> List<E> plus(List<E> list, E more) {
    List<E> longer = new ArrayList<>(list);
    longer.add(more);
    return List.copyOf(longer);
  }

  private static long sizeOf(JsonNode node) {
    long size = (long) BYTES_PER_NODE + (node.isString() ? node.asString().length() : 0);
    for (JsonNode inner : node) {
      size += sizeOf(inner);
    }
    return size;
  }
}
