package io.github.kubeinformer.internal.derived;

import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.ReadSet;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The informers and views that some calls have read. Thread-safe. */
final class Sources {
  private final Map<DependencyIndex, ReadSource> byIndex = new ConcurrentHashMap<>(2);

  void add(ReadSource source) {
    if (!byIndex.containsKey(source.dependents())) {
      byIndex.values().removeIf(ReadSource::isClosed);
      byIndex.put(source.dependents(), source);
    }
  }

  Set<ReadSource> all() {
    return Set.copyOf(byIndex.values());
  }

  /**
   * Returns a gap in some reads. It looks at the reads only while one of the sources has trouble.
   */
  Optional<Gap> gapIn(Supplier<Stream<ReadSet>> reads) {
    Map<DependencyIndex, ReadSource> troubled = new HashMap<>(byIndex);
    troubled.values().removeIf(source -> !source.mayHaveGaps());
    if (troubled.isEmpty()) {
      return Optional.empty();
    }
    return reads
        .get()
        .flatMap(set -> set.kept().stream())
        .flatMap(
            dependency ->
                Stream.ofNullable(troubled.get(dependency.index()))
                    .flatMap(source -> source.gapIn(dependency.read()).stream()))
        .findFirst();
  }
}
