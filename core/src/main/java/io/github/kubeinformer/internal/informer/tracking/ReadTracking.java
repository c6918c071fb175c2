package io.github.kubeinformer.internal.informer.tracking;

import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Threads;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Knows which run a thread works for, and passes the thread's reads on to that run. A call of a
 * derived view's function, or of a wait's supplier, is tracked as a run is. Thread-safe.
 *
 * <p>A fork-join thread, or a thread that some run has started, may be working for any run. Its
 * reads count for all runs in progress, since a spare run is harmless and a missed one is not. The
 * threads of other pools count only for functions and suppliers. Those calls are brief, whereas a
 * run lasts long enough to come to depend on all that a busy pool reads.
 */
public final class ReadTracking {

  /** Hears of one run's reads. */
  public interface Recorder {
    /** Called before the read is made, which it may refuse by throwing. */
    void note(ReadSource source, Read read);

    /** A read has left out an object that it found. */
    void noteGap(Gap gap);

    /** A read has given the caller an object in this state. */
    default void noteFound(StoredObject object) {}

    /** A read throws, since its source has neither synced nor failed yet. */
    default void noteTooEarly(ReadSource source) {}

    /** Called before a wait begins, which it may refuse by throwing. */
    default void noteWait(String method) {}

    /** Tells whether this is a reconciler's run, which may write, and not some other call. */
    default boolean isRun() {
      return true;
    }
  }

  /** Code whose reads are recorded. */
  public interface Code<R extends @Nullable Object, E extends Exception> {
    R run() throws E;
  }

  /** A projection or an index function has read an informer or a view, or has begun a wait. */
  public static final class Refusal extends IllegalStateException {
    private static final long serialVersionUID = 1;

    Refusal(String message) {
      super(message);
    }
  }

  /** Stands for code that runs only when its own object changes. */
  private record Refusing(String what) implements Recorder {
    @Override
    public void note(ReadSource source, Read read) {
      throw new Refusal(
          StringUtils.capitalize(what)
              + " may not read an informer or a view. It runs again only when its own object"
              + " changes, so its result would go stale. Use derive, whose function may read"
              + " anything.");
    }

    @Override
    public void noteWait(String method) {
      throw new Refusal(
          StringUtils.capitalize(what)
              + " may not call "
              + method
              + ", since the watch waits for it.");
    }

    @Override
    public void noteGap(Gap gap) {}
  }

  /** Passes reads on to each of some runs. */
  private static final class ForAll implements Recorder {
    private final Set<Recorder> runs;

    ForAll(Set<Recorder> runs) {
      this.runs = runs;
    }

    @Override
    public void note(ReadSource source, Read read) {
      runs.forEach(run -> run.note(source, read));
    }

    @Override
    public void noteGap(Gap gap) {
      runs.forEach(run -> run.noteGap(gap));
    }

    @Override
    public void noteFound(StoredObject object) {
      runs.forEach(run -> run.noteFound(object));
    }

    @Override
    public void noteTooEarly(ReadSource source) {
      runs.forEach(run -> run.noteTooEarly(source));
    }

    @Override
    public boolean isRun() {
      return false;
    }
  }

  private static final Recorder NO_RUN = new ForAll(Set.of());

  private final Set<Recorder> inProgress = ConcurrentHashMap.newKeySet();
  private final Recorder anyRun = new ForAll(inProgress);
  private final Set<Recorder> briefInProgress = ConcurrentHashMap.newKeySet();
  private final Recorder anyBriefCall = new ForAll(briefInProgress);
  private volatile boolean used;
  private volatile Runnable beforeFirstCall = () -> {};

  /** How many calls have a recorder. While there is none, a read costs one look at this. */
  private final AtomicInteger calls = new AtomicInteger();

  @SuppressWarnings("ThreadLocalUsage") // Each application in a JVM has runs of its own.
  private final ThreadLocal<@Nullable Recorder> recorders =
      new InheritableThreadLocal<>() {
        @Override
        protected @Nullable Recorder childValue(@Nullable Recorder ofParent) {
          return ofParent == null || ofParent == NO_RUN || ofParent instanceof Refusing
              ? null
              : anyRun;
        }
      };

  /**
   * Calls a run's method on this thread.
   *
   * @param own hears of the reads that are known to be this run's
   * @param possiblyOwn hears of the reads that may be any run's
   */
  public <R extends @Nullable Object, E extends Exception> R track(
      Recorder own, Recorder possiblyOwn, Code<R, E> method) throws E {
    if (!used) {
      beforeFirstCall.run();
      used = true;
    }
    inProgress.add(possiblyOwn);
    if (!own.isRun()) {
      briefInProgress.add(possiblyOwn);
    }
    try {
      return recordedBy(own, method);
    } finally {
      briefInProgress.remove(possiblyOwn);
      inProgress.remove(possiblyOwn);
    }
  }

  /** Calls code on this thread, whose reads throw. {@code what} names it, as in "index 'port'". */
  public <R extends @Nullable Object> R refusingReads(String what, Supplier<R> code) {
    return recordedBy(new Refusing(what), code::get);
  }

  /** Throws if this thread works for code that may not wait. */
  public void noteWait(String method) {
    Recorder call = current();
    if (call != null) {
      call.noteWait(method);
    }
  }

  /** See {@link Recorder#noteTooEarly}. */
  public void noteTooEarly(ReadSource source) {
    Recorder call = current();
    if (call != null) {
      call.noteTooEarly(source);
    }
  }

  /** Sets what must be done before any call is tracked. Several threads may do it at once. */
  public void beforeFirstCall(Runnable preparation) {
    beforeFirstCall = preparation;
  }

  /** Returns a task that works for the same run as this thread does now, or for none. */
  public Runnable carryInto(Runnable task) {
    Recorder current = current();
    Recorder run = current == null || current instanceof Refusing ? NO_RUN : current;
    return () -> {
      Recorder before = swap(run);
      try {
        task.run();
      } finally {
        swap(before);
      }
    };
  }

  /** Tells whether this thread's reads count for some run. */
  public boolean isTracking() {
    return current() != null;
  }

  /** Tells whether this thread is known to work for one particular run. */
  public boolean isInRun() {
    Recorder run = current();
    return run != null && run.isRun();
  }

  /** Has the runs that this thread may work for depend on a read that is about to be made. */
  public void note(ReadSource source, Selection selection, Lens lens) {
    Recorder run = current();
    if (run != null) {
      run.note(source, new Read(selection, lens));
    }
  }

  /** Returns null if this thread works for no run. */
  public @Nullable Recorder current() {
    if (calls.get() == 0) {
      return null;
    }
    Recorder run = recorders.get();
    if (run == null && Thread.currentThread() instanceof ForkJoinWorkerThread) {
      return anyRun;
    } else if (run == null) {
      return !briefInProgress.isEmpty() && Threads.isInAnotherPool() ? anyBriefCall : null;
    }
    // A run can also cause one of the library's own threads to be started.
    return run == NO_RUN || (run == anyRun && Threads.isOwn(Thread.currentThread())) ? null : run;
  }

  /** Calls code on this thread with another recorder. */
  public <R extends @Nullable Object, E extends Exception> R recordedBy(
      Recorder recorder, Code<R, E> code) throws E {
    calls.incrementAndGet();
    Recorder before = swap(recorder);
    try {
      return code.run();
    } finally {
      swap(before);
      calls.decrementAndGet();
    }
  }

  /** Gives this thread a recorder, or none, and returns the one that it had. */
  private @Nullable Recorder swap(@Nullable Recorder recorder) {
    Recorder before = recorders.get();
    if (recorder == null) {
      recorders.remove();
    } else {
      recorders.set(recorder);
    }
    return before;
  }
}
