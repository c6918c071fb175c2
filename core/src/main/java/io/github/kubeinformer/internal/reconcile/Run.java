package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.Job;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.CacheWaits;
import io.github.kubeinformer.internal.reconcile.write.Finalizers;
import io.github.kubeinformer.internal.reconcile.write.InformerLookup;
import io.github.kubeinformer.internal.reconcile.write.Memos;
import io.github.kubeinformer.internal.reconcile.write.NextRun;
import io.github.kubeinformer.internal.reconcile.write.OwnWrites;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.RunReads;
import io.github.kubeinformer.internal.reconcile.write.WriteGuard;
import io.github.kubeinformer.internal.reconcile.write.WriteMemo;
import io.github.kubeinformer.internal.reconcile.write.Writer;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Threads;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One run of one object, and its parts. Confined to its thread, but for the end of its time.
 *
 * @param <T> the bound type
 */
final class Run<T extends HasMetadata> {

  private final CachedInformer<T> informer;
  private final ObjectId id;
  private final StoredObject state;
  private final ReconcileState entry;
  private final boolean orphaning;
  private final int attempt;
  private final WriteGuard guard;
  private final RunContext context;

  private final RunHandle handle;

  private final RunReport report;
  private final Supplier<CompletableFuture<Void>> whenTimedOut;

  private String failure = "";
  private volatile boolean releasing;

  /** Call under the delivery's lock. */
  Run(
      ReconcilerPlan<T> plan,
      CachedInformer<T> informer,
      Applier applier,
      ReconcileState entry,
      OwnWrites writes,
      int attempt,
      BooleanSupplier owned,
      Threads threads) {

    this.informer = informer;
    InformerLookup lookup = new InformerLookup(plan.informers(), informer);
    this.id = entry.id();
    this.state = entry.state();
    this.entry = entry;
    this.orphaning = entry.isOrphaning();
    this.attempt = attempt;
    this.guard = new WriteGuard(owned, plan.options().timeout(), threads.timer());
    CacheWaits waits = new CacheWaits(lookup, writes, entry);
    Writer writer = new Writer(lookup, applier, state, writes, waits, guard, entry);
    NextRun next = new NextRun(entry);
    this.context =
        new RunContext(
            lookup,
            applier,
            plan.rights(),
            writer,
            waits,
            informer.cluster().binding(),
            new Memos(entry.memos()),
            new RunReads(entry.dependencies(), writes.awaited()),
            next,
            new OwnerCheck(lookup, writer, waits, next, entry.newerVersion()));

    this.report = new RunReport(context, plan, state, attempt);
    this.handle = new RunHandle(plan, id, context, guard, report, attempt);
    this.whenTimedOut =
        () ->
            !report.keepsCondition()
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.runAsync(
                    () -> {
                      InformerLookup own = new InformerLookup(plan.informers(), informer);
                      report.timedOut(
                          new Writer(
                              own,
                              applier,
                              state,
                              writes,
                              new CacheWaits(own, writes, entry),
                              WriteGuard.whileOwned(owned, threads.timer()),
                              entry),
                          plan.options().timeout());
                    },
                    threads.handlers());
  }

  int attempt() {
    return attempt;
  }

  ObjectId id() {
    return id;
  }

  CachedInformer<T> informer() {
    return informer;
  }

  StoredObject state() {
    return state;
  }

  ReconcileState.Presence presence() {
    return entry.presence();
  }

  RunHandle handle() {
    return handle;
  }

  RunReport report() {
    return report;
  }

  boolean hasTimedOut() {
    return guard.hasTimedOut();
  }

  NextRun next() {
    return context.next();
  }

  OwnerCheck owner() {
    return context.owner();
  }

  /** Thread-safe. */
  RunReads reads() {
    return context.reads();
  }

  boolean hasWritten() {
    return context.writer().hasWritten();
  }

  Duration mayStillLand() {
    return context.writer().mayStillLand();
  }

  /** Ends the run if an earlier one's unanswered write was carried out, and a cache lacks it. */
  void settleUnansweredWrites() {
    Optional<Address> unseen = context.waits().settleUnanswered(context.writer()::lists);
    if (unseen.isPresent()) {
      throw context.next().repeatInstead(unseen.get().toString(), "was written without an answer");
    }
  }

  /** Returns the object with the finalizer. */
  T addFinalizer(String name) {
    entry.noteFinalizer();
    return bind(finalizers().add(name));
  }

  void beginCleanUp(OwnerCheck.Purpose purpose, String finalizer) {
    context.owner().beginCleanUp(purpose, finalizer, orphaning);
  }

  /** Asks the server whether the informer's selectors pick the object. */
  boolean isSelected() {
    return context.writer().lists(informer).selects(id.key());
  }

  Finalizers finalizers() {
    return new Finalizers(context.writer());
  }

  @SuppressWarnings("unchecked") // It is the informer's own type.
  T bind(JsonNode object) {
    return (T) context.binding().bind(object, informer.definition().type());
  }

  /** Does all of the run's work, within its time. */
  void within(Job.Invocation work) throws Exception {
    guard.spendOn(work, whenTimedOut);
  }

  /** A clean-up that has missed a cluster or an object may have left something behind. */
  boolean isCleanUpComplete() {
    if (report.notReady().isPresent()) {
      next().poll();
      return false;
    }
    return !next().isUnfinished() && context.hasReadAll("Not releasing " + id);
  }

  void release(String finalizer) {
    releasing = true;
    try {
      finalizers().remove(finalizer);
    } catch (RuntimeException failed) {
      releasing = false;
      throw failed;
    }
  }

  /** Tells whether the finalizer is being removed, or has been. Thread-safe. */
  boolean isReleasing() {
    return releasing;
  }

  /** Only its class is kept, since a message may quote an object. */
  void noteFailure(Throwable thrown) {
    failure = thrown.getClass().getName();
  }

  /** The user's own client may have met the conflict, on the run's object. */
  void noteConflictOn(@Nullable String name) {
    if (!awaitsNewerState() && state.key().name().equals(name)) {
      context.writer().awaitNewerState(context.writer().primary());
    }
  }

  boolean awaitsNewerState() {
    return context.waits().awaitsNewerState();
  }

  Map<Address, WriteMemo> memos(boolean succeeded) {
    return context.memos().forNextRun(succeeded);
  }

  String describe(Outcome outcome) {
    return switch (outcome) {
      case SUCCEEDED ->
          next().heldBack().map(why -> "held back. " + why).orElseGet(this::describeSuccess);
      case FAILED -> "failed with " + failure + " at attempt " + attempt;
      case TERMINAL -> "failed for good with " + failure;
      case CONFLICT -> "met a conflict";
      case SKIPPED ->
          next()
              .waitsFor()
              .map(what -> "ended early. " + what)
              .orElse("skipped: it is being deleted, or does not fit its class");
      case NOT_CALLED -> "stopped before it began";
    };
  }

  private String describeSuccess() {
    if (releasing) {
      return "finalized";
    }
    return owner().isCleaningUp()
        ? "the finalizer has not finished"
        : report.notReady().map(verdict -> "not ready: " + verdict.reason()).orElse("succeeded");
  }
}
