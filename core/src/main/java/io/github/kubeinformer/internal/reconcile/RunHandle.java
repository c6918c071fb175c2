package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.reconcile.children.ChildApplier;
import io.github.kubeinformer.internal.reconcile.children.Pruner;
import io.github.kubeinformer.internal.reconcile.children.Siblings;
import io.github.kubeinformer.internal.reconcile.children.Tie;
import io.github.kubeinformer.internal.reconcile.report.Verdict;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.WriteGuard;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.util.Assert;

/** What the user's method is given of its run. Confined to the run, apart from its Events. */
final class RunHandle implements Reconciliation {

  private final ReconcilerPlan<?> plan;
  private final RunContext context;
  private final WriteGuard guard;
  private final RunReport report;
  private final int attempt;
  private final ChildApplier children;
  private final Pruner pruner;
  private volatile boolean inMethod;

  RunHandle(
      ReconcilerPlan<?> plan,
      ObjectId object,
      RunContext context,
      WriteGuard guard,
      RunReport report,
      int attempt) {
    this.plan = plan;
    this.context = context;
    this.guard = guard;
    this.report = report;
    this.attempt = attempt;
    Siblings siblings =
        new Siblings(
            context.applier(),
            plan.application(),
            plan.isDeclared(),
            plan.finalizer() == null ? "" : plan.finalizer().name(),
            () -> plan.siblingsFor(object, context.lookup()));
    this.children = new ChildApplier(context, siblings);
    this.pruner = new Pruner(context, siblings, children::wants);
  }

  @Override
  public <C extends HasMetadata> C apply(C child, ApplyOption... options) {
    return acting(
        () -> children.apply(cluster(), Tie.REFERENCE, child, Set.copyOf(List.of(options))));
  }

  @Override
  public <C extends HasMetadata> C applyIn(String cluster, C child, ApplyOption... options) {
    if (plan.finalizer() == null && !List.of(options).contains(ApplyOption.RETAIN)) {
      throw new TerminalReconcileException(
          "Kubernetes does not delete what applyIn makes. Give the reconciler a finalizer that"
              + " calls pruneIn.");
    }
    return acting(() -> children.apply(cluster, Tie.LABEL, child, Set.copyOf(List.of(options))));
  }

  @Override
  public void prune(Class<? extends HasMetadata> type) {
    prune(cluster(), Tie.REFERENCE, type);
  }

  @Override
  public void pruneIn(String cluster, Class<? extends HasMetadata> type) {
    prune(cluster, Tie.LABEL, type);
  }

  private void prune(String cluster, Tie tie, Class<? extends HasMetadata> type) {
    acting(
        () -> {
          try {
            pruner.prune(cluster, tie, type);
            return true;
          } catch (RuntimeException failed) {
            context.next().pruneLater();
            throw failed;
          }
        });
  }

  @Override
  public void updateStatus(HasMetadata object) {
    acting(() -> report.updateStatus(object));
  }

  @Override
  public boolean ready(HasMetadata child) {
    checkInMethod();
    return report.ready(child);
  }

  @Override
  public void notReady(String reason, String message) {
    checkInMethod();
    report.notReady(Verdict.bad(reason, message));
  }

  @Override
  public void event(String reason, String message) {
    report.event(new Verdict(true, reason, message), true);
  }

  @Override
  public void warning(String reason, String message) {
    report.event(Verdict.bad(reason, message), true);
  }

  @Override
  public void againAfter(Duration delay) {
    checkInMethod();
    Assert.isTrue(delay.toDays() <= 365, "A delay must be at most 365 days.");
    context.next().after(delay.isNegative() ? Duration.ZERO : delay);
  }

  @Override
  public <R> R untracked(Supplier<R> reads) {
    return recordedBy(context.reads().ofMethod(false), reads);
  }

  @Override
  public int attempt() {
    return attempt;
  }

  @Override
  public String cluster() {
    return context.lookup().cluster();
  }

  /** Calls the user's method, with its reads noted. */
  <T extends HasMetadata> void call(Reconciler<T> method, T object) throws Exception {
    inMethod = true;
    try {
      plan.reads()
          .track(
              context.reads().ofMethod(true),
              context.reads().ofAnyRun(),
              () -> {
                method.reconcile(object, this);
                return true;
              });
    } finally {
      context.reads().end();
      inMethod = false;
    }
  }

  /** What a write reads is tracked on whichever thread it is made, and also within untracked. */
  private <R> R acting(Supplier<R> write) {
    checkInMethod();
    guard.check();
    try {
      return recordedBy(context.reads().ofWrites(), write);
    } catch (RuntimeException failed) {
      report.noteOwnFailure(failed);
      throw failed;
    }
  }

  private <R> R recordedBy(ReadTracking.Recorder recorder, Supplier<R> reads) {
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
