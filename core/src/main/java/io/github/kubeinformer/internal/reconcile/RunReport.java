package io.github.kubeinformer.internal.reconcile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.resource.BuiltIns;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.report.ChildReadiness;
import io.github.kubeinformer.internal.reconcile.report.Conditions;
import io.github.kubeinformer.internal.reconcile.report.EventRecorder;
import io.github.kubeinformer.internal.reconcile.report.StatusClass;
import io.github.kubeinformer.internal.reconcile.report.Verdict;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.Memos;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.StatusWrites;
import io.github.kubeinformer.internal.reconcile.write.Writer;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * What one run says of its object in the cluster. Confined to the run, apart from {@link
 * #timedOut}.
 */
final class RunReport {

  private final RunContext run;
  private final StatusWrites statuses;
  private final EventRecorder events;
  private final StoredObject state;
  private final int attempt;
  private final @Nullable Conditions conditions;

  /** What the run's own methods have thrown, whose messages are known to quote no content. */
  private final Set<Throwable> ownFailures = Collections.newSetFromMap(new IdentityHashMap<>(1));

  private @Nullable Verdict notReady;
  private @Nullable HasMetadata given;
  private JsonNode statusAsWritten = MissingNode.getInstance();

  RunReport(RunContext run, ReconcilerPlan<?> plan, StoredObject state, int attempt) {
    this.run = run;
    this.statuses = new StatusWrites(run);
    this.events = plan.events();
    this.conditions = plan.conditions();
    this.state = state;
    this.attempt = attempt;
  }

  boolean keepsCondition() {
    return conditions != null;
  }

  void notReady(Verdict verdict) {
    notReady = requireNonNullElse(notReady, verdict);
  }

  Optional<Verdict> notReady() {
    return Optional.ofNullable(notReady);
  }

  boolean ready(HasMetadata child) {
    if (child instanceof PartialObjectMetadata) {
      throw new TerminalReconcileException(
          "Metadata alone does not show whether a child is ready. Pass what apply has returned, or"
              + " remove metadata-only.");
    }
    Class<?> model = child.getClass();
    boolean reportsProgress =
        !BuiltIns.hasGroup(Json.groupOf(requireNonNullElse(child.getApiVersion(), "")))
            && (StatusClass.declares(model, "conditions")
                || StatusClass.declares(model, "observedGeneration"));
    JsonNode json = run.binding().toJson(child);
    Optional<String> obstacle = ChildReadiness.obstacleTo(json, reportsProgress);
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
    String source =
        run.applier().application().isEmpty() ? run.applier().name() : run.applier().application();
    events.record(
        informer,
        new EventRecorder.Occurrence(
            address(), Json.metadata(state.tree(), "uid"), source, verdict),
        sendNow);
  }

  void noteOwnFailure(RuntimeException failure) {
    ownFailures.add(failure);
  }

  /** Notes the object that the method is about to get, whose status it may change. */
  void give(HasMetadata object) {
    if (keepsCondition()) {
      given = object;
      statusAsWritten = statusOf(object);
    }
  }

  /** Returns whether it sent anything. */
  @SuppressWarnings("ReferenceEquality") // It asks whether this is the method's own parameter.
  boolean updateStatus(HasMetadata object) {
    boolean sent = writeStatus(object, notReady());
    if (object == given) {
      give(object);
    }
    return sent;
  }

  /**
   * Writes the condition, in one request with what the method has changed in its object's status.
   */
  void conclude(Verdict verdict) {
    if (given != null && !statusOf(given).equals(statusAsWritten)) {
      writeStatus(given, Optional.of(verdict));
    }
    write(verdict);
  }

  private JsonNode statusOf(HasMetadata object) {
    return run.binding().toJson(object).path("status");
  }

  /**
   * Writes a status, and with it a verdict that is known. In the middle of a run, only a bad one
   * is. If the resource's schema refuses the verdict's words, the status is written without them.
   */
  private boolean writeStatus(HasMetadata object, Optional<Verdict> verdict) {
    try {
      return statuses.update(object, with(verdict));
    } catch (KubernetesClientException refusal) {
      if (refusal.getCode() != 422 || verdict.isEmpty() || !keepsCondition()) {
        throw refusal;
      }
      return statuses.update(object, with(Optional.empty()));
    }
  }

  private StatusWrites.Additions with(Optional<Verdict> verdict) {
    Conditions kept = conditions;
    return kept == null
        ? StatusWrites.Additions.NONE
        : new StatusWrites.Additions(
            kept::keepIn,
            status -> verdict.map(known -> kept.with(status, known, generation())).orElse(status));
  }

  /** Returns the verdict on a reconciler that has returned normally. */
  Verdict ofSuccess() {
    return notReady()
        .or(() -> run.next().waitsFor().map(what -> Verdict.bad("Recreating", what)))
        .or(() -> run.next().heldBack().map(why -> Verdict.bad("HeldBack", why)))
        .orElse(Verdict.RECONCILED);
  }

  void write(Verdict verdict) {
    if (conditions != null) {
      conditions.write(run.writer(), run.memos(), verdict, generation());
    }
  }

  /** A failure to report it is added to the exception, which the log then shows. */
  void failed(String reason, Throwable thrown) {
    if (conditions != null) {
      Verdict verdict = Verdict.bad(reason, describe(thrown));
      warn(verdict);
      try {
        write(verdict);
      } catch (RuntimeException unreported) {
        thrown.addSuppressed(unreported);
      }
    }
  }

  /** Runs on another thread, with a writer of its own, since the method may never return. */
  void timedOut(Writer writer, Duration limit) {
    Verdict verdict = Verdict.bad("TimedOut", "The run took longer than " + limit + ".");
    warn(verdict);
    if (conditions != null && writer.fetchPrimary().isPresent()) {
      conditions.write(writer, new Memos(Map.of()), verdict, generation());
    }
  }

  /**
   * Sends the count at attempts 1, 2, 4 and so on, so that a lasting failure costs few requests.
   */
  private void warn(Verdict verdict) {
    event(verdict, Integer.bitCount(attempt) == 1);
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
    return ownFailures.contains(thrown)
        || thrown instanceof TerminalReconcileException
        || thrown instanceof InformerNotSyncedException
        || thrown instanceof ResourceBindingException;
  }

  private Address address() {
    return run.lookup().address(requireNonNull(run.lookup().ofOwner().cache().type()), state.key());
  }

  private long generation() {
    return state.tree().at("/metadata/generation").asLong(0);
  }
}
