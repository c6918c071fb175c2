package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.StatusDetails;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.delivery.CallObserver;
import io.github.kubeinformer.internal.delivery.ObservedCalls;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.delivery.queue.Job;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.reconcile.report.Verdict;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.NextRun;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import io.github.kubeinformer.internal.reconcile.write.Selectors;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * One turn of one object: decides between the reconciler and the finalizer, and calls it.
 *
 * @param <T> the bound type
 */
final class RunCall<T extends HasMetadata> implements Job {
  /** A conflict that comes back this often is not the cache's lagging. */
  static final int MOST_QUIET_CONFLICTS = 5;

  private final ReconcilerPlan<T> plan;
  private final Run<T> run;
  private final ObservedCalls calls;
  private final HandlerStats stats;
  private final Duration earlierWriteMayLand;
  private final Consumer<Outcome> whenFinished;
  private boolean unfit;

  /** {@code earlierWriteMayLand} is for how long an abandoned apply may still be carried out. */
  RunCall(
      ReconcilerPlan<T> plan,
      Run<T> run,
      ObservedCalls calls,
      HandlerStats stats,
      Duration earlierWriteMayLand,
      Consumer<Outcome> whenFinished) {
    this.stats = stats;
    this.earlierWriteMayLand = earlierWriteMayLand;
    this.plan = plan;
    this.run = run;
    this.calls = calls;
    this.whenFinished = whenFinished;
  }

  @Override
  public Optional<Invocation> bind() {
    InformerContext.Finalizer<T> finalizer = plan.finalizer();
    if (finalizer != null && run.presence() != ReconcileState.Presence.CACHED) {
      return Optional.of(() -> reporting(() -> seeOff(finalizer)));
    }
    Decoder<T> decoder = run.informer().cache().decoder();
    Optional<T> bound = decoder.tryDecode(run.state());
    if (bound.isEmpty() && run.report().keepsCondition() && run.state().refusal() == null) {
      unfit = true;
      String why =
          decoder
              .misfits()
              .find(run.state()::equals)
              .map(Map.Entry::getValue)
              .orElse("does not fit its class");
      return Optional.of(
          () ->
              run.within(
                  () -> run.report().write(Verdict.bad("InvalidObject", "It " + why + "."))));
    }
    return bound
        .filter(
            object ->
                !object.isMarkedForDeletion()
                    || (finalizer != null && object.hasFinalizer(finalizer.name())))
        .map(object -> () -> reporting(() -> reconcileOrFinalize(object)));
  }

  @Override
  public String describe() {
    return run.id().toString();
  }

  @Override
  public Outcome judge(Throwable thrown) {
    run.noteFailure(thrown);
    if (thrown instanceof TerminalReconcileException) {
      return Outcome.TERMINAL;
    } else if (!isQuietConflict(thrown)) {
      return Outcome.FAILED;
    }
    if (thrown instanceof KubernetesClientException refusal
        && !(thrown instanceof NextRun.Outdated)) {
      run.noteConflictOn(
          Optional.ofNullable(refusal.getStatus())
              .map(Status::getDetails)
              .map(StatusDetails::getName)
              .orElse(null));
    }
    return Outcome.CONFLICT;
  }

  @Override
  public void finish(Outcome outcome, boolean givenUp) {
    boolean calledInVain = unfit || run.next().waitsFor().isPresent();
    whenFinished.accept(calledInVain && outcome == Outcome.SUCCEEDED ? Outcome.SKIPPED : outcome);
  }

  private boolean isQuietConflict(Throwable thrown) {
    return thrown instanceof NextRun.Outdated
        || (thrown instanceof KubernetesClientException refusal
            && refusal.getCode() == 409
            && run.attempt() <= MOST_QUIET_CONFLICTS
            && (refusal.getStatus() == null
                || !"AlreadyExists".equals(refusal.getStatus().getReason())));
  }

  /** Does the run's work within its time, and reports a failure in the cluster. */
  private void reporting(Invocation work) throws Exception {
    run.within(
        () -> {
          try {
            work.run();
          } catch (Throwable thrown) {
            if (!isQuietConflict(thrown) && !run.hasTimedOut()) {
              run.report()
                  .failed(run.owner().isCleaningUp() ? "CleanUpFailed" : "ReconcileFailed", thrown);
            }
            throw thrown;
          }
        });
  }

  private void reconcile(T object) throws Exception {

    call("RECONCILE", plan.reconciler(), object);
    if (run.report().keepsCondition()) {
      run.report().conclude(run.report().ofSuccess());
    }
  }

  private void reconcileOrFinalize(T object) throws Exception {
    run.settleUnansweredWrites();
    InformerContext.Finalizer<T> finalizer = plan.finalizer();
    if (finalizer != null && object.isMarkedForDeletion()) {
      cleanUp(finalizer, object, OwnerCheck.Purpose.DELETION);
    } else if (finalizer != null && !object.hasFinalizer(finalizer.name())) {
      reconcile(run.addFinalizer(finalizer.name()));
    } else {
      reconcile(object);
    }
  }

  /** A watch does not say whether an object was deleted or has only left a selector. */
  private void seeOff(InformerContext.Finalizer<T> finalizer) throws Exception {
    boolean whenUnselected = plan.options().cleansUpWhenUnselected();
    Optional<JsonNode> live;
    try {
      live = run.finalizers().fetch();
    } catch (KubernetesClientException refusal) {
      // The rights to a namespace often go with its label.
      if (refusal.getCode() != 403
          || whenUnselected
          || run.informer().cache().covers(run.id().key())) {
        throw refusal;
      }
      remarkOnLeaving(finalizer);
      return;
    }
    if (live.isEmpty()) {
      cleanUpIfOvertaken(finalizer);
      return;
    }
    boolean held =
        run.state().hasUid(Json.metadata(live.get(), "uid"))
            && Json.finalizers(live.get()).contains(finalizer.name());
    // If it is back, or was never away, the cache will show it.
    if (!held
        || (whenUnselected
            ? run.isSelected()
            : Selectors.covers(run.informer(), live.get(), true))) {
      return;
    }
    if (Json.isDeleting(live.get())) {
      cleanUp(finalizer, run.bind(live.get()), OwnerCheck.Purpose.DELETION);
    } else if (whenUnselected) {
      cleanUp(finalizer, run.bind(live.get()), OwnerCheck.Purpose.UNSELECTED);
    } else {
      remarkOnLeaving(finalizer);
    }
  }

  /** The server passes over a finalizer that is added while it handles a deletion. */
  private void cleanUpIfOvertaken(InformerContext.Finalizer<T> finalizer) throws Exception {
    JsonNode last = run.state().tree();
    if (run.presence() == ReconcileState.Presence.DEPARTED
        && !Json.isDeleting(last)
        && run.finalizers().isGone()) {
      cleanUp(finalizer, run.bind(last), OwnerCheck.Purpose.GONE);
    }
  }

  private void remarkOnLeaving(InformerContext.Finalizer<T> finalizer) {
    stats.remark(
        "%s has left the informer's selectors. It is not cleaned up, and keeps the finalizer %s for whoever selects it next."
            .formatted(run.id(), Text.quoted(finalizer.name())));
  }

  private void cleanUp(InformerContext.Finalizer<T> finalizer, T object, OwnerCheck.Purpose purpose)
      throws Exception {
    run.beginCleanUp(purpose, finalizer.name());
    call("FINALIZE", finalizer.cleanUp(), object);
    if (earlierWriteMayLand.compareTo(Duration.ZERO) > 0) {
      run.next()
          .holdBack(
              "Not releasing "
                  + run.id()
                  + " yet, since an apply that got no answer may still be carried out.");
      run.next().after(earlierWriteMayLand);
    }
    boolean complete = run.isCleanUpComplete();
    if (purpose == OwnerCheck.Purpose.GONE) {
      return;
    } else if (!complete) {
      run.report()
          .conclude(
              run.report()
                  .notReady()
                  .orElse(
                      Verdict.bad(
                          "CleaningUp",
                          run.next().heldBack().orElse("The finalizer has not finished."))));
      return;
    } else if (purpose == OwnerCheck.Purpose.UNSELECTED) {
      run.report()
          .write(Verdict.bad("Unselected", "It has left the selectors, and was cleaned up."));
    }
    run.release(finalizer.name());
  }

  private void call(String type, Reconciler<T> method, T object) throws Exception {
    run.report().give(object);
    calls.make(
        new CallObserver.Call(type, run.id(), run.attempt()),
        () -> {
          try {
            run.handle().call(method, object);
          } catch (NextRun.Waiting quietEnd) {
            run.report().notReady(Verdict.bad("Recreating", String.valueOf(quietEnd.getMessage())));
          }
        });
  }
}
