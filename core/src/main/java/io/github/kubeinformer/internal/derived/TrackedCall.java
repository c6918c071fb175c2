package io.github.kubeinformer.internal.derived;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.ReadSet;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Tracks what one call of a view's function, or of a wait's supplier, reads. Thread-safe. */
final class TrackedCall implements ReadTracking.Recorder {
  private final ReadSet dependencies;
  private final Sources sources;
  private final @Nullable DerivedMap<?, ?> view;

  private volatile boolean ended;
  private volatile boolean sharesReads;
  private volatile @Nullable Gap gap;
  private volatile @Nullable ReadSource awaited;
  private volatile @Nullable ReadSource perhapsAwaited;

  /** {@code view} is the one whose function is called, or null for a wait. */
  TrackedCall(ReadSet dependencies, Sources sources, @Nullable DerivedMap<?, ?> view) {
    this.dependencies = dependencies;
    this.sources = sources;
    this.view = view;
  }

  static boolean isOfUnsyncedRead(Throwable thrown) {
    return thrown instanceof InformerNotSyncedException
        || NestedExceptionUtils.getRootCause(thrown) instanceof InformerNotSyncedException;
  }

  /**
   * Makes the call. One that throws may not have come to all its reads, so it keeps the old too.
   */
  <R extends @Nullable Object> R make(ReadTracking tracking, Supplier<R> code) {
    boolean returned = false;
    dependencies.beginRun();
    try {
      R result = tracking.track(this, new PerhapsOwn(), code::get);
      returned = true;
      return result;
    } catch (RuntimeException thrown) {
      if (awaited == null && isOfUnsyncedRead(thrown)) {
        awaited = perhapsAwaited;
      }
      throw thrown;
    } finally {
      ended = true;
      dependencies.endRun(returned);
      // During start-up, nothing else would start it while the application waits for this call.
      awaited().ifPresent(ReadSource::start);
    }
  }

  /** Returns something that the call has read, which has neither synced nor failed. */
  Optional<ReadSource> awaited() {
    return Optional.ofNullable(awaited);
  }

  /** Returns an object that a read has left out. */
  Optional<Gap> gap() {
    return Optional.ofNullable(gap);
  }

  /** Tells whether some read may have been unrelated code's, which the next call would not meet. */
  boolean sharesReads() {
    return sharesReads;
  }

  @Override
  public void note(ReadSource source, Read read) {
    if (ended) {
      return;
    } else if (!mayRead(source)) {
      throw new IllegalStateException(
          "The function of %s may not read %s. It may read only views that were made before its own, so that no view depends on itself."
              .formatted(requireNonNull(view).title(), ((DerivedMap<?, ?>) source).title()));
    }
    sources.add(source, true);
    dependencies.note(source.dependents(), read);
  }

  @Override
  public void noteGap(Gap found) {
    gap = found;
  }

  @Override
  public void noteTooEarly(ReadSource source) {
    awaited = source;
  }

  @Override
  public void noteWait(String method) {
    if (view != null && !ended) {
      throw new IllegalStateException(
          "The function of %s may not call %s. Read what is there now: the function runs again when that changes."
              .formatted(view.title(), method));
    }
  }

  @Override
  public boolean isRun() {
    return false;
  }

  private boolean mayRead(ReadSource source) {
    return view == null || !(source instanceof DerivedMap<?, ?> other) || other.isOlderThan(view);
  }

  /** Hears of the reads that may be any call's, and so are never refused. */
  private final class PerhapsOwn implements ReadTracking.Recorder {
    @Override
    public void note(ReadSource source, Read read) {
      if (mayRead(source)) {
        sources.add(source, false);
      } else if (((DerivedMap<?, ?>) source).isOrHasRead(requireNonNull(view))) {
        // Each call's entries would cause the next call, for as long as other code reads them.
        return;
      }
      sharesReads = true;
      dependencies.note(source.dependents(), read);
    }

    @Override
    public void noteGap(Gap found) {
      sharesReads = true;
      gap = requireNonNullElse(gap, found);
    }

    @Override
    public void noteTooEarly(ReadSource source) {
      if (mayRead(source)) {
        perhapsAwaited = source;
      }
    }
  }
}
