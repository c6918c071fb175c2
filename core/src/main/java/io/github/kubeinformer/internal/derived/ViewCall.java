package io.github.kubeinformer.internal.derived;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.internal.delivery.CallObserver;
import io.github.kubeinformer.internal.delivery.ObservedCalls;
import io.github.kubeinformer.internal.delivery.queue.Job;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One call of a view's function for one state of one object. Confined to its thread, apart from the
 * sink.
 *
 * @param <T> the bound type
 * @param <K> the view's key
 * @param <V> the view's value
 */
final class ViewCall<T extends HasMetadata, K, V> implements Job, DerivedView.Sink<K, V> {
  private static final int TO_SECONDS = "2000-01-01T00:00:00".length();

  private final ViewPlan<T, K, V> plan;
  private final ObservedCalls calls;
  private final Member<K, V> member;
  private final StoredObject state;
  private final int attempt;
  private final TrackedCall reads;
  private final BiConsumer<TrackedCall, Outcome> whenFinished;
  private boolean fits;

  /** Guarded by this. Null once the function has returned. */
  private @Nullable List<Map.Entry<K, V>> given = new ArrayList<>(2);

  ViewCall(
      ViewPlan<T, K, V> plan,
      ObservedCalls calls,
      Member<K, V> member,
      int attempt,
      BiConsumer<TrackedCall, Outcome> whenFinished) {
    this.plan = plan;
    this.calls = calls;
    this.member = member;
    this.state = member.state();
    this.attempt = attempt;
    this.reads = new TrackedCall(member.dependencies(), plan.view().sources(), plan.view());
    this.whenFinished = whenFinished;
  }

  @Override
  public Optional<Invocation> bind() {
    T object = plan.slice().decoder(cluster()).decode(state);
    fits = true;
    long created = creationOf(object);
    return Optional.of(
        () ->
            calls.make(
                new CallObserver.Call("DERIVE", member.id(), attempt),
                () -> call(object, created)));
  }

  private void call(T object, long created) {
    List<Map.Entry<K, V>> all;
    try {
      reads.make(
          plan.tracking(),
          () -> {
            plan.function().accept(object, this);
            return object;
          });
    } catch (RuntimeException thrown) {
      if (reads.awaited().isPresent()) {
        return;
      }
      throw thrown;
    } finally {
      all = takeEntries();
    }
    Map<K, V> entries = new LinkedHashMap<>();
    all.forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    plan.view().announce(plan.view().table().replace(member.owner(), created, entries));
  }

  /**
   * Returns the digits of the creation time, which sort as the times do, since the server always
   * writes whole seconds in UTC. An object with none counts as the youngest.
   */
  private static long creationOf(HasMetadata object) {
    String time = object.getMetadata() == null ? null : object.getMetadata().getCreationTimestamp();
    if (time == null || time.length() < TO_SECONDS) {
      return Long.MAX_VALUE;
    }
    long digits = 0;
    for (int i = 0; i < TO_SECONDS; i++) {
      int digit = Character.digit(time.charAt(i), 10);
      digits = digit < 0 ? digits : digits * 10 + digit;
    }
    return digits;
  }

  @Override
  public synchronized void accept(K key, V value) {
    requireNonNull(key, "A view's key cannot be null. To leave an entry out, give nothing.");
    requireNonNull(value, "A view's value cannot be null. To leave an entry out, give nothing.");
    if (given == null) {
      throw new IllegalStateException(
          "The function of %s has returned for %s, so it can give no more entries. Give them all before it returns."
              .formatted(plan.view().title(), member.id()));
    }
    given.add(Map.entry(key, value));
  }

  private synchronized List<Map.Entry<K, V>> takeEntries() {
    List<Map.Entry<K, V>> all = requireNonNull(given);
    given = null;
    return all;
  }

  @Override
  public String cluster() {
    return member.id().cluster();
  }

  @Override
  public String describe() {
    return member.id().toString();
  }

  /** A misfit would fail the same way again, so it waits for a change. */
  @Override
  public Outcome judge(Throwable thrown) {
    return fits ? Outcome.FAILED : Outcome.TERMINAL;
  }

  @Override
  public void finish(Outcome outcome, boolean givenUp) {
    whenFinished.accept(reads, outcome);
  }
}
