package io.github.kubeinformer.internal.reconcile.report;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.support.LogBudget;
import io.github.kubeinformer.internal.support.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends an application's Events in the background, one at a time to each cluster. As in client-go,
 * repeats are counted into one Event. Each object may send 25 of one type and reason at once, and
 * one more every five minutes. Thread-safe.
 */
public final class EventRecorder {

  private static final Logger log = LoggerFactory.getLogger(EventRecorder.class);
  private static final int MOST_REMEMBERED = 4096;
  private static final int BURST = 25;
  private static final long REFILL = Duration.ofMinutes(5).toNanos();

  /** Something that has happened to one object. Equal ones are repeats. */
  public record Occurrence(Address object, String uid, String source, Verdict verdict) {}

  private static final class Counter {
    private final CachedInformer<?> informer;
    private final EventSeries series;
    private int unsent;
    private boolean wasDue;

    Counter(CachedInformer<?> informer, Occurrence occurrence) {
      this.informer = informer;
      this.series = new EventSeries(informer.cluster().server(), occurrence);
    }
  }

  private final Threads threads;
  private final LogBudget warnings;

  // Guarded by this.
  private final Map<Occurrence, Counter> counters = recentlyUsed();

  /** For each object, type and reason, when its allowance will be full again. */
  private final Map<List<Object>, Long> fullAt = recentlyUsed();

  /** By cluster. One that has an entry has a thread that sends. */
  private final Map<String, Set<Counter>> due = new HashMap<>();

  public EventRecorder(Threads threads) {
    this.threads = threads;
    this.warnings = new LogBudget(threads.timer(), 1);
  }

  /** Counts an occurrence. A repeat that is not to be sent now goes with a later one. */
  public synchronized void record(
      CachedInformer<?> informer, Occurrence occurrence, boolean sendNow) {
    Counter counter =
        counters.compute(
            occurrence,
            (same, known) ->
                known != null && known.informer.equals(informer)
                    ? known
                    : new Counter(informer, occurrence));
    counter.unsent++;
    String cluster = occurrence.object().cluster();
    Set<Counter> waiting = due.getOrDefault(cluster, Set.of());
    boolean wanted = sendNow || !counter.wasDue;
    if (wanted
        && !waiting.contains(counter)
        && waiting.size() < MOST_REMEMBERED
        && isAllowed(occurrence)) {
      counter.wasDue = true;
      boolean idle = !due.containsKey(cluster);
      due.computeIfAbsent(cluster, first -> new LinkedHashSet<>()).add(counter);
      if (idle) {
        threads.handlers().execute(() -> sendAll(cluster));
      }
    }
  }

  private boolean isAllowed(Occurrence occurrence) {
    List<Object> key =
        List.of(occurrence.uid(), occurrence.verdict().good(), occurrence.verdict().reason());
    long now = threads.handlerTimer().nanos();
    long used = Math.max(0, fullAt.getOrDefault(key, now) - now);
    boolean allowed = used + REFILL <= BURST * REFILL;
    fullAt.put(key, now + used + (allowed ? REFILL : 0));
    return allowed;
  }

  private void sendAll(String cluster) {
    for (Runnable send = next(cluster); send != null; send = next(cluster)) {
      try {
        send.run();
      } catch (RuntimeException failed) {
        String why = String.valueOf(failed.getMessage());
        String cure =
            why.contains("is forbidden: User") ? " Events need the verbs create and patch." : "";
        warnings.spend(more -> log.warn("An Event is lost. {}{}{}", why, cure, more));
      }
    }
  }

  private synchronized @Nullable Runnable next(String cluster) {
    Iterator<Counter> waiting = requireNonNull(due.get(cluster)).iterator();
    if (!waiting.hasNext()) {
      due.remove(cluster);
      return null;
    }
    Counter counter = waiting.next();
    waiting.remove();
    int repeats = counter.unsent;
    counter.unsent = 0;
    return counter.informer.cache().isClosed()
        ? () -> {}
        : () -> counter.series.send(repeats, threads.timer().now());
  }

  private static <K, V> Map<K, V> recentlyUsed() {
    return new LinkedHashMap<>(16, 0.75f, true) {
      @Override
      protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        return size() > MOST_REMEMBERED;
      }
    };
  }
}
