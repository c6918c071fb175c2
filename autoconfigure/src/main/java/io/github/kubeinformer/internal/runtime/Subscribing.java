package io.github.kubeinformer.internal.runtime;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.dispatch.Delivery;
import io.github.kubeinformer.internal.dispatch.EventDelivery;
import io.github.kubeinformer.internal.dispatch.Journal;
import io.github.kubeinformer.internal.dispatch.SetDelivery;
import io.github.kubeinformer.internal.text.Mistake;
import io.github.kubeinformer.internal.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns a listener and its options into a handler of one informer.
 *
 * @param <T> the bound type
 */
record Subscribing<T extends HasMetadata>(Engine engine, Control control, Cache<T> cache) {

  private interface Body<E extends Exception> {
    void run() throws E;
  }

  Subscription toEvents(HandlerOptions options, InformerListener<T> listener) {
    boolean asksForResync = options.types().isEmpty() || options.types().contains(EventType.RESYNC);
    if (!asksForResync && !options.resync().orElse(Duration.ZERO).isZero()) {
      throw new Mistake(
          "It has a resync period, but 'on' leaves RESYNC out.",
          "Add RESYNC to 'on', or remove the period.");
    }
    if (options.types().equals(Set.of(EventType.RESYNC)) && resyncOf(options).isZero()) {
      throw new Mistake(
          "It takes only RESYNC events, but has no resync period.",
          "Give it one, such as resync = \"10m\".");
    }
    return add(
        options,
        false,
        (name, journal) ->
            new EventDelivery<>(
                options,
                cache.decoder,
                event -> observed(name, event, () -> listener.onEvent(event)),
                journal,
                engine.threads));
  }

  Subscription toWholeSet(HandlerOptions options, Consumer<List<T>> listener) {
    if (!options.types().isEmpty() || options.concurrency() != 1) {
      throw new Mistake(
          "A handler of the whole set is called once for any changes, so 'on' and 'concurrency'"
              + " mean nothing to it.",
          "Remove them, or take an InformerEvent instead.");
    }
    return add(
        options,
        true,
        (name, journal) ->
            new SetDelivery<>(
                options,
                cache.decoder,
                all -> observed(name, null, () -> listener.accept(all)),
                journal,
                engine.threads));
  }

  private <E extends Exception> void observed(
      String handler, @Nullable InformerEvent<T> event, Body<E> body) throws E {
    Consumer<@Nullable Throwable> end = engine.callObserver.begin(control.name, handler, event);
    try {
      body.run();
    } catch (Throwable thrown) {
      end.accept(thrown);
      throw thrown;
    }
    end.accept(null);
  }

  private Duration resyncOf(HandlerOptions options) {
    return options.resync().orElse(control.definition.resync());
  }

  private Subscription add(
      HandlerOptions options, boolean wholeSet, BiFunction<String, Journal, Delivery> factory) {
    if (options.isLeaderOnly()) {
      engine.lease.checkName();
    }
    synchronized (engine.lock) {
      cache.checkOpen();
      Set<String> taken = control.handlers.stream().map(Handler::name).collect(Collectors.toSet());
      String name = Text.firstFree(options.name().orElse("subscription"), taken);
      Journal journal =
          new Journal(
              "Handler " + Text.quoted(name) + " of informer " + Text.quoted(control.name),
              engine.threads.timer());
      Handler handler =
          new Handler(
              engine,
              new Handler.Plan(
                  name,
                  options,
                  wholeSet,
                  resyncOf(options),
                  journal,
                  () -> factory.apply(name, journal)),
              closed -> {
                control.handlers.remove(closed);
                engine.refresh();
              });
      control.handlers.add(handler);
      handler.refresh(cache.layout());
      engine.refresh();
      return handler;
    }
  }
}
