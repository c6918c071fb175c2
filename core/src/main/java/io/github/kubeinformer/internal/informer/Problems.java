package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.internal.watch.protocol.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects the problems that keep one informer from following the server, at most one from each
 * source. Thread-safe.
 */
final class Problems {
  // Guarded by this.
  private final Map<Object, Problem> bySource = new HashMap<>(2);
  private final Map<String, Integer> sourcesByMessage = new HashMap<>(2);
  private final List<Problem> news = new ArrayList<>(0);
  private int absences;

  /** Sets a source's problem, or clears it with null. */
  synchronized void set(Object source, @Nullable Problem problem) {
    Problem before = problem == null ? bySource.remove(source) : bySource.put(source, problem);
    if (problem != null) {
      absences += problem.isAbsence() ? 1 : 0;
      if (sourcesByMessage.merge(problem.message(), 1, Integer::sum) == 1) {
        news.add(problem);
      }
    }
    if (before != null) {
      absences -= before.isAbsence() ? 1 : 0;
      sourcesByMessage.computeIfPresent(before.message(), (same, n) -> n == 1 ? null : n - 1);
    }
  }

  synchronized boolean isEmpty() {
    return bySource.isEmpty();
  }

  synchronized boolean areOnlyOfAbsence() {
    return absences == bySource.size();
  }

  /** Tells whether requests about a namespace get no answer. An empty name stands for any. */
  synchronized boolean isUnreachable(String namespace) {
    return bySource.values().stream()
        .anyMatch(
            problem ->
                problem.nature() == Problem.Nature.OUTAGE
                    && (namespace.isEmpty()
                        || problem.namespace().orElse(namespace).equals(namespace)));
  }

  /** Returns one problem for each distinct message, the oldest first. */
  synchronized List<Problem> list() {
    Set<String> seen = new HashSet<>();
    return bySource.values().stream()
        .sorted(Comparator.comparing(Problem::since).thenComparing(Problem::message))
        .filter(problem -> seen.add(problem.message()))
        .toList();
  }

  /** Returns the problems whose message has appeared since the last call. */
  synchronized List<Problem> takeNews() {
    List<Problem> taken = List.copyOf(news);
    news.clear();
    return taken;
  }
}
