package io.github.kubeinformer.internal.derived;

import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.ReadSet;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The informers and views that some calls have read. Thread-safe. */
final class Sources {
  /** {@code awaited} is false for a view that only reads which may be another call's have met. */
  private record Met(ReadSource source, boolean awaited) {
    Optional<Gap> backlog() {
      return !awaited && source instanceof ReadSource.Derived view
          ? view.backlog()
          : Optional.empty();
    }
  }

  private final Map<DependencyIndex, Met> byIndex = new ConcurrentHashMap<>(2);

  /** {@code own} is false for a read that may be another call's. */
  void add(ReadSource source, boolean own) {
    boolean awaited = own || !(source instanceof ReadSource.Derived);
    Met known = byIndex.get(source.dependents());
    if (known == null || (awaited && !known.awaited())) {
      byIndex.values().removeIf(met -> met.source().isClosed());
      byIndex.merge(
          source.dependents(), new Met(source, awaited), (old, now) -> old.awaited() ? old : now);
    }
  }

  List<ReadSource> all() {
    return byIndex.values().stream().map(Met::source).toList();
  }

  /** Returns those that a run waits for. The queued work of any other is a gap instead. */
  List<ReadSource> awaited() {
    return byIndex.values().stream().filter(Met::awaited).map(Met::source).toList();
  }

  /**
   * Returns a gap in some reads. It looks at the reads only while one of the sources has trouble.
   */
  Optional<Gap> gapIn(Supplier<Stream<ReadSet>> reads) {
    Map<DependencyIndex, Met> troubled = new HashMap<>(byIndex);
    troubled.values().removeIf(met -> !met.source().mayHaveGaps() && met.backlog().isEmpty());
    if (troubled.isEmpty()) {
      return Optional.empty();
    }
    return reads
        .get()
        .flatMap(set -> set.kept().stream())
        .flatMap(
            dependency ->
                Stream.ofNullable(troubled.get(dependency.index()))
                    .flatMap(
                        met -> met.source().gapIn(dependency.read()).or(met::backlog).stream()))
        .findFirst();
  }
}
