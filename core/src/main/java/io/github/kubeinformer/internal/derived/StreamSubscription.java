package io.github.kubeinformer.internal.derived;

import io.github.kubeinformer.ViewChange;
import io.github.kubeinformer.internal.support.Strand;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One subscriber of a view's stream. All its signals come from its own strand, so one that blocks
 * holds up no other. Thread-safe.
 *
 * @param <K> the key
 * @param <V> the value
 */
final class StreamSubscription<K, V> implements Flow.Subscription {
  private static final Logger log = LoggerFactory.getLogger(StreamSubscription.class);

  /** After so many items the strand takes its next turn, so that other subscribers get theirs. */
  private static final int TURN = 64;

  private final Strand strand;
  private final Consumer<StreamSubscription<K, V>> whenEnded;
  private final AtomicLong demand = new AtomicLong();
  private final AtomicBoolean due = new AtomicBoolean();

  /** Null once the subscription has ended. */
  private final AtomicReference<Flow.@Nullable Subscriber<? super ViewChange<K, V>>> subscriber;

  private volatile Supplier<@Nullable ViewChange<K, V>> items = () -> null;

  /** The last signal, once it is due. */
  private volatile @Nullable Consumer<Flow.Subscriber<?>> last;

  StreamSubscription(
      Flow.Subscriber<? super ViewChange<K, V>> subscriber,
      Strand strand,
      Consumer<StreamSubscription<K, V>> whenEnded) {
    this.subscriber = new AtomicReference<>(subscriber);
    this.strand = strand;
    this.whenEnded = whenEnded;
  }

  void begin() {
    signal(receiver -> receiver.onSubscribe(this));
  }

  /** The supplier returns null if there is nothing to send, and later calls {@link #wake}. */
  void takeFrom(Supplier<@Nullable ViewChange<K, V>> source) {
    items = source;
    wake();
  }

  void complete() {
    endWith(Flow.Subscriber::onComplete);
  }

  void fail(Throwable why) {
    endWith(receiver -> receiver.onError(why));
  }

  @Override
  public void request(long count) {
    if (count <= 0) {
      fail(
          new IllegalArgumentException(
              "Request at least one item: a non-positive subscription request breaks rule 3.9 of"
                  + " Reactive Streams."));
    } else {
      demand.accumulateAndGet(count, (had, more) -> had + more < 0 ? Long.MAX_VALUE : had + more);
      wake();
    }
  }

  @Override
  public void cancel() {
    if (subscriber.getAndSet(null) != null) {
      whenEnded.accept(this);
    }
  }

  void wake() {
    if (!due.getAndSet(true)) {
      signal(this::send);
    }
  }

  private void endWith(Consumer<Flow.Subscriber<?>> signal) {
    last = signal;
    wake();
  }

  private void send(Flow.Subscriber<? super ViewChange<K, V>> receiver) {
    due.set(false);
    for (int sent = 0; subscriber.get() != null; sent++) {
      Consumer<Flow.Subscriber<?>> ending = last;
      if (ending != null) {
        cancel();
        ending.accept(receiver);
        return;
      } else if (sent == TURN) {
        wake();
        return;
      }
      ViewChange<K, V> item = demand.get() > 0 ? items.get() : null;
      if (item == null) {
        return;
      }
      demand.decrementAndGet();
      receiver.onNext(item);
    }
  }

  private void signal(Consumer<Flow.Subscriber<? super ViewChange<K, V>>> signal) {
    strand.execute(
        () -> {
          Flow.Subscriber<? super ViewChange<K, V>> receiver = subscriber.get();
          try {
            if (receiver != null) {
              signal.accept(receiver);
            }
          } catch (Throwable thrown) {
            cancel();
            log.warn("A subscriber of a view's changes threw, and gets no more.", thrown);
          }
        });
  }

  /** Lets go of the view's entries, since the subscriber may keep this object. */
  void release() {
    items = () -> null;
  }
}
