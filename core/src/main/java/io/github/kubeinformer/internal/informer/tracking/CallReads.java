package io.github.kubeinformer.internal.informer.tracking;

import io.github.kubeinformer.InformerNotSyncedException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;

/**
 * What one run has read. It makes the run's object depend on those reads, and remembers what they
 * could not see. Thread-safe.
 */
public final class CallReads implements ReadTracking.Recorder {

  private static final Read WHOLE = new Read(Selection.ALL, Lens.OBJECTS);

  private final ReadSet dependencies;
  private final Set<ReadSource> awaited = new CopyOnWriteArraySet<>();
  private final Map<ReadSource, Set<Read>> reads = new ConcurrentHashMap<>(4);

  private volatile @Nullable Gap firstGap;
  private volatile boolean sharesReads;
  private volatile boolean ended;

  public CallReads(ReadSet dependencies) {
    this.dependencies = dependencies;
  }

  @Override
  public void note(ReadSource source, Read read) {
    if (!ended) {
      depend(source, read);
      remember(source, read);
    }
  }

  /** Notes a read that may be another run's. */
  public void noteShared(ReadSource source, Read read) {
    sharesReads = true;
    dependencies.note(source.dependents(), read);
    noteGapIn(source, read);
    if (source instanceof ReadSource.Derived view) {
      view.backlog().ifPresent(this::noteGap);
    }
  }

  @Override
  public synchronized void noteGap(Gap gap) {
    if (firstGap == null) {
      firstGap = gap;
    }
  }

  /** Has the run's object depend on a read, whose gaps do not count. */
  public void depend(ReadSource source, Read read) {
    awaitIfDerived(source);
    dependencies.note(source.dependents(), read);
  }

  /** Has a read's gaps count, with no dependency on it. */
  public void remember(ReadSource source, Read read) {
    awaitIfDerived(source);
    noteGapIn(source, read);
  }

  /**
   * The first read of a derived view waits for the work that is queued. Gaps are looked for before
   * that, since one that closes during the wait may queue more.
   */
  private void awaitIfDerived(ReadSource source) {
    if (source instanceof ReadSource.Derived view && !awaited.contains(view)) {
      noteGapIn(view, WHOLE);
      try {
        view.awaitTold();
      } catch (InformerNotSyncedException stuck) {
        noteGap(
            new Gap(String.valueOf(stuck.getMessage()), view.dependents(), List.of(), () -> true));
        throw stuck;
      }
      // A call that was waited for may have failed, and may succeed again before the run deletes.
      view.gapIn(WHOLE).ifPresent(this::noteGap);
      awaited.add(view);
    }
  }

  private void noteGapIn(ReadSource source, Read asked) {
    // All reads of a derived view have the same gaps.
    Read read = source instanceof ReadSource.Derived ? WHOLE : asked;
    boolean isNew =
        reads.computeIfAbsent(source, first -> ConcurrentHashMap.newKeySet(2)).add(read);
    if (isNew && firstGap == null) {
      source.gapIn(read).ifPresent(this::noteGap);
    }
  }

  /** Has the run's object depend on a gap's closing. */
  public void await(Gap gap) {
    gap.closers().forEach(closer -> dependencies.note(gap.of(), new Read(closer, Lens.OBJECTS)));
  }

  /** A task that the run has left running reads for nobody from now on. */
  public void end() {
    ended = true;
  }

  public boolean hasEnded() {
    return ended;
  }

  /**
   * Tells whether a gap may be unrelated code's, which this object's next call would not meet. Any
   * gap of a derived view may be.
   */
  public boolean sharesReads() {
    return sharesReads || !awaited.isEmpty();
  }

  /** Returns the remembered reads of one source. */
  public Set<Read> of(ReadSource source) {
    return reads.getOrDefault(source, Set.of());
  }

  /** Returns a gap that some read had when it was made, or is known by now to have had. */
  public Optional<Gap> gap() {
    return Optional.ofNullable(firstGap)
        .or(
            () ->
                reads.entrySet().stream()
                    .flatMap(
                        of ->
                            of.getValue().stream()
                                .flatMap(read -> of.getKey().gapIn(read).stream()))
                    .findFirst());
  }
}
