package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.ViewChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Flow;

/** A subscriber that notes what it gets, and builds a map from it. */
final class Receiver<K, V> implements Flow.Subscriber<ViewChange<K, V>> {
  final List<String> items = new ArrayList<>();
  final Map<K, V> map = new HashMap<>();
  Flow.Subscription subscription;
  private final long demand;

  private Receiver(long demand) {
    this.demand = demand;
  }

  static <K, V> Receiver<K, V> of(Flow.Publisher<ViewChange<K, V>> changes, long demand) {
    Receiver<K, V> receiver = new Receiver<>(demand);
    changes.subscribe(receiver);
    return receiver;
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    subscription = given;
    if (demand > 0) {
      given.request(demand);
    }
  }

  @Override
  public void onNext(ViewChange<K, V> change) {
    items.add(
        switch (change.type()) {
          case PUT -> {
            map.put(change.key(), change.value());
            yield change.key() + "=" + change.value();
          }
          case REMOVED ->
              (map.remove(change.key()) == null ? "UNKNOWN " : "REMOVED ") + change.key();
          case SYNCED -> "SYNCED";
        });
  }

  @Override
  public void onError(Throwable why) {
    items.add("ERROR " + why);
  }

  @Override
  public void onComplete() {
    items.add("COMPLETE");
  }
}
