package io.github.kubeinformer.internal.derived;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.ViewChange;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.informer.InformerSlice;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.informer.ViewContent;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.support.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/** Makes an application's derived views, streams and waits. Thread-safe. */
public final class Derivations implements InformerContext.Deriving {
  private final ReadTracking tracking;
  private final Threads threads;
  private final Callbacks callbacks;
  private final AtomicLong views = new AtomicLong();
  private volatile boolean startingUp = true;

  public Derivations(ReadTracking tracking, Threads threads) {
    this.tracking = tracking;
    this.threads = threads;
    this.callbacks = new Callbacks(threads);
  }

  /** Says what each derived view of an informer has made of one object. */
  public static List<ViewExplanation> explain(SharedInformer<?> informer, ObjectId id) {
    return informer.handlers().calledFor(id.cluster()).stream()
        .flatMap(handler -> handler.delivery().stream())
        .flatMap(
            it ->
                it instanceof ViewDelivery<?, ?, ?> view
                    ? view.explain(id).stream()
                    : Stream.empty())
        .toList();
  }

  @Override
  public <T extends HasMetadata, K, V> DerivedView<K, V> derive(
      InformerSlice<T> slice, String name, BiConsumer<? super T, DerivedView.Sink<K, V>> function) {
    tracking.noteWait("derive");
    Assert.hasText(
        name, "A derived view needs a name, by which status, meters and the log call it.");
    DerivedMap<K, V> view =
        new DerivedMap<>(
            name.strip(), views.incrementAndGet(), slice, tracking, threads, callbacks);
    view.setSubscription(
        slice.subscribe(
            new HandlerPlan(
                HandlerSettings.DEFAULTS.named(name.strip()),
                false,
                Duration.ZERO,
                new ViewPlan<>(slice, requireNonNull(function), view, tracking, startingUp))));
    return view;
  }

  @Override
  public <K, V> Flow.Publisher<ViewChange<K, V>> changes(ViewContent<K, V> view) {
    return new ChangeStream<>(view, callbacks);
  }

  @Override
  public <T extends HasMetadata> CompletionStage<T> whenMatches(
      CachedInformer<T> informer, T object, Predicate<? super T> condition, Duration timeout) {
    tracking.noteWait("whenMatches");
    return MatchWait.begin(
        informer,
        object,
        requireNonNull(condition),
        requireNonNull(timeout),
        callbacks,
        threads.handlerTimer());
  }

  /** See {@link Informers#whenPresent}. */
  public <R> CompletionStage<R> whenPresent(Supplier<Optional<R>> read, Duration timeout) {
    tracking.noteWait("whenPresent");
    return PresenceWait.begin(
        requireNonNull(read), requireNonNull(timeout), tracking, callbacks, threads.handlerTimer());
  }

  /** Says that the views that are made from now on do not count for readiness. */
  public void endStartUp() {
    startingUp = false;
  }

  /** Completes all streams and fails all waits, those that begin later too. */
  public void shutDown() {
    callbacks.shutDown();
  }
}
