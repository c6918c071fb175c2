package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.dispatch.Job;
import io.github.kubeinformer.internal.dispatch.Outcome;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.resource.ObjectId;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.tracking.ReadTracking;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;

/**
 * One run, as the user's method has it. Confined to its thread, but for the end of its time.
 *
 * @param <T> the bound type
 */
final class Run<T extends HasMetadata> implements Reconciliation {
  private final ReconcilerPlan<T> plan;
  private final CachedInformer<T> informer;
  private final ObjectId id;
  private final StoredObject state;
  private final boolean departed;
  private final Dependencies dependencies;
  private final int attempt;
  private final Binding binding;
  private final Allowance allowance;
  private final Memos memos;
  private final Writer writer;
  private final Children children;
  private final StatusWrites statuses;
  private @Nullable Duration again;
  private String failure = "";
  private volatile boolean releasing;
  private volatile boolean inMethod;

  /** Call under the delivery's lock. */
  Run(
      ReconcilerPlan<T> plan,
      Venue<T> venue,
      Subject subject,
      OwnWrites writes,
      int attempt,
      BooleanSupplier owned,
      Timer timer) {
    this.plan = plan;
    this.informer = venue.informer();
    this.id = subject.id();
    this.state = subject.state();
    this.departed = subject.hasDeparted();
    this.dependencies = subject.dependencies();
    this.attempt = attempt;
    this.binding = new Binding(informer.cluster().mapper());
    this.allowance = new Allowance(owned, plan.options().timeout(), timer);
    this.memos = new Memos(subject.memos());
    this.writer = new Writer(venue, state, writes, allowance, subject);
    this.children = new Children(venue, writer, binding, memos);
    this.statuses = new StatusWrites(venue, writer, binding, memos);
  }

  @Override
  public <C extends HasMetadata> C apply(C child) {
    return acting(() -> children.apply(cluster(), OwnerMark.REFERENCE, child));
  }

  @Override
  public <C extends HasMetadata> C applyIn(String cluster, C child) {
    if (plan.finalizer() == null) {
      throw new TerminalReconcileException(
          "Kubernetes does not delete what applyIn makes. Give the reconciler a finalizer that"
              + " calls pruneIn.");
    }
    return acting(() -> children.apply(cluster, OwnerMark.LABEL, child));
  }

  @Override
  public void prune(Class<? extends HasMetadata> type) {
    acting(() -> children.prune(cluster(), OwnerMark.REFERENCE, type));
  }

  @Override
  public void pruneIn(String cluster, Class<? extends HasMetadata> type) {
    acting(() -> children.prune(cluster, OwnerMark.LABEL, type));
  }

  @Override
  public void updateStatus(HasMetadata object) {
    acting(() -> statuses.update(object));
  }

  @Override
  public void againAfter(Duration delay) {
    checkInMethod();
    Assert.isTrue(delay.toDays() <= 365, "A delay must be at most 365 days.");
    Duration soonest = delay.isNegative() ? Duration.ZERO : delay;
    again = again == null ? soonest : Collections.min(List.of(again, soonest));
  }

  @Override
  public <R> R untracked(Supplier<R> reads) {
    return recordedBy(null, reads);
  }

  @Override
  public int attempt() {
    return attempt;
  }

  @Override
  public String cluster() {
    return id.cluster();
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

  boolean hasDeparted() {
    return departed;
  }

  Finalizers finalizers() {
    return new Finalizers(writer);
  }

  @SuppressWarnings("unchecked") // It is the informer's own type.
  T bind(JsonNode object) {
    return (T) binding.bind(object, informer.definition().type());
  }

  /** Does all of the run's work, within its time. */
  void within(Job.Invocation work) throws Exception {
    allowance.spendOn(work);
  }

  /** Calls the user's method, with its reads noted. */
  void tracking(Job.Invocation method) throws Exception {
    inMethod = true;
    plan.reads().swap(dependencies::note);
    try {
      method.run();
    } finally {
      plan.reads().swap(null);
      inMethod = false;
    }
  }

  void release(String finalizer) {
    releasing = true;
    try {
      finalizers().remove(finalizer);
    } catch (RuntimeException failed) {
      releasing = false;
      throw failed;
    }
    again = null;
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
    if (!writer.awaitsNewerState() && state.key().name().equals(name)) {
      writer.awaitNewerState(writer.primary());
    }
  }

  boolean awaitsNewerState() {
    return writer.awaitsNewerState();
  }

  Optional<Duration> again() {
    return Optional.ofNullable(again);
  }

  Map<Address, WriteMemo> memos(boolean succeeded) {
    return memos.forNextRun(succeeded);
  }

  String describe(Outcome outcome) {
    return switch (outcome) {
      case SUCCEEDED -> releasing ? "finalized" : "succeeded";
      case FAILED -> "failed with " + failure + " at attempt " + attempt;
      case HOPELESS -> "failed for good with " + failure;
      case CONFLICT -> "met a conflict";
      case SKIPPED -> "skipped: it is being deleted, or does not fit its class";
      case NOT_CALLED -> "stopped before it began";
    };
  }

  /** What a write reads is tracked on whichever thread it is made, and also within untracked. */
  private <R> R acting(Supplier<R> write) {
    checkInMethod();
    allowance.check();
    return recordedBy(dependencies::note, write);
  }

  private <R> R recordedBy(ReadTracking.@Nullable Recorder recorder, Supplier<R> reads) {
    ReadTracking.Recorder before = plan.reads().swap(recorder);
    try {
      return reads.get();
    } finally {
      plan.reads().swap(before);
    }
  }

  private void checkInMethod() {
    Assert.state(inMethod, "This run has ended, since its method has returned.");
  }
}
