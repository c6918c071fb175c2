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
 * A listener with its options, checked.
 *
 * @param resync zero is off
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

  /** Returns what a replica must be to call it, unless all do. */
  public Optional<Role> role() {
    return options.isSharded()
        ? Optional.of(Role.SHARDS)
        : Optional.of(Role.LEADER).filter(role -> options.isLeaderOnly());
  }

  public boolean isReconciler() {
    return !(factory instanceof ListenerFactory);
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

  /** The factories of this class. Any other is a reconciler's. */
  private interface ListenerFactory extends DeliveryFactory {}

  /** {@code usualResync} is the informer's, and the decoders are by cluster. */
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
