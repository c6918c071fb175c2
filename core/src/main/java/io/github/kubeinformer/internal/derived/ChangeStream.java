package io.github.kubeinformer.internal.derived;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.ViewChange;
import io.github.kubeinformer.internal.informer.ViewContent;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Strand;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * The stream of one plain or derived view. It follows the view only while it has subscribers.
 * Thread-safe: its state is confined to a strand.
 *
 * @param <K> the key
 * @param <V> the value
 */
final class ChangeStream<K, V> implements Flow.Publisher<ViewChange<K, V>> {
  private final ViewContent<K, V> view;
  private final Callbacks callbacks;
  private final Strand strand;
  private @Nullable Audience audience;

  ChangeStream(ViewContent<K, V> view, Callbacks callbacks) {
    this.view = view;
    this.callbacks = callbacks;
    this.strand = callbacks.newStrand();
  }

  @Override
  public void subscribe(Flow.Subscriber<? super ViewChange<K, V>> subscriber) {
    StreamSubscription<K, V> subscription =
        new StreamSubscription<>(
            requireNonNull(subscriber),
            callbacks.newStrand(),
            ended -> strand.execute(() -> leave(ended)));
    // The first signal is sent from the strand, so that a cancellation comes after the join.
    strand.execute(
        () -> {
          subscription.begin();
          join(subscription);
        });
  }

  private void join(StreamSubscription<K, V> subscription) {
    Audience present = audience;
    if (present == null) {
      present = new Audience();
      audience = present;
      present.add(subscription);
      present.open();
    } else {
      present.add(subscription);
    }
  }

  private void leave(StreamSubscription<K, V> subscription) {
    subscription.release();
    if (audience != null) {
      audience.remove(subscription);
    }
  }

  /** The subscribers from the first one's coming to the last one's going, with what they share. */
  private final class Audience implements ViewContent.Follower<K> {
    private final ChangeLog<K, V> log = new ChangeLog<>();

    /** A subscriber has no cursor until the view is filled. */
    private final Map<StreamSubscription<K, V>, ChangeLog.@Nullable Cursor> cursors =
        new LinkedHashMap<>();

    private final Runnable atShutdown = this::closed;
    private Runnable unfollow = () -> {};
    private boolean filled;

    /** Guarded by this. */
    private Set<K> changed = new LinkedHashSet<>();

    void open() {
      unfollow = view.follow(this);
      if (view.isClosed() || !callbacks.untilShutdown(atShutdown)) {
        end();
      } else {
        Stages.onDone(
            view.whenReadable(), failure -> later(failure == null ? this::fill : this::end));
      }
    }

    void add(StreamSubscription<K, V> subscription) {
      cursors.put(subscription, null);
      if (filled) {
        seat(subscription);
      }
    }

    void remove(StreamSubscription<K, V> subscription) {
      ChangeLog.Cursor cursor = cursors.remove(subscription);
      if (cursors.isEmpty()) {
        end();
      } else if (cursor != null) {
        log.leave(cursor);
      }
    }

    @Override
    public void changed(K key) {
      if (isFirstOfBatch(key)) {
        later(this::catchUp);
      }
    }

    private synchronized boolean isFirstOfBatch(K key) {
      return changed.add(key) && changed.size() == 1;
    }

    private synchronized Set<K> takeChanged() {
      Set<K> taken = changed;
      changed = new LinkedHashSet<>();
      return taken;
    }

    @Override
    public void closed() {
      later(this::end);
    }

    private void later(Runnable step) {
      strand.execute(
          () -> {
            if (equals(audience)) {
              step.run();
            }
          });
    }

    private void fill() {
      view.presentKeys().forEach(this::refresh);
      filled = true;
      catchUp();
      List.copyOf(cursors.keySet()).forEach(this::seat);
    }

    private void seat(StreamSubscription<K, V> subscription) {
      // A stream of a view that has just been closed must not claim that the view is empty.
      if (!view.isClosed()) {
        ChangeLog.Cursor cursor = log.join(subscription::wake);
        cursors.put(subscription, cursor);
        subscription.takeFrom(() -> log.next(cursor));
      }
    }

    private void catchUp() {
      Set<K> keys = takeChanged();
      if (filled) {
        keys.forEach(this::refresh);
      }
      log.wakeIdle();
    }

    private void refresh(K key) {
      ViewContent.Held<V> now = view.peek(key);
      ViewContent.Held<V> before = log.get(key);
      boolean same =
          (now == null && before == null)
              || (now != null
                  && before != null
                  && now.count() == before.count()
                  && Table.same(now.value(), before.value()));
      if (!same && !view.isClosed()) {
        log.set(key, now);
      }
    }

    private void end() {
      audience = null;
      unfollow.run();
      callbacks.forget(atShutdown);
      cursors.keySet().forEach(StreamSubscription::complete);
    }
  }
}
