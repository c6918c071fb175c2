package io.github.kubeinformer.internal.delivery;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A listener, a reconciler or a derived view with its checked options, from which a {@link Handler}
 * makes its deliveries.
 *
 * @param resync the period of resyncs, where zero means none
 */
public record HandlerPlan(
    HandlerSettings options, boolean wholeSet, Duration resync, DeliveryFactory factory) {

  public HandlerPlan {
    if (options.isSharded() && wholeSet) {
      throw new ConfigurationException(
          "A handler of the whole set gets all objects, so it cannot be sharded.",
          "Make it leader-only, or take an InformerEvent instead.");
    }
  }

  /**
   * Returns the role that a replica needs to call the handler, or nothing if every replica calls
   * it.
   */
  public Optional<Role> role() {
    return options.isSharded()
        ? Optional.of(Role.SHARDS)
        : Optional.of(Role.LEADER).filter(role -> options.isLeaderOnly());
  }

  public boolean isReconciler() {
    return !(factory instanceof ListenerFactory) && view().isEmpty();
  }

  /** Returns nothing unless this is a derived view's. */
  public Optional<ViewFactory> view() {
    return factory instanceof ViewFactory view ? Optional.of(view) : Optional.empty();
  }

  boolean takesDeletions() {
    return !isReconciler()
        && !wholeSet
        && (options.types().isEmpty() || options.types().contains(EventType.DELETED));
  }

  /** Makes a delivery when the handler starts, and again for each term. */
  public interface DeliveryFactory {
    Delivery make(DeliveryContext context);
  }

  /**
   * The factory of a derived view, which starts and stops with the caches. It makes one delivery,
   * which lasts until the view or its informer is closed.
   */
  public interface ViewFactory extends DeliveryFactory {
    /** Tells whether the view was made during start-up, and so counts for readiness. */
    boolean isOfStartUp();

    /** Hears that the view or its informer is closed. Called under the control lock. */
    void ended();
  }

  /** Marks the factories of listeners. A factory of neither kind is a reconciler's. */
  private interface ListenerFactory extends DeliveryFactory {}

  /**
   * Plans a handler of single events. {@code usualResync} is the informer's period, and {@code
   * decoders} gives the decoder for a cluster's name.
   */
  public static <T extends HasMetadata> HandlerPlan forEvents(
      HandlerSettings options,
      Duration usualResync,
      Function<String, Decoder<T>> decoders,
      InformerListener<T> listener) {
    Duration resync = options.resync().orElse(usualResync);
    boolean asksForResync = options.types().isEmpty() || options.types().contains(EventType.RESYNC);
    if (!asksForResync && !options.resync().orElse(Duration.ZERO).isZero()) {
      throw new ConfigurationException(
          "It has a resync period, but 'on' leaves RESYNC out.",
          "Add RESYNC to 'on', or remove the period.");
    }
    if (options.types().equals(Set.of(EventType.RESYNC)) && resync.isZero()) {
      throw new ConfigurationException(
          "It takes only RESYNC events, but has no resync period.",
          "Give it one, such as resync = \"10m\".");
    }
    ListenerFactory factory = context -> new EventDelivery<>(context, decoders, listener);
    return new HandlerPlan(options, false, resync, factory);
  }

  public static <T> HandlerPlan forWholeSet(
      HandlerSettings options,
      Duration usualResync,
      Function<String, Decoder<T>> decoders,
      Supplier<Set<String>> clusters,
      Consumer<Map<String, List<T>>> listener) {
    if (options.isEveryChange()) {
      throw new ConfigurationException(
          "A handler of the whole set is called once for any changes, so it cannot have"
              + " 'everyChange'.",
          "Remove it, or take an InformerEvent instead.");
    }
    if (!options.types().isEmpty() || options.concurrency() != 1) {
      throw new ConfigurationException(
          "A handler of the whole set is called once for any changes, so 'on' and 'concurrency'"
              + " mean nothing to it.",
          "Remove them, or take an InformerEvent instead.");
    }
    ListenerFactory factory = context -> new SetDelivery<>(context, decoders, clusters, listener);
    return new HandlerPlan(options, true, options.resync().orElse(usualResync), factory);
  }
}
