package io.github.kubeinformer.internal.reconcile;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.StatusDetails;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.delivery.CallObserver;
import io.github.kubeinformer.internal.delivery.DeliveryContext;
import io.github.kubeinformer.internal.delivery.queue.Job;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.reconcile.report.Verdict;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.CacheLags;
import io.github.kubeinformer.internal.reconcile.write.InformerLookup;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.NextRun;
import io.github.kubeinformer.internal.reconcile.write.Owner;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.RunReads;
import io.github.kubeinformer.internal.reconcile.write.Selectors;
import io.github.kubeinformer.internal.reconcile.write.WriteGuard;
import io.github.kubeinformer.internal.reconcile.write.Writer;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * One turn of one object: decides between the reconciler and the finalizer, calls it, and ends in a
 * {@link RunResult}. Confined to its thread, unless a method says otherwise.
 *
 * @param <T> the bound type
 */
final class Run<T extends HasMetadata> implements Job {
  /** A conflict that comes back this often is not the cache's lagging. */
  static final int MOST_QUIET_CONFLICTS = 5;

  /**
   * What the delivery gives a run. The other parts of the object's state may change while it lasts.
   *
   * @param owned tells whether the object is still this replica's
   * @param earlierWriteMayLand for how long an abandoned apply may still be carried out
   */
  record Turn(
      ReconcileState entry,
      Applier applier,
      int attempt,
      BooleanSupplier owned,
      Duration earlierWriteMayLand) {}

  private final ReconcilerPlan<T> plan;
  private final CachedInformer<T> informer;
  private final DeliveryContext delivery;
  private final Turn turn;
  private final StoredObject state;
  private final boolean orphaning;
  private final WriteGuard guard;
  private final RunContext context;
  private final RunReport report;
  private final RunHandle handle;
  private final Consumer<Run<T>> whenFinished;
  private RunResult result = new RunResult.NotBegun();
  private boolean methodThrew;
  private volatile boolean releasing;

  /** Call under the delivery's lock. */
  Run(
      ReconcilerPlan<T> plan,
      CachedInformer<T> informer,
      DeliveryContext delivery,
      Turn turn,
      Consumer<Run<T>> whenFinished) {
    this.plan = plan;
    this.informer = informer;
    this.delivery = delivery;
    this.turn = turn;
    this.whenFinished = whenFinished;
    ReconcileState entry = turn.entry();
    Threads threads = delivery.threads();
    this.state = entry.state();
    this.orphaning = entry.isOrphaning();
    this.guard = new WriteGuard(turn.owned(), plan.options().timeout(), threads.timer());
    InformerLookup lookup = new InformerLookup(plan.informers(), informer);
    Applier applier = turn.applier();
    Owner owner = new Owner(lookup, state);
    NextRun next = new NextRun(entry);
    CacheLags lags = new CacheLags(lookup, entry.log(), entry, threads);
    Writer writer = new Writer(lookup, applier, entry.log(), lags, guard, next, owner);
    this.context =
        new RunContext(
            lookup,
            plan.rights(),
            owner,
            new OwnerCheck(informer, owner, writer, lags, next, entry.newerVersion()),
            writer,
            entry.log(),
            lags,
            new RunReads(entry.dependencies(), entry.log().lags()),
            next);
    this.report = new RunReport(context, plan, applier, turn.attempt());
    this.handle = new RunHandle(plan, applier, context, guard, report, turn.attempt());
  }

  RunResult result() {
    return result;
  }

  /** Thread-safe, as its parts are. */
  RunContext context() {
    return context;
  }

  /** Tells whether the finalizer is being removed, or has been. Thread-safe. */
  boolean isReleasing() {
    return releasing;
  }

  @Override
  public Optional<Invocation> bind() {
    InformerContext.Finalizer<T> finalizer = plan.finalizer();
    if (finalizer != null && turn.entry().hasDeparted()) {
      return reporting(() -> finalizeDeparted(finalizer));
    }
    T object = informer.cache().decoder().tryDecode(state).orElse(null);
    if (object == null) {
      return reportMisfit();
    } else if (!object.isMarkedForDeletion()) {
      return reporting(() -> reconcileIfAccepted(object));
    } else if (finalizer != null && object.hasFinalizer(finalizer.name())) {
      return reporting(() -> cleanUp(finalizer, object, OwnerCheck.Purpose.DELETION));
    }
    result = new RunResult.Skipped("it is being deleted");
    return Optional.empty();
  }

  @Override
  public String describe() {
    return turn.entry().id().toString();
  }

  @Override
  public Outcome judge(Throwable thrown) {
    String exception = thrown.getClass().getName();
    if (thrown instanceof TerminalReconcileException) {
      result = new RunResult.FailedForGood(exception);
      return Outcome.TERMINAL;
    } else if (isQuietConflict(thrown)) {
      awaitNewerOwnerAfter(thrown);
      result = new RunResult.Conflict();
      return Outcome.CONFLICT;
    }
    NextRun next = context.next();
    Optional<Duration> retryAfter =
        Stream.concat(
                next.delay().filter(any -> methodThrew).stream(),
                Stream.of(next.pause()).filter(pause -> !pause.isZero()))
            .max(Comparator.naturalOrder());
    result = new RunResult.Failed(exception, turn.attempt(), retryAfter);
    return Outcome.FAILED;
  }

  @Override
  public void finish(Outcome outcome, boolean givenUp) {
    if (outcome == Outcome.NOT_CALLED) {
      result = new RunResult.NotBegun();
    }
    whenFinished.accept(this);
  }

  private boolean isQuietConflict(Throwable thrown) {
    return thrown instanceof NextRun.EarlyEnd
        || context.reads().hasRefusedWith(thrown)
        || (thrown instanceof KubernetesClientException refusal
            && refusal.getCode() == 409
            && turn.attempt() <= MOST_QUIET_CONFLICTS
            && (refusal.getStatus() == null
                || !"AlreadyExists".equals(refusal.getStatus().getReason())));
  }

  /** The user's own client may have met the conflict, on the run's object. */
  private void awaitNewerOwnerAfter(Throwable thrown) {
    if (thrown instanceof KubernetesClientException refusal
        && !context.lags().awaitsNewerState()
        && Optional.ofNullable(refusal.getStatus())
            .map(Status::getDetails)
            .map(StatusDetails::getName)
            .equals(Optional.of(state.key().name()))) {
      context
          .lags()
          .awaitNewerThan(context.owner().address(), Json.version(context.owner().latest()));
    }
  }

  /** Does the run's work within its time, and reports a failure in the cluster. */
  private Optional<Invocation> reporting(Callable<RunResult> work) {
    Invocation reported =
        () -> {
          try {
            result = work.call();
          } catch (Throwable thrown) {
            if (!isQuietConflict(thrown) && !guard.hasTimedOut()) {
              report.failed(thrown);
            }
            throw thrown;
          }
        };
    return Optional.of(() -> guard.spendOn(reported, this::reportTimeout));
  }

  /** Reports on another thread and under another guard, since the method may never return. */
  private CompletableFuture<Void> reportTimeout() {
    Threads threads = delivery.threads();
    return CompletableFuture.runAsync(
        () ->
            report.timedOut(
                context.guardedBy(WriteGuard.whileOwned(turn.owned(), threads.timer())),
                plan.options().timeout()),
        threads.handlers());
  }

  private Optional<Invocation> reportMisfit() {
    String why =
        informer
            .cache()
            .decoder()
            .misfits()
            .find(state::equals)
            .map(Map.Entry::getValue)
            .orElse("does not fit its class");
    RunResult skipped = new RunResult.Skipped("it " + why);
    result = skipped;
    boolean held = state.refusal() == null && plan.isFinalizerOn(state);
    if (held && Json.isDeleting(context.owner().given())) {
      context
          .next()
          .leaveAlone(
              "Not releasing %s, which is being deleted but %s. Correct the object or the class. Removing the finalizer %s by hand would skip its clean-up."
                  .formatted(
                      describe(), why, Text.quoted(requireNonNull(plan.finalizer()).name())));
    }
    // A misfit cannot be filtered, so only our finalizer shows that it is ours.
    report.setOurs(plan.filter() == null || held);
    return !report.keepsCondition() || state.refusal() != null
        ? Optional.empty()
        : reporting(
            () -> {
              report.write(Verdict.failure(Verdict.INVALID, "It " + why + ".", true));
              return skipped;
            });
  }

  private RunResult reconcileIfAccepted(T cached) throws Exception {
    InformerContext.Finalizer<T> finalizer = plan.finalizer();
    boolean held = finalizer != null && cached.hasFinalizer(finalizer.name());
    if (!handle.accepts(cached)) {
      if (!context.hasReadAll("Not deciding whether " + describe() + " is this reconciler's")) {
        return new RunResult.Skipped("the filter has refused it after an incomplete read");
      } else if (finalizer != null && held && plan.options().cleansUpWhenUnselected()) {
        return cleanUp(finalizer, cached, OwnerCheck.Purpose.FILTERED_OUT);
      } else if (finalizer != null && held) {
        remarkOnLeaving(finalizer, "no longer passes the filter");
      }
      return new RunResult.Skipped("the filter refuses it");
    }
    report.setOurs(true);
    settleUnansweredWrites();
    T object = finalizer == null || held ? cached : addFinalizer(finalizer.name());
    Optional<String> waitsFor = call("RECONCILE", plan.reconciler(), object);
    Verdict verdict = report.ofSuccess();
    report.conclude(verdict);
    if (plan.filter() != null && report.isHandedOver(context.owner().latest())) {
      // The run's own write may have done that, and would trigger nothing.
      context.next().repeat(context.owner().address(), "no longer passes the filter");
    }
    return waitsFor
        .<RunResult>map(RunResult.Waiting::new)
        .orElse(new RunResult.Reconciled(verdict, context.next().heldBack()));
  }

  /** Ends the run if an earlier one's unanswered write was carried out, and a cache lacks it. */
  private void settleUnansweredWrites() {
    Optional<Address> unseen = context.lags().settleUnanswered(context.writer()::lists);
    if (unseen.isPresent()) {
      throw context.next().repeatInstead(unseen.get(), "was written without an answer");
    }
  }

  /** Returns the object with the finalizer. That may be a later state than the cache has. */
  private T addFinalizer(String name) {
    turn.entry().noteFinalizer();
    Owner owner = context.owner();
    JsonNode cached = owner.given();
    Supplier<RuntimeException> conflict =
        () -> context.writer().conflict(owner.address(), "add the finalizer to", cached);
    UnaryOperator<JsonNode> adding =
        current -> {
          boolean isStillOurs =
              Json.version(current) == Json.version(cached)
                  || (!Json.isDeleting(current)
                      && Selectors.covers(informer, current, true)
                      && handle.accepts(bind(current)));
          if (!isStillOurs) {
            throw conflict.get();
          }
          return Json.withFinalizer(current, name, true);
        };
    owner.give(context.writer().change(owner.address(), cached, adding).orElseThrow(conflict));
    return bind(owner.given());
  }

  private RunResult finalizeDeparted(InformerContext.Finalizer<T> finalizer) throws Exception {
    Departure departure =
        Departure.of(
            context,
            state,
            turn.entry().presence(),
            finalizer.name(),
            plan.options().cleansUpWhenUnselected());
    if (departure instanceof Departure.NeedsCleanUp due) {
      context.owner().give(due.state());
      return cleanUp(finalizer, bind(due.state()), due.purpose());
    } else if (departure == Departure.Settled.MOVED_ON) {
      remarkOnLeaving(finalizer, "has left the informer's selectors");
    }
    return new RunResult.Skipped("it has left the informer");
  }

  private void remarkOnLeaving(InformerContext.Finalizer<T> finalizer, String how) {
    if (turn.entry().isFirstRemark()) {
      delivery
          .stats()
          .remark(
              "%s %s. It is not cleaned up, and keeps the finalizer %s for whoever selects it next."
                  .formatted(describe(), how, Text.quoted(finalizer.name())));
    }
  }

  private RunResult cleanUp(
      InformerContext.Finalizer<T> finalizer, T object, OwnerCheck.Purpose purpose)
      throws Exception {
    report.setOurs(
        purpose != OwnerCheck.Purpose.GONE
            && purpose != OwnerCheck.Purpose.FILTERED_OUT
            && report.passesFilter(context.owner().given()));
    settleUnansweredWrites();
    context.ownerCheck().beginCleanUp(purpose, finalizer.name(), orphaning);
    call("FINALIZE", finalizer.cleanUp(), object);
    NextRun next = context.next();
    if (turn.earlierWriteMayLand().compareTo(Duration.ZERO) > 0) {
      next.holdBack(
          "Not releasing "
              + describe()
              + " yet, since an apply that got no answer may still be carried out.");
      next.after(turn.earlierWriteMayLand());
    }
    Optional<Verdict> notReady = report.notReady();
    if (notReady.isPresent() && next.delay().isEmpty()) {
      next.deleteLater();
    }
    // A clean-up that has missed a cluster or an object may have left something behind.
    if (next.isUnfinished() || !context.hasReadAll("Not releasing " + describe())) {
      report.conclude(
          notReady.orElse(
              Verdict.bad(
                  "CleaningUp", next.heldBack().orElse("The finalizer has not finished."))));
      return new RunResult.CleaningUp(next.heldBack());
    } else if (purpose == OwnerCheck.Purpose.UNSELECTED) {
      report.write(Verdict.bad("Unselected", "It has left the selectors, and was cleaned up."));
    }
    if (purpose != OwnerCheck.Purpose.GONE) {
      release(finalizer.name());
    }
    return new RunResult.Finalized();
  }

  private void release(String finalizer) {
    Owner owner = context.owner();
    releasing = true;
    try {
      context
          .writer()
          .change(
              owner.address(),
              owner.latest(),
              current -> Json.withFinalizer(current, finalizer, false));
    } catch (RuntimeException failed) {
      releasing = false;
      throw failed;
    }
  }

  /** Returns what the method waits for, if it was ended for that. */
  private Optional<String> call(String type, Reconciler<T> method, T object) throws Exception {
    report.give(object);
    methodThrew = true;
    delivery
        .calls()
        .make(
            new CallObserver.Call(type, turn.entry().id(), turn.attempt()),
            () -> {
              try {
                handle.call(method, object);
              } catch (NextRun.EarlyEnd early) {
                report.notReady(
                    Verdict.bad("Recreating", context.next().waitsFor().orElseThrow(() -> early)));
              }
            });
    methodThrew = false;
    return context.next().waitsFor();
  }

  @SuppressWarnings("unchecked") // It is the informer's own type.
  private T bind(JsonNode object) {
    return (T) context.binding().bind(object, informer.definition().type());
  }
}
