package io.github.kubeinformer.internal.tracking;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Knows which threads are in a run, and passes their reads on. Thread-safe. */
public final class ReadTracking {
  /** Hears of one run's reads. */
  public interface Recorder {
    /** Called before the read is made, which it may refuse by throwing. */
    void note(ReadSource source, Read read);

    /** A read has left out an object that it found. */
    void noteGap(Gap gap);
  }

  /** Not a ThreadLocal, which would cost each virtual thread that reads a view a map of its own. */
  private final Map<Thread, Recorder> recorders = new ConcurrentHashMap<>();

  /** Tells whether this thread is in a run. */
  public boolean isTracking() {
    return current() != null;
  }

  /** Has the run on this thread, if there is one, depend on a read that is about to be made. */
  public void note(ReadSource source, Selection selection, Lens lens) {
    Recorder run = current();
    if (run != null) {
      run.note(source, new Read(selection, lens));
    }
  }

  /** Returns that of the run on this thread, if there is one. */
  public @Nullable Recorder current() {
    // A thread's hash can take a call into the JVM, which costs more than a view's lookup.
    return recorders.isEmpty() ? null : recorders.get(Thread.currentThread());
  }

  /** Gives this thread a recorder, or none, and returns the one that it had. */
  public @Nullable Recorder swap(@Nullable Recorder recorder) {
    Thread thread = Thread.currentThread();
    return recorder == null ? recorders.remove(thread) : recorders.put(thread, recorder);
  }
}
