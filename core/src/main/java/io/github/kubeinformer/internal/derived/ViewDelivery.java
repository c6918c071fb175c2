package io.github.kubeinformer.internal.derived;

import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.Delivery;
import io.github.kubeinformer.internal.delivery.DeliveryContext;
import io.github.kubeinformer.internal.delivery.queue.Job;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.delivery.queue.Priority;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.support.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Keeps a derived view's objects in the queue while something calls for the function, and removes
 * the entries of those that go. Thread-safe.
 *
 * @param <T> the bound type
 * @param <K> the view's key
 * @param <V> the view's value
 */
final class ViewDelivery<T extends HasMetadata, K, V> extends Delivery {
  /** For how long a run waits for a view that makes no progress. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** The key of the removals. They have a worker of their own, so that no call can hold them up. */
  private static final ObjectId REMOVALS = new ObjectId("", new ResourceKey("", ""));

  private record Departure<K, V>(Table.Owner<K, V> owner, Batches.Batch batch) {}

  private final ViewPlan<T, K, V> plan;
  private final DerivedMap<K, V> view;
  private final DeliveryContext context;
  private final Timer timer;
  private final BiConsumer<Member<K, V>, Priority> whenDue = this::dependencyChanged;
  private final AtomicBoolean doubtsGap = new AtomicBoolean();

  // Written under this object's lock.
  private final Map<ObjectId, Member<K, V>> members = new ConcurrentHashMap<>();

  /** The objects whose entries may be old or missing, with the reason. */
  private final Map<Member<K, V>, Gap> incomplete = new ConcurrentHashMap<>(0);

  // Guarded by this.
  private final Map<Member<K, V>, Wait> waiting = new HashMap<>(0);
  private final Batches batches;
  private List<Departure<K, V>> departures = new ArrayList<>(0);
  private int untried;
  private int serial;

  /** The queue is paused, since the first pass cannot end before something else has synced. */
  private boolean held;

  ViewDelivery(ViewPlan<T, K, V> plan, DeliveryContext context) {
    super(context, new WorkQueue.Limit<>(1, REMOVALS::equals));
    this.plan = plan;
    this.view = plan.view();
    this.context = context;
    this.timer = context.threads().timer();
    this.batches = new Batches(timer);
    Stages.onDone(caughtUp(), failure -> view.synced());
  }

  @Override
  protected void changed(String cluster, List<Change> changes, EventCause cause) {
    update(
        () -> changes.forEach(change -> apply(new ObjectId(cluster, change.key()), change, cause)));
  }

  private void apply(ObjectId id, Change change, EventCause cause) {
    Member<K, V> member = members.get(id);
    if (member != null && (change.deleted() || change.before() == null)) {
      depart(member);
      member = null;
    }
    if (change.deleted()) {
      return;
    } else if (member == null) {
      boolean initial = cause == EventCause.INITIAL;
      member = new Member<>(new Table.Owner<>(id, serial++), change.after(), initial, whenDue);
      members.put(id, member);
      untried += initial ? 1 : 0;
    }
    member.setState(change.after());
    makeDue(member, cause == EventCause.WATCH ? Priority.CHANGE : Priority.BACKLOG);
  }

  private void dependencyChanged(Member<K, V> member, Priority priority) {
    update(() -> makeDue(member, priority));
  }

  private void makeDue(Member<K, V> member, Priority priority) {
    if (!isCurrent(member)) {
      return;
    } else if (member.isDue()) {
      context.stats().noteMerge();
    }
    member.becomeDue(priority, batches);
    queue().supersede(member.id());
    queue().add(member.id(), priority);
    stopWaiting(member);
  }

  private void depart(Member<K, V> member) {
    members.remove(member.id());
    member.dependencies().close();
    departures.add(
        new Departure<>(member.owner(), requireNonNullElseGet(member.takeDue(), batches::add)));
    queue().remove(member.id());
    queue().add(REMOVALS, Priority.CHANGE);
    noteTried(member);
    noteGap(member, null);
    stopWaiting(member);
  }

  @Override
  protected @Nullable Job take(ObjectId key, int attempt) {
    if (key.equals(REMOVALS)) {
      return removals();
    }
    Member<K, V> member = members.get(key);
    if (member == null) {
      return null;
    }
    // A retry is in no batch, since a run does not wait for a failing object.
    Batches.Batch batch = member.takeDue();
    return new ViewCall<>(
        plan,
        context.calls(),
        member,
        attempt,
        (reads, outcome) -> finish(member, batch, reads, outcome));
  }

  private void finish(
      Member<K, V> member, Batches.@Nullable Batch batch, TrackedCall reads, Outcome outcome) {
    batches.noteProgress();
    if (isCurrent(member) && outcome == Outcome.NOT_CALLED && batch != null) {
      member.restore(batch, batches);
      member.becomeDue(Priority.BACKLOG, batches);
      return;
    } else if (isCurrent(member) && outcome != Outcome.NOT_CALLED) {
      if (outcome == Outcome.SUCCEEDED && reads.awaited().isPresent()) {
        beginWaiting(member, reads.awaited().get());
      } else {
        noteTried(member);
        noteGap(
            member,
            outcome == Outcome.SUCCEEDED
                ? reads.gap().orElse(null)
                : ownGap(member, "is failing on "));
        member.setSharesReads(outcome == Outcome.SUCCEEDED && reads.sharesReads());
      }
    }
    Optional.ofNullable(batch).ifPresent(batches::settle);
  }

  private void beginWaiting(Member<K, V> member, ReadSource awaited) {
    noteGap(
        member,
        ownGap(
            member, "waits for " + StringUtils.uncapitalize(awaited.toString()) + " to derive "));
    if (member.isDue()) {
      return;
    }
    String words = "%s has not synced, so the call for %s waits.".formatted(awaited, member.id());
    waiting.put(member, new Wait(Wait.For.CACHE, words, timer.now()));
    // Nobody can read the view yet, and the other calls would most likely be made twice.
    if (member.isUntried()) {
      held = true;
      queue().pause();
      batches.releaseReaders();
    }
  }

  private void stopWaiting(Member<K, V> member) {
    if (waiting.remove(member) != null && held) {
      held = false;
      if (!isPaused()) {
        queue().resume();
      }
    }
  }

  private Gap ownGap(Member<K, V> member, String what) {
    return view.gap(what + member.id(), () -> incomplete.containsKey(member));
  }

  private void noteGap(Member<K, V> member, @Nullable Gap gap) {
    if (gap != null) {
      incomplete.put(member, gap);
    } else if (incomplete.remove(member) != null) {
      view.recovered("has recovered");
    }
  }

  private void noteTried(Member<K, V> member) {
    if (member.isUntried()) {
      member.noteTried();
      untried--;
    }
  }

  private boolean isCurrent(Member<K, V> member) {
    return member.equals(members.get(member.id()));
  }

  private Job removals() {
    List<Departure<K, V>> gone = departures;
    departures = new ArrayList<>(0);
    return new Job() {
      @Override
      public Optional<Invocation> bind() {
        return Optional.of(
            () -> gone.forEach(one -> view.announce(view.table().remove(one.owner()))));
      }

      @Override
      public String describe() {
        return "removing the entries of deleted objects";
      }

      @Override
      public void finish(Outcome outcome, boolean givenUp) {
        if (outcome == Outcome.SUCCEEDED) {
          gone.forEach(one -> batches.settle(one.batch()));
        } else {
          departures.addAll(gone);
        }
      }
    };
  }

  @Override
  protected boolean isCaughtUp() {
    return untried == 0;
  }

  @Override
  protected void discard() {
    members.values().forEach(member -> member.dependencies().close());
    members.clear();
    incomplete.clear();
    waiting.clear();
    departures.clear();
    held = true;
    batches.releaseReaders();
    queue().interrupt(any -> true);
  }

  @Override
  protected synchronized List<Wait> waits() {
    return List.copyOf(waiting.values());
  }

  /** Says why the entries of some object may be old or missing. Call with no lock held. */
  Optional<Gap> gap() {
    Optional<Gap> found =
        incomplete.values().stream()
            .filter(gap -> gap.isOpen().getAsBoolean())
            .findFirst()
            .or(
                () ->
                    view.sources()
                        .gapIn(() -> members.values().stream().map(Member::dependencies)));
    if (found.isPresent() && !doubtsGap.getAndSet(true)) {
      timer.after(PATIENCE, context.threads().engine(), this::repeatCallsWithSharedReads);
    }
    return found;
  }

  /** A gap may come from a read of unrelated code, which the next call would not meet. */
  private void repeatCallsWithSharedReads() {
    doubtsGap.set(false);
    update(
        () ->
            members.values().stream()
                .filter(Member::sharesReads)
                .forEach(member -> makeDue(member, Priority.BACKLOG)));
  }

  /** See {@link ReadSource.Derived#backlog}. */
  Optional<Gap> pendingWork() {
    CompletableFuture<Void> done = whenPendingWorkIsDone();
    if (done.isDone()) {
      return Optional.empty();
    }
    Stages.onDone(done, failure -> view.recovered("has caught up"));
    return Optional.of(view.gap("was catching up", () -> !done.isDone()));
  }

  /** Waits while the work that is pending now makes progress. Call with no lock held. */
  void awaitPendingWork() {
    CompletableFuture<Void> done = whenPendingWorkIsDone();
    // Taking the lock also waits until the end of the first pass has been announced.
    for (Duration left = patienceLeft(); !done.isDone(); left = patienceLeft()) {
      if (left.compareTo(Duration.ZERO) <= 0) {
        throw new InformerNotSyncedException(
            view
                + " has made no progress for "
                + PATIENCE.toSeconds()
                + " s, so a run may not read it. See what its function is doing.");
      }
      CountDownLatch woken = new CountDownLatch(1);
      Timer.Alarm alarm = timer.after(left, woken::countDown);
      Stages.onDone(done, failure -> woken.countDown());
      try {
        woken.await();
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
        throw new InformerNotSyncedException(
            "The run was interrupted while it waited for " + view.title() + ".");
      } finally {
        alarm.cancel();
      }
    }
  }

  private synchronized CompletableFuture<Void> whenPendingWorkIsDone() {
    applyDeferred();
    return held ? CompletableFuture.completedFuture(null) : batches.whenSettled();
  }

  private synchronized Duration patienceLeft() {
    return PATIENCE.minus(batches.stalledFor());
  }

  /** The keys of a view of Secrets are hidden, since they could be tokens. */
  Optional<ViewExplanation> explain(ObjectId id) {
    Member<K, V> member = members.get(id);
    if (member == null) {
      return Optional.empty();
    }
    boolean secret = view.readsSecrets();
    List<String> keys = new ArrayList<>();
    Map<String, String> lost = new LinkedHashMap<>();
    view.table()
        .winnersOf(member.owner())
        .forEach(
            (key, winner) -> {
              String shown = secret ? "(key " + (keys.size() + 1) + ")" : Text.printable(key);
              keys.add(shown);
              if (!winner.equals(id)) {
                lost.put(shown, Text.printable(winner.key()) + ObjectId.in(winner.cluster()));
              }
            });
    String outcome =
        Optional.ofNullable(incomplete.get(member))
            .map(Gap::why)
            .orElse(member.isDue() ? "due" : "derived");
    return Optional.of(
        new ViewExplanation(context.name(), outcome, member.dependencies().describe(), keys, lost));
  }
}
