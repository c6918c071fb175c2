package io.github.kubeinformer.internal.informer.tracking;

import static java.util.Objects.requireNonNullElse;

import io.github.kubeinformer.internal.support.Threads;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/**
 * Knows which run a thread works for, and passes the thread's reads on to that run. Thread-safe.
 *
 * <p>A fork-join thread, or a thread that some run has started, may be working for any run. Its
 * reads count for all runs in progress, since a spare run is harmless and a missed one is not.
 */
public final class ReadTracking {

  /** Hears of one run's reads. */
  public interface Recorder {
    /** Called before the read is made, which it may refuse by throwing. */
    void note(ReadSource source, Read read);

    /** A read has left out an object that it found. */
    void noteGap(Gap gap);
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
  }

  private static final Recorder NO_RUN = new ForAll(Set.of());

  private final Set<Recorder> inProgress = ConcurrentHashMap.newKeySet();
  private final Recorder anyRun = new ForAll(inProgress);
  private volatile boolean used;

  @SuppressWarnings("ThreadLocalUsage") // Each application in a JVM has runs of its own.
  private final ThreadLocal<@Nullable Recorder> recorders =
      new InheritableThreadLocal<>() {
        @Override
        protected @Nullable Recorder childValue(@Nullable Recorder ofParent) {
          return ofParent == null || ofParent == NO_RUN ? null : anyRun;
        }
      };

  /**
   * Calls a run's method on this thread.
   *
   * @param own hears of the reads that are known to be this run's
   * @param possiblyOwn hears of the reads that may be any run's
   */
  public void track(Recorder own, Recorder possiblyOwn, Callable<?> method) throws Exception {
    used = true;
    inProgress.add(possiblyOwn);
    Recorder before = swap(own);
    try {
      method.call();
    } finally {
      swap(before);
      inProgress.remove(possiblyOwn);
    }
  }

  /** Returns a task that works for the same run as this thread does now, or for none. */
  public Runnable carryInto(Runnable task) {
    if (!used) {
      return task;
    }
    Recorder run = requireNonNullElse(current(), NO_RUN);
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
    return run != null && !(run instanceof ForAll);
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
    if (inProgress.isEmpty()) {
      return null;
    }
    Recorder run = recorders.get();
    if (run == null) {
      return Thread.currentThread() instanceof ForkJoinWorkerThread ? anyRun : null;
    }
    // A run can also cause one of the library's own threads to be started.
    return run == NO_RUN || (run == anyRun && Threads.isOwn(Thread.currentThread())) ? null : run;
  }

  /** Gives this thread a recorder, or none, and returns the one that it had. */
  public @Nullable Recorder swap(@Nullable Recorder recorder) {
    Recorder before = recorders.get();
    if (recorder == null) {
      recorders.remove();
    } else {
      recorders.set(recorder);
    }
    return before;
  }
}
