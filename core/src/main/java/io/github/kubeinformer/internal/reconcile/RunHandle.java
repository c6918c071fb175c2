package io.github.kubeinformer.internal.reconcile;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.reconcile.children.ChildApplier;
import io.github.kubeinformer.internal.reconcile.children.Identity;
import io.github.kubeinformer.internal.reconcile.children.Pruner;
import io.github.kubeinformer.internal.reconcile.children.Tie;
import io.github.kubeinformer.internal.reconcile.report.Verdict;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.Edits;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.WriteGuard;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;

/** What the user's method is given of its run, and how the user's code is called. Thread-safe. */
final class RunHandle implements Reconciliation {
  private final ReconcilerPlan<?> plan;
  private final Applier applier;
  private final RunContext context;
  private final WriteGuard guard;
  private final RunReport report;
  private final int attempt;
  private final ChildApplier children;
  private final Pruner pruner;
  private volatile boolean inMethod;

  RunHandle(
      ReconcilerPlan<?> plan,
      Applier applier,
      RunContext context,
      WriteGuard guard,
      RunReport report,
      int attempt) {
    this.plan = plan;
    this.applier = applier;
    this.context = context;
    this.guard = guard;
    this.report = report;
    this.attempt = attempt;
    Supplier<Identity> identity =
        SingletonSupplier.of(() -> plan.identity(applier, context.lookup()))::obtain;
    this.children = new ChildApplier(context, identity);
    this.pruner = new Pruner(context, identity, children::wants);
  }

  @Override
  public <C extends HasMetadata> C apply(C child, ApplyOption... options) {
    return writing(
        () -> children.apply(cluster(), Tie.REFERENCE, child, Set.copyOf(List.of(options))));
  }

  @Override
  public <C extends HasMetadata> C applyIn(String cluster, C child, ApplyOption... options) {
    if (plan.finalizer() == null && !List.of(options).contains(ApplyOption.RETAIN)) {
      throw new TerminalReconcileException(
          "Kubernetes does not delete what applyIn makes. Give the reconciler a finalizer that"
              + " calls pruneIn.");
    }
    C applied =
        writing(() -> children.apply(cluster, Tie.LABEL, child, Set.copyOf(List.of(options))));
    report.noteClusterOf(applied, cluster);
    return applied;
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
    deleting(
        () -> {
          if (context.ownerCheck().stage() == OwnerCheck.Stage.LIVING) {
            plan.checkNameIsUnique(applier, context.lookup(), context.owner().address().key());
          }
          pruner.prune(cluster, tie, type);
          return true;
        });
  }

  @Override
  public <R extends HasMetadata> R edit(R object, Consumer<R> change) {
    // What the user's code reads is the method's own read, and what it throws may quote anything.
    ReadTracking.Recorder ofMethod =
        plan.reads().isInRun()
            ? requireNonNull(plan.reads().current())
            : context.reads().ofMethod(true);
    Consumer<R> asMethod =
        copy ->
            recordedBy(
                ofMethod,
                () -> {
                  try {
                    change.accept(copy);
                    return true;
                  } catch (RuntimeException thrown) {
                    report.noteUsersFailure(thrown);
                    throw thrown;
                  }
                });
    return writing(() -> new Edits(context).edit(object, asMethod));
  }

  @Override
  public boolean delete(HasMetadata object) {
    return delete(object, DeletionPropagation.BACKGROUND);
  }

  @Override
  public boolean delete(HasMetadata object, DeletionPropagation propagation) {
    return deleting(() -> new Edits(context).delete(object, propagation));
  }

  @Override
  public void updateStatus(HasMetadata object) {
    writing(
        () -> {
          report.updateStatus(object);
          return true;
        });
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
    report.event(Verdict.good(reason, message), true);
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

  /** Asks the reconciler's filter, if there is one, with its reads noted. */
  boolean accepts(HasMetadata object) {
    return plan.filter() == null
        || plan.reads()
            .track(
                context.reads().ofMethod(true),
                context.reads().ofAnyRun(),
                () -> plan.accepts(object));
  }

  /** A finalizer stays after a failed deletion, even if the method catches the failure. */
  private boolean deleting(Supplier<Boolean> deletion) {
    return writing(
        () -> {
          try {
            return deletion.get();
          } catch (RuntimeException failed) {
            context.next().deleteLater();
            throw failed;
          }
        });
  }

  /** What a write reads is tracked on whichever thread it is made, and also within untracked. */
  private <R> R writing(Supplier<R> write) {
    checkInMethod();
    return guard.write(
        () -> {
          try {
            return recordedBy(context.reads().ofWrites(), write);
          } catch (RuntimeException failed) {
            report.noteOwnFailure(failed);
            throw failed;
          }
        });
  }

  private <R> R recordedBy(ReadTracking.Recorder recorder, Supplier<R> reads) {
    return plan.reads().recordedBy(recorder, reads::get);
  }

  private void checkInMethod() {
    Assert.state(inMethod, "This run has ended, since its method has returned.");
  }
}
