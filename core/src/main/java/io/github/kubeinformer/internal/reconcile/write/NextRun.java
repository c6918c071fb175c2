package io.github.kubeinformer.internal.reconcile.write;

import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one run has found out about the next one. Confined to the run. */
public final class NextRun {

  /** Ends a run that would act on too old a picture. Another follows, and nothing is logged. */
  public static final class Outdated extends KubernetesClientException {
    private static final long serialVersionUID = 1;

    private Outdated(String message) {
      super(
          message,
          409,
          new StatusBuilder().withCode(409).withReason("Conflict").withMessage(message).build());
    }
  }

  /** Ends a run that cannot go on until something else has happened, which will cause another. */
  public static final class Waiting extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Waiting(String message) {
      super(message, null, false, false);
    }
  }

  private final DependencyIndex.Dependent object;
  private @Nullable String waitsFor;
  private @Nullable Duration delay;
  private @Nullable String heldBack;
  private boolean polls;
  private boolean unfinished;

  public NextRun(DependencyIndex.Dependent object) {
    this.object = object;
  }

  /** The earliest counts. */
  public void after(Duration wait) {
    delay = delay == null ? wait : Collections.min(List.of(delay, wait));
    unfinished = true;
  }

  /** Asks for a run now and then, for something whose change no informer would show. */
  public void poll() {
    polls = true;
  }

  /** Asks for a run as soon as the caches have what is awaited. */
  void repeat(String what, String why) {
    unfinished = true;
    object.changed(Cause.of(what, why));
  }

  /** The same, and returns what ends this run. */
  public Outdated repeatInstead(String what, String why) {
    repeat(what, why);
    return new Outdated(what + " " + why + ", so this run ends, and another follows.");
  }

  /** Returns what ends this run quietly. The words are a sentence about what it waits for. */
  public Waiting waitInstead(String words) {
    unfinished = true;
    waitsFor = words;
    return new Waiting(words);
  }

  public Optional<String> waitsFor() {
    return Optional.ofNullable(waitsFor);
  }

  /** Says that something was left undone, and why. The first reason counts. */
  public void holdBack(String why) {
    heldBack = Objects.requireNonNullElse(heldBack, why);
    unfinished = true;
  }

  /** Says that a prune has not come to its end, although the method may return normally. */
  public void pruneLater() {
    unfinished = true;
    polls = true;
  }

  /** Tells whether the run has left something to a later one, so that a finalizer must stay. */
  public boolean isUnfinished() {
    return unfinished;
  }

  public Optional<Duration> delay() {
    return Optional.ofNullable(delay);
  }

  public boolean polls() {
    return polls;
  }

  public Optional<String> heldBack() {
    return Optional.ofNullable(heldBack);
  }
}
