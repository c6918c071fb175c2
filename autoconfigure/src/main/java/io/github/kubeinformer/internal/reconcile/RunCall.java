package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.dispatch.Outcome;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.subscription.CallObserver;
import io.github.kubeinformer.internal.subscription.Delivery;
import io.github.kubeinformer.internal.subscription.HandlerPlan;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.aopalliance.intercept.Invocation;
import tools.jackson.databind.JsonNode;

/**
 * One turn of one object: decides between the reconciler and the finalizer, and calls it.
 *
 * @param <T> the bound type
 */
final class RunCall<T extends HasMetadata> implements Delivery.Call {
  /** A conflict that comes back this often is not the cache's lagging. */
  private static final int MOST_QUIET_CONFLICTS = 5;

  private final ReconcilerPlan<T> plan;
  private final Run<T> run;
  private final HandlerPlan.Observing observing;
  private final Consumer<Outcome> whenFinished;

  RunCall(
      ReconcilerPlan<T> plan,
      Run<T> run,
      HandlerPlan.Observing observing,
      Consumer<Outcome> whenFinished) {
    this.plan = plan;
    this.run = run;
    this.observing = observing;
    this.whenFinished = whenFinished;
  }

  @Override
  public Optional<Invocation> bind() {
    InformerContext.Finalizer<T> finalizer = plan.finalizer();
    if (finalizer != null && run.hasDeparted()) {
      return Optional.of(() -> run.within(() -> seeOff(finalizer)));
    }
    return run.informer()
        .stored()
        .decoder()
        .tryDecode(run.state())
        .filter(
            object ->
                !object.isMarkedForDeletion()
                    || (finalizer != null && object.hasFinalizer(finalizer.name())))
        .map(object -> () -> run.within(() -> reconcileOrFinalize(object)));
  }

  @Override
  public String describe() {
    return run.id().toString();
  }

  @Override
  public Outcome judge(Throwable thrown) {
    run.noteFailure(thrown);
    if (thrown instanceof TerminalReconcileException) {
      return Outcome.HOPELESS;
    } else if (thrown instanceof KubernetesClientException refusal
        && refusal.getCode() == 409
        && run.attempt() <= MOST_QUIET_CONFLICTS) {
      Status status = Objects.requireNonNullElseGet(refusal.getStatus(), Status::new);
      if (!"AlreadyExists".equals(status.getReason())) {
        run.noteConflictOn(status.getDetails() == null ? null : status.getDetails().getName());
        return Outcome.CONFLICT;
      }
    }
    return Outcome.FAILED;
  }

  @Override
  public void finish(Outcome outcome, boolean givenUp) {
    whenFinished.accept(outcome);
  }

  private void reconcileOrFinalize(T object) throws Exception {
    InformerContext.Finalizer<T> finalizer = plan.finalizer();
    if (finalizer != null && object.isMarkedForDeletion()) {
      cleanUp(finalizer, object);
    } else if (finalizer != null && !object.hasFinalizer(finalizer.name())) {
      call("RECONCILE", plan.reconciler(), run.bind(run.finalizers().add(finalizer.name())));
    } else {
      call("RECONCILE", plan.reconciler(), object);
    }
  }

  /** A watch does not say whether an object was deleted or has only left a selector. */
  private void seeOff(InformerContext.Finalizer<T> finalizer) throws Exception {
    JsonNode last = run.state().tree();
    Optional<JsonNode> live = run.finalizers().fetch();
    if (live.isEmpty() && !Json.isDeleting(last) && run.finalizers().isGone()) {
      // The server passes over a finalizer that is added while it handles a deletion.
      call("FINALIZE", finalizer.cleanUp(), run.bind(last));
    } else if (live.isPresent()
        && Finalizers.holds(live.get(), Json.metadata(last, "uid"), finalizer.name())
        && !Kinds.covers(run.informer(), live.get(), true)) {
      cleanUp(finalizer, run.bind(live.get()));
    }
  }

  private void cleanUp(InformerContext.Finalizer<T> finalizer, T object) throws Exception {
    call("FINALIZE", finalizer.cleanUp(), object);
    run.release(finalizer.name());
  }

  private void call(String type, Reconciler<T> method, T object) throws Exception {
    observing.observe(
        new CallObserver.Call(type, run.id(), run.attempt()),
        () -> run.tracking(() -> method.reconcile(object, run)));
  }
}
