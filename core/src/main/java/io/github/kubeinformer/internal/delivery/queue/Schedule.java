package io.github.kubeinformer.internal.delivery.queue;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which key has its turn next. A key stands in line at most once, and not while it has its turn or
 * waits for a retry. Confined to its queue's lock.
 *
 * @param <K> the key
 */
final class Schedule<K> {
  private static final class Entry<K> {
    private final K key;

    /** Null unless a further turn is owed. */
    private @Nullable Priority owed;

    /** That of the turn that it is having, if any. */
    private @Nullable Priority running;

    /** Set while it waits for a retry, or is postponed. */
    private Timer.@Nullable Alarm retry;

    private boolean postponed;
    private long inLineSince;
    private int failures;

    /** Newer work has replaced what the running turn began with. */
    private boolean superseded;

    Entry(K key) {
      this.key = key;
    }

    boolean isDue() {
      return owed != null && running == null && retry == null;
    }
  }

  private final RetryPolicy policy;
  private final HandlerStats stats;
  private final BiFunction<Duration, Runnable, Timer.Alarm> later;
  private final Groups<Entry<K>> lanes;
  private final Set<K> failing = new HashSet<>();

  /** The failing keys that nothing is owed for. */
  private final Set<K> dormant = new HashSet<>();

  private Map<K, Entry<K>> entries = new HashMap<>();

  /** The keys that may stand in line. The others keep what they are owed. */
  private Predicate<K> admitted = any -> true;

  /** {@code later} runs a task under the queue's lock after a delay. */
  Schedule(
      WorkQueue.Limit<K> limit,
      RetryPolicy policy,
      HandlerStats stats,
      BiFunction<Duration, Runnable, Timer.Alarm> later) {
    this.lanes = new Groups<>(limit.perGroup(), entry -> limit.groupOf().apply(entry.key));
    this.policy = policy;
    this.stats = stats;
    this.later = later;
  }

  void add(K key, Priority priority) {
    Entry<K> entry = entries.computeIfAbsent(key, Entry::new);
    dormant.remove(key);
    Priority before = entry.owed;
    if (before == null) {
      entry.owed = priority;
      lineUp(entry);
    } else if (entry.retry == null && priority.compareTo(before) < 0) {
      entry.owed = priority;
      if (lanes.remove(entry, before)) {
        lanes.add(entry, priority);
      }
    }
  }

  void hurry(K key) {
    Entry<K> entry = entries.get(key);
    if (entry != null && entry.retry != null) {
      entry.retry.cancel();
      entry.retry = null;
      entry.postponed = false;
      lineUp(entry);
    }
  }

  void retryAfter(K key, Duration delay) {
    Entry<K> entry = entries.get(key);
    if (entry != null && entry.retry != null && !entry.postponed) {
      entry.retry.cancel();
      entry.retry = later.apply(delay, () -> hurry(key));
    }
  }

  void reconsider(K key) {
    Entry<K> entry = entries.get(key);
    if (entry != null && entry.postponed) {
      hurry(key);
    }
  }

  /** Ends a turn that has not begun, and puts the key back in line after a delay. */
  void postpone(K key, Duration delay) {
    Entry<K> entry = entries.get(key);
    if (entry != null) {
      entry.owed = Objects.requireNonNullElse(entry.owed, entry.running);
      entry.running = null;
      lanes.ended(entry);
      entry.postponed = true;
      entry.retry = later.apply(delay, () -> hurry(key));
    }
  }

  void supersede(K key) {
    Entry<K> entry = entries.get(key);
    if (entry != null) {
      entry.superseded = true;
      forgetFailures(entry);
      hurry(key);
    }
  }

  void remove(K key) {
    supersede(key);
    Entry<K> entry = entries.get(key);
    if (entry != null) {
      if (entry.owed != null) {
        lanes.remove(entry, entry.owed);
        entry.owed = null;
      }
      dropIfSettled(entry);
    }
  }

  void clear() {
    List.copyOf(entries.keySet()).forEach(this::remove);
    entries = new HashMap<>();
  }

  void admit(Predicate<K> keys) {
    admitted = keys;
    List<Entry<K>> due =
        entries.values().stream()
            .filter(Entry::isDue)
            .sorted(Comparator.comparingLong(entry -> entry.inLineSince))
            .toList();
    for (Entry<K> entry : due) {
      if (admits(entry.key)) {
        lanes.add(entry, requireNonNull(entry.owed));
      } else {
        lanes.remove(entry, requireNonNull(entry.owed));
      }
    }
  }

  boolean admits(K key) {
    return admitted.test(key);
  }

  /** Counts a call that another queue has begun as the key's turn, until {@link #end}. */
  void occupy(K key) {
    Entry<K> entry = entries.computeIfAbsent(key, Entry::new);
    if (entry.owed != null) {
      lanes.remove(entry, entry.owed);
    }
    entry.running = Priority.BACKLOG;
    lanes.begun(entry);
  }

  List<K> keys() {
    return List.copyOf(entries.keySet());
  }

  boolean hasNext() {
    return lanes.hasNext();
  }

  /** Returns how many groups have a key that is in line or has its turn. */
  int groups() {
    return lanes.size();
  }

  /** Gives the next key its turn, which lasts until {@link #end}. */
  @Nullable K next() {
    Entry<K> entry = lanes.poll();
    if (entry == null) {
      return null;
    }
    stats.waitedSince(entry.inLineSince);
    entry.running = entry.owed;
    entry.owed = null;
    return entry.key;
  }

  /** Takes all that has come for the key so far into its turn, and returns the attempt's number. */
  int begin(K key) {
    Entry<K> entry = entries.get(key);
    if (entry == null) {
      return 1;
    }
    entry.owed = null;
    entry.superseded = false;
    return entry.failures + 1;
  }

  /** Returns whether the work is given up, which it is only if {@code mayGiveUp}. */
  boolean end(K key, Outcome outcome, boolean mayGiveUp) {
    Entry<K> entry = entries.get(key);
    Priority had = entry == null ? null : entry.running;
    if (entry == null || had == null) {
      return false;
    }
    entry.running = null;
    lanes.ended(entry);
    boolean givenUp = false;
    if (outcome == Outcome.SUCCEEDED) {
      forgetFailures(entry);
    } else if (outcome == Outcome.NOT_CALLED && entry.owed == null) {
      entry.owed = had;
    } else if ((outcome == Outcome.FAILED || outcome == Outcome.CONFLICT) && !entry.superseded) {
      givenUp = !retry(entry, had, outcome == Outcome.FAILED, mayGiveUp);
    } else if (outcome == Outcome.TERMINAL && !entry.superseded) {
      entry.failures++;
      failing.add(key);
    }
    lineUp(entry);
    dropIfSettled(entry);
    return givenUp;
  }

  boolean isWaiting(K key) {
    Entry<K> entry = entries.get(key);
    return entry != null && entry.owed != null;
  }

  int size() {
    return entries.size() - dormant.size();
  }

  Set<K> failing() {
    return failing;
  }

  private boolean retry(Entry<K> entry, Priority had, boolean counts, boolean mayGiveUp) {
    if (policy.isLast(++entry.failures) && mayGiveUp) {
      forgetFailures(entry);
      return false;
    }
    if (counts) {
      failing.add(entry.key);
    }
    entry.owed = had == Priority.RESYNC ? Priority.RESYNC : Priority.BACKLOG;
    entry.retry = later.apply(policy.backOff().after(entry.failures), () -> hurry(entry.key));
    return true;
  }

  private void lineUp(Entry<K> entry) {
    if (entry.isDue()) {
      entry.inLineSince = stats.nanos();
      if (admits(entry.key)) {
        lanes.add(entry, requireNonNull(entry.owed));
      }
    }
  }

  private void forgetFailures(Entry<K> entry) {
    entry.failures = 0;
    failing.remove(entry.key);
  }

  private void dropIfSettled(Entry<K> entry) {
    if (entry.owed != null || entry.running != null) {
      return;
    }
    if (entry.failures == 0) {
      entries.remove(entry.key);
      dormant.remove(entry.key);
    } else {
      dormant.add(entry.key);
    }
  }
}
