package io.github.kubeinformer.internal.subscription;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.dispatch.HandlerStats;
import io.github.kubeinformer.internal.lease.Ownership;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.text.Mistake;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A listener with its options, checked.
 *
 * @param resync zero is off
 */
public record HandlerPlan(
    HandlerOptions options, boolean wholeSet, Duration resync, DeliveryFactory factory) {

  /** Something that may throw. */
  public interface Body<E extends Exception> {
    void run() throws E;
  }

  /** The application's {@link CallObserver}, for one handler. */
  public interface Observing {
    Consumer<@Nullable Throwable> begin(CallObserver.Call call);

    default <E extends Exception> void observe(CallObserver.Call call, Body<E> body) throws E {
      Consumer<@Nullable Throwable> end = begin(call);
      try {
        body.run();
      } catch (Throwable thrown) {
        end.accept(thrown);
        throw thrown;
      }
      end.accept(null);
    }
  }

  /** Makes a delivery when the handler starts, and again for each term. */
  public interface DeliveryFactory {
    Delivery make(Ownership ownership, Observing observing, HandlerStats stats, Threads threads);
  }

  /** {@code usualResync} is the informer's. */
  public static <T extends HasMetadata> HandlerPlan forEvents(
      HandlerOptions options,
      Duration usualResync,
      Decoder<T> decoder,
      InformerListener<T> listener) {
    Duration resync = options.resync().orElse(usualResync);
    boolean asksForResync = options.types().isEmpty() || options.types().contains(EventType.RESYNC);
    if (!asksForResync && !options.resync().orElse(Duration.ZERO).isZero()) {
      throw new Mistake(
          "It has a resync period, but 'on' leaves RESYNC out.",
          "Add RESYNC to 'on', or remove the period.");
    }
    if (options.types().equals(Set.of(EventType.RESYNC)) && resync.isZero()) {
      throw new Mistake(
          "It takes only RESYNC events, but has no resync period.",
          "Give it one, such as resync = \"10m\".");
    }
    return new HandlerPlan(
        options,
        false,
        resync,
        (ownership, observing, stats, threads) ->
            new EventDelivery<>(
                options,
                ownership,
                decoder,
                event ->
                    observing.observe(
                        new CallObserver.Call(event.type().name(), event.key(), event.attempt()),
                        () -> listener.onEvent(event)),
                stats,
                threads));
  }

  public static <T> HandlerPlan forWholeSet(
      HandlerOptions options,
      Duration usualResync,
      Decoder<T> decoder,
      Consumer<List<T>> listener) {
    if (!options.types().isEmpty() || options.concurrency() != 1) {
      throw new Mistake(
          "A handler of the whole set is called once for any changes, so 'on' and 'concurrency'"
              + " mean nothing to it.",
          "Remove them, or take an InformerEvent instead.");
    }
    return new HandlerPlan(
        options,
        true,
        options.resync().orElse(usualResync),
        (ownership, observing, stats, threads) ->
            new SetDelivery<>(
                options,
                ownership,
                decoder,
                all ->
                    observing.observe(
                        new CallObserver.Call("ALL", null, 0), () -> listener.accept(all)),
                stats,
                threads));
  }
}
