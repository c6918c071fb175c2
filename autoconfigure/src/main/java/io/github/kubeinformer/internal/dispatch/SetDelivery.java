package io.github.kubeinformer.internal.dispatch;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.text.Text;
import io.micrometer.core.instrument.binder.http.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.aopalliance.intercept.Invocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.backoff.BackOffExecution;

/**
 * Calls a handler with the whole set. All waiting changes merge into one call.
 *
 * @param <T> the bound type
 */
public final class SetDelivery<T> extends Delivery {

  private static final Logger log = LoggerFactory.getLogger(SetDelivery.class);
  private static final int LARGE = 2000;

  /** One object. It outlives updates, to remember the last state that fitted. */
  private static final class Member {
    StoredObject current;
    volatile @Nullable StoredObject fitted;

    Member(StoredObject current) {
      this.current = current;
    }
  }

  private final HandlerOptions options;
  private final Decoder<T> decoder;
  private final Consumer<List<T>> listener;

  // Guarded by this.
  private final SortedMap<ResourceKey, Member> members = new TreeMap<>();
  private boolean due = true;
  private long dueSince;
  private boolean calling;
  private boolean succeeded;
  private boolean warned;
  private int failed;
  private BackOffExecution backOff = Delivery.backOff();
  private Timer.Alarm retry = Timer.Alarm.NONE;
  private Timer.Alarm resync = Timer.Alarm.NONE;

  public SetDelivery(
      HandlerOptions options,
      Decoder<T> decoder,
      Consumer<List<T>> listener,
      Journal journal,
      Threads threads) {
    super(1, journal, threads);
    this.options = options;
    this.decoder = decoder;
    this.listener = listener;
    this.dueSince = journal.nanos();
  }

  @Override
  public void changed(List<Change> changes, EventCause cause) {
    update(() -> changes.forEach(change -> apply(change, cause)));
  }

  private void apply(Change change, EventCause cause) {
    boolean asked = true;
    if (change.deleted()) {
      members.remove(change.key());
    } else {
      Member member = members.computeIfAbsent(change.key(), key -> new Member(change.after()));
      // Compared with what the handler was given, since a misfit in between may hide a real change.
      StoredObject given = member.fitted;
      asked =
          !options.skipsStatusUpdates() || given == null || !given.hasSameIntent(change.after());
      member.current = change.after();
    }
    if (asked) {
      if ((due || failed > 0) && cause != EventCause.INITIAL) {
        journal.noteMerge();
      }
      becomeDue();
      forgetFailures();
    }
  }

  private void becomeDue() {
    dueSince = due ? dueSince : journal.nanos();
    due = true;
  }

  @Override
  public synchronized void resyncEvery(Duration period, Supplier<List<Store>> stores) {
    resync =
        updateAfter(
            period,
            () -> {
              if (failed == 0 && !calling) {
                becomeDue();
              }
              resyncEvery(period, stores);
            });
  }

  @Override
  public synchronized int backlog() {
    return due || calling || failed > 0 ? 1 : 0;
  }

  @Override
  public synchronized int failing() {
    return failed > 0 ? 1 : 0;
  }

  @Override
  public List<ResourceKey> failingKeys() {
    return List.of();
  }

  @Override
  boolean hasWork() {
    return due && !calling;
  }

  @Override
  boolean isCaughtUp() {
    return succeeded;
  }

  @Override
  void discard() {
    members.clear();
    due = false;
    forgetFailures();
    resync.cancel();
  }

  @Override
  @Nullable Call take() {
    if (!hasWork()) {
      return null;
    }
    due = false;
    calling = true;
    journal.waitedSince(dueSince);
    if (members.size() > LARGE && !warned) {
      warned = true;
      log.warn(
          "{} is given all {} objects at each change. For more than 2,000, take InformerEvent or"
              + " use a view.",
          journal.handler(),
          members.size());
    }
    List<Map.Entry<Member, StoredObject>> states =
        members.values().stream().map(member -> Map.entry(member, member.current)).toList();
    int attempt = failed + 1;
    return new Call() {
      @Override
      public Optional<Invocation> bind() {
        List<T> all = new ArrayList<>(states.size());
        states.forEach(state -> lastThatFits(state.getKey(), state.getValue()).ifPresent(all::add));
        return Optional.of(() -> listener.accept(all));
      }

      @Override
      public String describe() {
        return "the whole set, attempt " + attempt;
      }

      @Override
      public void finish(Outcome outcome) {
        finished(outcome);
      }
    };
  }

  private Optional<T> lastThatFits(Member member, StoredObject state) {
    Optional<T> bound = decoder.tryDecode(state);
    if (bound.isPresent()) {
      member.fitted = state;
    }
    return bound.or(() -> Optional.ofNullable(member.fitted).flatMap(decoder::tryDecode));
  }

  private void finished(Outcome outcome) {
    calling = false;
    if (outcome == Outcome.SUCCEEDED) {
      succeeded = true;
      forgetFailures();
    } else if (outcome == Outcome.NOT_CALLED) {
      becomeDue();
    } else if (due) {
      return; // A newer change has replaced the failed call.
    } else if (++failed == options.maxAttempts()) {
      journal.gaveUp(() -> "the whole set", "after " + Text.count(failed, "attempt"));
      forgetFailures();
    } else {
      retry = updateAfter(Duration.ofMillis(backOff.nextBackOff()), this::becomeDue);
    }
  }

  private void forgetFailures() {
    if (failed > 0) {
      failed = 0;
      backOff = Delivery.backOff();
      retry.cancel();
    }
  }
}
