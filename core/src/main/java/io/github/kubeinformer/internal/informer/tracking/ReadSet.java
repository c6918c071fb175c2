package io.github.kubeinformer.internal.informer.tracking;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the calls for one object have read. Thread-safe. */
public final class ReadSet {
  private final DependencyIndex.Dependent dependent;

  // Guarded by this.
  private List<DependencyIndex.Dependency> kept = List.of();
  private @Nullable Set<DependencyIndex.Dependency> ofThisRun;
  private boolean closed;

  public ReadSet(DependencyIndex.Dependent dependent) {
    this.dependent = dependent;
  }

  public synchronized void beginRun() {
    ofThisRun = new LinkedHashSet<>();
  }

  /** Call with no lock held. */
  public void note(DependencyIndex of, Read read) {
    DependencyIndex.Dependency dependency = of.add(read, dependent);
    synchronized (this) {
      if (closed) {
        dependency.remove(dependent);
      } else if (ofThisRun != null) {
        ofThisRun.add(dependency);
      } else if (!kept.contains(dependency)) {
        // The read was made on another thread, just as the run ended.
        kept = Stream.concat(kept.stream(), Stream.of(dependency)).toList();
      }
    }
  }

  /** A run that failed may not have come to all its reads, so it only adds. */
  public synchronized void endRun(boolean replace) {
    Set<DependencyIndex.Dependency> read = Objects.requireNonNullElseGet(ofThisRun, HashSet::new);
    ofThisRun = null;
    if (replace) {
      for (DependencyIndex.Dependency old : kept) {
        if (!read.contains(old)) {
          old.remove(dependent);
        }
      }
    } else {
      read.addAll(kept);
    }
    kept = List.copyOf(read);
  }

  public synchronized void close() {
    closed = true;
    endRun(false);
    kept.forEach(dependency -> dependency.remove(dependent));
    kept = List.of();
  }

  public synchronized List<DependencyIndex.Dependency> kept() {
    return kept;
  }

  public synchronized List<String> describe() {
    return kept.stream().map(Object::toString).toList();
  }
}
