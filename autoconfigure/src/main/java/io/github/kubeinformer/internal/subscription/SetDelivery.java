package io.github.kubeinformer.internal.subscription;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.dispatch.HandlerStats;
import io.github.kubeinformer.internal.dispatch.Outcome;
import io.github.kubeinformer.internal.dispatch.Priority;
import io.github.kubeinformer.internal.lease.Ownership;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.store.StoredObject;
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

/**
 * Calls a handler with the whole set. It has one key in the queue, so all waiting changes merge
 * into one call.
 *
 * @param <T> the bound type
 */
final class SetDelivery<T> extends Delivery {
  private static final Logger log = LoggerFactory.getLogger(SetDelivery.class);
  private static final int LARGE = 2000;
  private static final ResourceKey WHOLE_SET = new ResourceKey("", "");

  /** One object. It outlives updates, to remember the last state that fitted. */
  private static final class Member {
    private StoredObject current;
    private volatile @Nullable StoredObject fitted;

    Member(StoredObject current) {
      this.current = current;
    }
  }

  private final HandlerOptions options;
  private final Decoder<T> decoder;
  private final Consumer<List<T>> listener;
  private final HandlerStats stats;
  private final Timer timer;

  // Guarded by this.
  private final SortedMap<ResourceKey, Member> members = new TreeMap<>();
  private boolean succeeded;
  private boolean warned;
  private Timer.Alarm resync = Timer.Alarm.NONE;

  SetDelivery(
      HandlerOptions options,
      Ownership ownership,
      Decoder<T> decoder,
      Consumer<List<T>> listener,
      HandlerStats stats,
      Threads threads) {
    super(options, ownership, stats, threads);
    this.options = options;
    this.decoder = decoder;
    this.listener = listener;
    this.stats = stats;
    this.timer = threads.handlerTimer();
    queue().add(WHOLE_SET, Priority.CHANGE);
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
      if (cause != EventCause.INITIAL && queue().isWaiting(WHOLE_SET)) {
        stats.noteMerge();
      }
      queue().supersede(WHOLE_SET);
      queue().add(WHOLE_SET, Priority.CHANGE);
    }
  }

  @Override
  protected synchronized void resyncEvery(Duration period, Supplier<List<Store>> stores) {
    resync =
        timer.after(
            period,
            this::update,
            () -> {
              if (queue().size() == 0) {
                queue().add(WHOLE_SET, Priority.RESYNC);
              }
              resyncEvery(period, stores);
            });
  }

  @Override
  List<ResourceKey> failingKeys() {
    return List.of();
  }

  @Override
  protected boolean isCaughtUp() {
    return succeeded;
  }

  @Override
  protected void discard() {
    members.clear();
    resync.cancel();
  }

  @Override
  protected Call take(ResourceKey key, int attempt) {
    if (members.size() > LARGE && !warned) {
      warned = true;
      log.warn(
          "{} is given all {} objects at each change. For more than 2,000, take InformerEvent or"
              + " use a view.",
          stats.handler(),
          members.size());
    }
    List<Map.Entry<Member, StoredObject>> states =
        members.values().stream().map(member -> Map.entry(member, member.current)).toList();
    return new Call() {
      @Override
      public Optional<Invocation> bind() {
        List<T> all = new ArrayList<>(states.size());
        states.forEach(state -> lastThatFits(state.getKey(), state.getValue()).ifPresent(all::add));
        return Optional.of(() -> listener.accept(all));
      }

      @Override
      public String describe() {
        return "the whole set";
      }

      @Override
      public void finish(Outcome outcome, boolean givenUp) {
        succeeded |= outcome == Outcome.SUCCEEDED;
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
}
