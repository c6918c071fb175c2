package io.github.kubeinformer.internal.delivery;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.delivery.queue.Job;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.options.MissedState;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.StoredObject;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Calls a handler with one event at a time.
 *
 * @param <T> the bound type
 */
final class EventDelivery<T extends HasMetadata> extends Delivery {

  /**
   * A missed state that always fails must not keep a deletion, or the name's next object, waiting.
   */
  private static final int MOST_TRIES_OF_MISSED_STATE = 5;

  private final ObservedCalls calls;
  private final HandlerStats stats;
  private final int triesOfMissedState;
  private final Function<String, Decoder<T>> decoders;
  private final InformerListener<T> listener;
  private final Mailbox mailbox;

  /** {@code decoders} gives the decoder for a cluster's name. */
  EventDelivery(
      DeliveryContext context,
      Function<String, Decoder<T>> decoders,
      InformerListener<T> listener) {
    super(context);
    this.calls = context.calls();
    this.stats = context.stats();
    int most = context.options().maxAttempts();
    this.triesOfMissedState =
        most == 0 ? MOST_TRIES_OF_MISSED_STATE : Math.min(most, MOST_TRIES_OF_MISSED_STATE);
    this.decoders = decoders;
    this.listener = listener;
    this.mailbox = new Mailbox(context, queue());
  }

  /**
   * An update that the handler does not ask for is never bound for a call, yet it replaces the
   * state kept for {@code previous()} and for the deletion. So this checks that it fits the class,
   * while no lock is held.
   */
  @Override
  protected Runnable prepare(String cluster, List<Change> changes, EventCause cause) {
    Set<StoredObject> misfits = new HashSet<>(0);
    for (Change change : changes) {
      boolean unaskedUpdate =
          !change.deleted()
              && change.before() != null
              && !mailbox.asksFor(change.before(), change.after());
      if (unaskedUpdate && decoders.apply(cluster).tryDecode(change.after()).isEmpty()) {
        misfits.add(change.after());
      }
    }
    return () -> offer(cluster, changes, cause, misfits);
  }

  @Override
  protected void changed(String cluster, List<Change> changes, EventCause cause) {
    offer(cluster, changes, cause, Set.of());
  }

  private void offer(
      String cluster, List<Change> changes, EventCause cause, Set<StoredObject> misfits) {
    update(
        () ->
            changes.forEach(
                change ->
                    mailbox.offer(cluster, change, cause, !misfits.contains(change.after()))));
  }

  @Override
  void missed(MissedDeletions.Deletion deletion) {
    update(() -> mailbox.offerMissed(deletion.id(), deletion.change(), deletion.cause()));
  }

  @Override
  synchronized void resyncEvery(Duration period) {
    if (mailbox.asksFor(EventType.RESYNC)) {
      super.resyncEvery(period);
    }
  }

  @Override
  protected void resync(String cluster, StoredObject state) {
    mailbox.offerResync(cluster, state);
  }

  @Override
  protected void forget(Predicate<ObjectId> lost, int living) {
    mailbox.forget(lost, living);
  }

  @Override
  synchronized boolean isOverflowing() {
    return mailbox.isOverflowing();
  }

  @Override
  protected boolean owesDeletion(ObjectId key) {
    return mailbox.owesDeletion(key);
  }

  @Override
  protected boolean isCaughtUp() {
    return !mailbox.hasUnattemptedInitial();
  }

  @Override
  protected void discard() {
    mailbox.discard();
  }

  @Override
  protected @Nullable Job take(ObjectId key, int attempt) {
    PendingEvent.Event event = mailbox.take(key);
    if (event == null) {
      return null;
    }
    AtomicBoolean tookLastState = new AtomicBoolean();
    return new Job() {
      @Override
      public Optional<Invocation> bind() {
        return decoders
            .apply(key.cluster())
            .tryDecode(event.state())
            .map(
                resource ->
                    () ->
                        calls.make(
                            new CallObserver.Call(event.type().name(), key, attempt),
                            () -> listener.onEvent(bound(resource))));
      }

      private BoundEvent bound(T resource) {
        return event.type() == EventType.DELETED
            ? new BoundDeletion(event, attempt, resource, tookLastState)
            : new BoundEvent(event, attempt, resource);
      }

      @Override
      public String describe() {
        return event.type() + " of " + key;
      }

      @Override
      public boolean wasTooEarly(Throwable thrown) {
        return thrown instanceof InformerNotSyncedException;
      }

      @Override
      public void finish(Outcome outcome, boolean givenUp) {
        if (tookLastState.get()) {
          event.pending().accepted(event.state());
        }
        mailbox.finish(event, outcome, givenUp);
        boolean done = outcome == Outcome.SUCCEEDED || outcome == Outcome.SKIPPED || givenUp;
        if (event.type() == EventType.DELETED && done && !event.pending().isOwed()) {
          filter().delivered(key, event.state());
        }
      }
    };
  }

  private final class BoundDeletion extends BoundEvent implements MissedState {
    private final StoredObject last;
    private final @Nullable StoredObject accepted;
    private final AtomicBoolean tookLastState;

    BoundDeletion(PendingEvent.Event event, int attempt, T resource, AtomicBoolean tookLastState) {
      super(event, attempt, resource);
      this.last = event.state();
      this.accepted = event.previous();
      this.tookLastState = tookLastState;
    }

    @Override
    public boolean deliverIfMissed(Runnable call) {
      if (!mailbox.asksFor(accepted, last) || (accepted != null && !accepted.differsFrom(last))) {
        return true;
      }
      try {
        call.run();
        tookLastState.set(true);
        return true;
      } catch (Exception failure) {
        if (attempt() < triesOfMissedState) {
          throw failure;
        }
        stats.threw(() -> "the state before " + this, failure, false);
        return false;
      }
    }
  }

  private class BoundEvent implements InformerEvent<T> {
    private final EventType type;
    private final ObjectId id;
    private final boolean afterGap;
    private final EventCause cause;
    private final int attempt;
    private final T resource;

    // Guarded by this. The previous state stays compressed until the handler asks for it.
    private @Nullable StoredObject stored;
    private Optional<T> previous = Optional.empty();

    BoundEvent(PendingEvent.Event event, int attempt, T resource) {
      this.type = event.type();
      this.id = event.pending().key();
      this.afterGap = event.afterGap();
      this.cause = event.cause();
      this.attempt = attempt;
      this.resource = resource;
      this.stored = event.previous();
    }

    @Override
    public EventType type() {
      return type;
    }

    @Override
    public ResourceKey key() {
      return id.key();
    }

    @Override
    public String cluster() {
      return id.cluster();
    }

    @Override
    public boolean afterGap() {
      return afterGap;
    }

    @Override
    public T resource() {
      return resource;
    }

    @Override
    public synchronized Optional<T> previous() {
      if (stored != null) {
        previous = decoders.apply(id.cluster()).tryDecode(stored);
        stored = null;
      }
      return previous;
    }

    @Override
    public EventCause cause() {
      return cause;
    }

    @Override
    public int attempt() {
      return attempt;
    }

    /** Safe to log: it leaves out the object. */
    @Override
    public String toString() {
      return type
          + " "
          + printable(id.key())
          + ObjectId.in(id.cluster())
          + " ("
          + cause
          + ", attempt "
          + attempt
          + ")";
    }
  }
}
