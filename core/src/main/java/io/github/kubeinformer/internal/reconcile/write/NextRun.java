package io.github.kubeinformer.internal.reconcile.write;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one run has found out about the next one. Thread-safe. */
public final class NextRun {
  /** Ends a run that cannot go on yet. It is no failure, and another run follows. */
  public static final class EarlyEnd extends KubernetesClientException {
    private static final long serialVersionUID = 1;

    private EarlyEnd(String message) {
      super(
          message,
          409,
          new StatusBuilder().withCode(409).withReason("Conflict").withMessage(message).build());
    }
  }

  private final DependencyIndex.Dependent owner;

  // Guarded by this.
  private @Nullable String waitsFor;
  private @Nullable Duration delay;
  private Duration pause = Duration.ZERO;
  private @Nullable String heldBack;
  private @Nullable String leftAlone;
  private boolean polls;
  private boolean unfinished;

  public NextRun(DependencyIndex.Dependent owner) {
    this.owner = owner;
  }

  /** The earliest counts. */
  public synchronized void after(Duration wait) {
    delay = delay == null ? wait : Collections.min(List.of(delay, wait));
    unfinished = true;
  }

  /** Says for how long the server has asked a failed run to wait. */
  synchronized void notBefore(Duration wait) {
    pause = Collections.max(List.of(pause, wait));
  }

  /** Asks for a run now and then, for something whose change no informer would show. */
  public synchronized void poll() {
    polls = true;
  }

  void causedBy(Cause change) {
    owner.changed(change);
  }

  /** Asks for a run as soon as the caches have what is awaited. */
  public void repeat(Object what, String why) {
    synchronized (this) {
      unfinished = true;
    }
    causedBy(Cause.of(what.toString(), why));
  }

  /** The same, and returns what ends this run. */
  public EarlyEnd repeatInstead(Object what, String why) {
    repeat(what, why);
    return new EarlyEnd(what + " " + why + ", so this run ends, and another follows.");
  }

  /** Returns what ends this run until something that it has read changes. The words say what. */
  public synchronized EarlyEnd waitInstead(String words) {
    unfinished = true;
    waitsFor = words;
    return new EarlyEnd(words);
  }

  public synchronized Optional<String> waitsFor() {
    return Optional.ofNullable(waitsFor);
  }

  /** Says that something was left undone, and why. The first reason counts. */
  public synchronized void holdBack(String why) {
    heldBack = requireNonNullElse(heldBack, why);
    unfinished = true;
  }

  /** Tells of something that no run will do, and a person has to decide. The first counts. */
  public synchronized void leaveAlone(String why) {
    leftAlone = requireNonNullElse(leftAlone, why);
  }

  /** Says that a deletion has not been made, although the method may return normally. */
  public synchronized void deleteLater() {
    unfinished = true;
    polls = true;
  }

  /** Tells whether the run has left something to a later one, so that a finalizer must stay. */
  public synchronized boolean isUnfinished() {
    return unfinished;
  }

  public synchronized Optional<Duration> delay() {
    return Optional.ofNullable(delay);
  }

  public synchronized Duration pause() {
    return pause;
  }

  public synchronized boolean polls() {
    return polls;
  }

  public synchronized Optional<String> heldBack() {
    return Optional.ofNullable(heldBack);
  }

  public synchronized Optional<String> leftAlone() {
    return Optional.ofNullable(leftAlone);
  }
}
