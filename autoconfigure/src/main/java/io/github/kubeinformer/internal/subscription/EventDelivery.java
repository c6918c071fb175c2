package io.github.kubeinformer.internal.subscription;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.dispatch.HandlerStats;
import io.github.kubeinformer.internal.dispatch.Outcome;
import io.github.kubeinformer.internal.lease.Ownership;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.text.Text;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.aopalliance.intercept.Invocation;
import org.jspecify.annotations.Nullable;

/**
 * Calls a handler with one event at a time.
 *
 * @param <T> the bound type
 */
final class EventDelivery<T extends HasMetadata> extends Delivery {

  private final Decoder<T> decoder;
  private final InformerListener<T> listener;
  private final Mailbox mailbox;
  private final Threads threads;
  private @Nullable Resync resync;

  EventDelivery(
      HandlerOptions options,
      Ownership ownership,
      Decoder<T> decoder,
      InformerListener<T> listener,
      HandlerStats stats,
      Threads threads) {
    super(options, ownership, stats, threads);
    this.threads = threads;
    this.decoder = decoder;
    this.listener = listener;
    this.mailbox = new Mailbox(options, stats, queue());
  }

  /**
   * An update that the handler does not ask for is never bound for a call, yet it replaces the
   * state kept for {@code previous()} and for the deletion. So its fit is judged here.
   */
  @Override
  public Runnable prepare(List<Change> changes, EventCause cause) {
    Set<StoredObject> misfits = new HashSet<>(0);
    for (Change change : changes) {
      boolean unaskedUpdate =
          !change.deleted()
              && change.before() != null
              && !mailbox.asksFor(change.before(), change.after());
      if (unaskedUpdate && decoder.tryDecode(change.after()).isEmpty()) {
        misfits.add(change.after());
      }
    }
    return () -> offer(changes, cause, misfits);
  }

  @Override
  public void changed(List<Change> changes, EventCause cause) {
    offer(changes, cause, Set.of());
  }

  private void offer(List<Change> changes, EventCause cause, Set<StoredObject> misfits) {
    update(
        () ->
            changes.forEach(
                change -> mailbox.offer(change, cause, !misfits.contains(change.after()))));
  }

  @Override
  protected synchronized void resyncEvery(Duration period, Supplier<List<Store>> stores) {
    if (mailbox.asksFor(EventType.RESYNC)) {
      resync =
          new Resync(
              period,
              threads,
              stores,
              (store, key) ->
                  store.show(this, key, state -> update(() -> mailbox.offerResync(state))));
      resync.start();
    }
  }

  @Override
  protected boolean isCaughtUp() {
    return !mailbox.hasUnattemptedInitial();
  }

  @Override
  protected void discard() {
    mailbox.discard();
    if (resync != null) {
      resync.stop();
    }
  }

  @Override
  protected @Nullable Call take(ResourceKey key, int attempt) {
    Pending.Letter letter = mailbox.take(key);
    if (letter == null) {
      return null;
    }
    return new Call() {
      @Override
      public Optional<Invocation> bind() {
        return decoder
            .tryDecode(letter.state())
            .map(resource -> () -> listener.onEvent(new Event(letter, attempt, resource)));
      }

      @Override
      public String describe() {
        return letter.type() + " of " + Text.quoted(key);
      }

      @Override
      public void finish(Outcome outcome, boolean givenUp) {
        mailbox.finish(letter, outcome, givenUp);
      }
    };
  }

  private final class Event implements InformerEvent<T> {
    private final EventType type;
    private final ResourceKey key;
    private final EventCause cause;
    private final int attempt;
    private final T resource;

    // Guarded by this. The stored state until it is first asked for, and then the bound one.
    private @Nullable StoredObject stored;
    private Optional<T> previous = Optional.empty();

    Event(Pending.Letter letter, int attempt, T resource) {
      this.type = letter.type();
      this.key = letter.state().key();
      this.cause = letter.cause();
      this.attempt = attempt;
      this.resource = resource;
      this.stored = letter.previous();
    }

    @Override
    public EventType type() {
      return type;
    }

    @Override
    public ResourceKey key() {
      return key;
    }

    @Override
    public T resource() {
      return resource;
    }

    @Override
    public synchronized Optional<T> previous() {
      if (stored != null) {
        previous = decoder.tryDecode(stored);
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
      return type + " " + printable(key) + " (" + cause + ", attempt " + attempt + ")";
    }
  }
}
