package io.github.kubeinformer.internal.reconcile.write;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Timer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What one object's runs have written that the caches may not have yet. It keeps those writes from
 * causing a run, and holds the next run until they are seen. Thread-safe.
 */
public final class OwnWrites {
  /** One cache's catching up with one object, since a reading of the timer. */
  public record Awaited(
      CachedInformer<?> informer, Address object, CompletableFuture<Void> seen, long since) {
    @Override
    public String toString() {
      return informer + " does not have the latest state of " + object + " yet";
    }
  }

  /** One request that changes one object. */
  static final class Write {
    private final String kind;
    private final ObjectId object;

    /** Its event can come before its reply, so until that comes nothing about the object counts. */
    private @Nullable List<Cause> held = new ArrayList<>(0);

    private long version = -1;
    private boolean removes;

    private Write(String kind, ObjectId object) {
      this.kind = kind;
      this.object = object;
    }

    private boolean explains(Cause cause) {
      return cause.isDeletion() ? removes : version >= 0 && cause.version() == version;
    }
  }

  private final Timer timer;
  private final Runnable whenSeen;
  private final Executor executor;

  // Guarded by this.
  private final List<Write> writes = new ArrayList<>(0);
  private final List<Awaited> awaited = new ArrayList<>(0);
  private final Set<Address> unanswered = new HashSet<>(0);

  /** {@code whenSeen} runs on the executor each time that something awaited has come. */
  public OwnWrites(Timer timer, Executor executor, Runnable whenSeen) {
    this.timer = timer;
    this.executor = executor;
    this.whenSeen = whenSeen;
  }

  synchronized Write begin(String kind, ObjectId object) {
    Write write = new Write(kind, object);
    writes.add(write);
    return write;
  }

  /**
   * Returns the causes that came during the write and are not its own.
   *
   * @param version the object's after it; -1 if it failed
   * @param seen completes when all caches have it
   */
  public List<Cause> end(Write write, long version, boolean removes, CompletableFuture<Void> seen) {
    List<Cause> foreign;
    synchronized (this) {
      write.version = version;
      write.removes = removes;
      foreign =
          requireNonNull(write.held).stream().filter(cause -> !write.explains(cause)).toList();
      write.held = null;
    }
    Stages.onDone(seen, failure -> executor.execute(() -> forget(write)));
    return foreign;
  }

  /** Holds the next run until the future is done. */
  void await(CachedInformer<?> informer, Address object, CompletableFuture<Void> seen) {
    if (!seen.isDone()) {
      synchronized (this) {
        awaited.add(new Awaited(informer, object, seen, timer.nanos()));
      }
      Stages.onDone(seen, failure -> executor.execute(whenSeen));
    }
  }

  /** Runs a task with no lock held. */
  void soon(Runnable task) {
    executor.execute(task);
  }

  /** Tells whether a cause is dealt with here. */
  public synchronized boolean absorbs(Cause cause) {
    List<Write> ofThatObject =
        writes.stream().filter(write -> cause.isAbout(write.kind, write.object)).toList();
    return ofThatObject.stream().anyMatch(write -> write.explains(cause))
        || ofThatObject.stream().anyMatch(write -> write.held != null && write.held.add(cause));
  }

  /** Returns what the next run has to wait for, the oldest first. */
  public synchronized List<Awaited> awaited() {
    awaited.removeIf(wait -> wait.seen().isDone());
    return List.copyOf(awaited);
  }

  /** Notes a write that may or may not have been carried out. */
  synchronized void noteUnanswered(Address object) {
    unanswered.add(object);
  }

  synchronized List<Address> unanswered() {
    return List.copyOf(unanswered);
  }

  synchronized void settled(Address object) {
    unanswered.remove(object);
  }

  public synchronized boolean isEmpty() {
    return writes.isEmpty() && unanswered.isEmpty() && awaited().isEmpty();
  }

  private void forget(Write write) {
    synchronized (this) {
      writes.remove(write);
    }
    whenSeen.run();
  }
}
