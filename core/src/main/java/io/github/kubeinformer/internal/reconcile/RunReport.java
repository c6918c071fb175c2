package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.report.ChildReadiness;
import io.github.kubeinformer.internal.reconcile.report.Conditions;
import io.github.kubeinformer.internal.reconcile.report.EventRecorder;
import io.github.kubeinformer.internal.reconcile.report.Verdict;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.StatusWrites;
import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What one run says of its object in the cluster. Thread-safe. */
final class RunReport {
  private final RunContext run;
  private final ReconcilerPlan<?> plan;
  private final Applier applier;
  private final StatusWrites statuses;
  private final int attempt;
  private final AtomicReference<@Nullable Verdict> notReady = new AtomicReference<>();

  /**
   * What has come out of the run's own methods, and whether its message is known to quote no
   * content.
   */
  private final Map<Throwable, Boolean> failures =
      Collections.synchronizedMap(new IdentityHashMap<>(1));

  /** The clusters of the children that were applied elsewhere, by UID. */
  private final Map<String, String> clusters = new ConcurrentHashMap<>(0);

  private volatile boolean ours;
  private volatile @Nullable HasMetadata given;

  RunReport(RunContext run, ReconcilerPlan<?> plan, Applier applier, int attempt) {
    this.run = run;
    this.plan = plan;
    this.applier = applier;
    this.statuses = new StatusWrites(run);
    this.attempt = attempt;
    this.ours = plan.filter() == null;
  }

  /** Says whether the object is known to be this reconciler's. No other gets a condition. */
  void setOurs(boolean isOurs) {
    ours = isOurs;
  }

  /** Asks the filter only whether a condition is ours to write. If it throws, none is. */
  boolean passesFilter(JsonNode state) {
    try {
      return plan.filter() == null
          || plan.accepts(run.binding().bind(state, run.lookup().ofOwner().definition().type()));
    } catch (RuntimeException undecided) {
      return false;
    }
  }

  /** An object can be handed to another controller during its run. */
  boolean isHandedOver(JsonNode state) {
    return plan.filter() != null
        && given != null
        && Json.version(state) != Json.version(run.owner().given())
        && !passesFilter(state);
  }

  boolean keepsCondition() {
    return conditions().isPresent();
  }

  void notReady(Verdict verdict) {
    notReady.compareAndSet(null, verdict);
  }

  Optional<Verdict> notReady() {
    return Optional.ofNullable(notReady.get());
  }

  void noteClusterOf(HasMetadata child, String cluster) {
    if (!cluster.equals(run.lookup().cluster())) {
      clusters.put(String.valueOf(child.getMetadata().getUid()), cluster);
    }
  }

  boolean ready(HasMetadata child) {
    if (child instanceof PartialObjectMetadata) {
      throw new TerminalReconcileException(
          "Metadata alone does not show whether a child is ready. Pass what apply has returned, or"
              + " remove metadata-only.");
    }
    JsonNode json = run.binding().toJson(child);
    String cluster = clusters.getOrDefault(Json.metadata(json, "uid"), run.lookup().cluster());
    Optional<String> obstacle =
        ChildReadiness.obstacleTo(
            json, () -> plan.subresources().isLackedBy(json, cluster, run.writer()));
    obstacle.ifPresent(
        cause ->
            notReady(
                Verdict.bad(
                    "ChildNotReady",
                    "%s %s is not ready: %s."
                        .formatted(child.getKind(), Text.quoted(Json.key(json)), cause))));
    return obstacle.isEmpty();
  }

  void event(Verdict verdict, boolean sendNow) {
    CachedInformer<?> informer = run.lookup().ofOwner();
    run.rights().needEvents(informer.id());
    String source = applier.application().isEmpty() ? applier.name() : applier.application();
    plan.events()
        .record(
            informer,
            new EventRecorder.Occurrence(run.owner().address(), run.owner().uid(), source, verdict),
            sendNow);
  }

  void noteOwnFailure(RuntimeException failure) {
    failures.putIfAbsent(failure, true);
  }

  /** Says that the user's code has thrown this within one of the run's own methods. */
  void noteUsersFailure(RuntimeException failure) {
    failures.putIfAbsent(failure, false);
  }

  /** Notes the object that the method is about to get, whose status it may change. */
  void give(HasMetadata object) {
    given = object;
  }

  /**
   * Writes a status, and with it the verdict if that is known. In the middle of a run, only a bad
   * one is.
   */
  void updateStatus(HasMetadata object) {
    writeStatus(object, notReady());
  }

  /**
   * Writes the condition, in one request with what the method has changed in its object's status.
   */
  void conclude(Verdict verdict) {
    HasMetadata object = given;
    if (object != null && keepsCondition()) {
      writeStatus(object, Optional.of(verdict));
    }
    write(verdict);
  }

  /** If the resource's schema refuses the verdict's words, the status is written without them. */
  private void writeStatus(HasMetadata object, Optional<Verdict> verdict) {
    try {
      statuses.update(object, with(verdict));
    } catch (KubernetesClientException refusal) {
      if (refusal.getCode() != 422 || verdict.isEmpty() || !keepsCondition()) {
        throw refusal;
      }
      statuses.update(object, with(Optional.empty()));
    }
  }

  private StatusWrites.Additions with(Optional<Verdict> verdict) {
    return conditions()
        .map(
            kept ->
                new StatusWrites.Additions(
                    kept::keepIn,
                    (status, object) ->
                        verdict
                            .filter(any -> !isHandedOver(object))
                            .map(
                                known ->
                                    kept.with(status, known, Json.generation(run.owner().given())))
                            .orElse(status)))
        .orElse(StatusWrites.Additions.NONE);
  }

  /** Returns the verdict on a reconciler that has returned normally. */
  Verdict ofSuccess() {
    return notReady()
        .or(() -> run.next().waitsFor().map(what -> Verdict.bad("Recreating", what)))
        .or(() -> run.next().heldBack().map(why -> Verdict.bad("HeldBack", why)))
        .orElse(Verdict.RECONCILED);
  }

  void write(Verdict verdict) {
    write(run, verdict);
  }

  /** A failure to report it is added to the exception, which the log then shows. */
  void failed(Throwable thrown) {
    String reason = run.ownerCheck().isCleaningUp() ? Verdict.CLEAN_UP_FAILED : Verdict.FAILED;
    try {
      warn(
          run,
          Verdict.failure(reason, describe(thrown), thrown instanceof TerminalReconcileException));
    } catch (RuntimeException unreported) {
      thrown.addSuppressed(unreported);
    }
  }

  /** The run's own context may no longer write. */
  void timedOut(RunContext another, Duration limit) {
    warn(another, Verdict.bad("TimedOut", "The run took longer than " + limit + "."));
  }

  /**
   * Sends the Event's count at attempts 1, 2, 4 and so on, so that a lasting failure costs few
   * requests.
   */
  private void warn(RunContext through, Verdict verdict) {
    if (keepsCondition()) {
      event(verdict, Integer.bitCount(attempt) == 1);
      write(through, verdict);
    }
  }

  private void write(RunContext through, Verdict verdict) {
    Class<? extends HasMetadata> type = run.lookup().ofOwner().definition().type();
    boolean fits = given != null;
    conditions()
        .ifPresent(
            kept ->
                kept.write(
                    through,
                    verdict,
                    this::isHandedOver,
                    object -> fits ? statuses.completed(object, type) : object.path("status")));
  }

  private Optional<Conditions> conditions() {
    return Optional.ofNullable(ours ? plan.conditions() : null);
  }

  /** The message of any other exception could hold anything, a Secret's content included. */
  private String describe(Throwable thrown) {
    Throwable cause = thrown.getCause();
    if (isOwn(thrown)) {
      return String.valueOf(thrown.getMessage());
    }
    return thrown.getClass().getName()
        + (cause != null && isOwn(cause) ? ". " + cause.getMessage() : "");
  }

  private boolean isOwn(Throwable thrown) {
    return failures.getOrDefault(thrown, false)
        || thrown instanceof TerminalReconcileException
        || thrown instanceof InformerNotSyncedException
        || thrown instanceof ResourceBindingException;
  }
}
