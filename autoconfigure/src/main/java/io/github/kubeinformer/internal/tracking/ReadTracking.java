package io.github.kubeinformer.internal.tracking;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Knows which threads are in a run, and passes their reads on. Thread-safe. */
public final class ReadTracking {
  /** Is told of each read before it is made. */
  public interface Recorder {
    void note(Dependents of, Read read);
  }

  /** Not a ThreadLocal, which would cost each virtual thread that reads a view a map of its own. */
  private final Map<Thread, Recorder> recorders = new ConcurrentHashMap<>();

  /** Tells whether this thread is in a run. */
  public boolean isTracking() {
    return current() != null;
  }

  /** Has the run on this thread, if there is one, depend on a read that is about to be made. */
  public void note(Dependents of, Selection selection, Lens lens) {
    Recorder run = current();
    if (run != null) {
      run.note(of, new Read(selection, lens));
    }
  }

  /** A thread's hash can take a call into the JVM, which costs more than a view's lookup. */
  private @Nullable Recorder current() {
    return recorders.isEmpty() ? null : recorders.get(Thread.currentThread());
  }

  /** Gives this thread a recorder, or none, and returns the one that it had. */
  public @Nullable Recorder swap(@Nullable Recorder recorder) {
    Thread thread = Thread.currentThread();
    return recorder == null ? recorders.remove(thread) : recorders.put(thread, recorder);
  }
}
