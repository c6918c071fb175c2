package io.github.kubeinformer.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.delivery.queue.Job;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.delivery.queue.Priority;
import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls a handler with the whole set. It has one key in the queue, so all waiting changes merge
 * into one call.
 *
 * @param <T> the bound type
 */
final class SetDelivery<T> extends Delivery {
  private static final Logger log = LoggerFactory.getLogger(SetDelivery.class);
  private static final int LARGE = 2000;
  private static final ObjectId WHOLE_SET = new ObjectId("", new ResourceKey("", ""));

  /** One object. It outlives updates, to remember the last state that fitted. */
  private static final class Member {
    private final String cluster;
    private StoredObject current;
    private volatile @Nullable StoredObject fitted;

    Member(String cluster, StoredObject current) {
      this.cluster = cluster;
      this.current = current;
    }
  }

  private final HandlerSettings options;
  private final ObservedCalls calls;
  private final Function<String, Decoder<T>> decoders;
  private final Supplier<Set<String>> clusters;
  private final Consumer<Map<String, List<T>>> listener;
  private final HandlerStats stats;
  private final Timer timer;

  // Guarded by this.
  private final SortedMap<ObjectId, Member> members =
      new TreeMap<>(Comparator.comparing(ObjectId::cluster).thenComparing(ObjectId::key));
  private Set<String> givenClusters = Set.of();
  private boolean succeeded;
  private boolean warned;
  private Timer.Alarm resync = Timer.Alarm.NONE;

  /**
   * {@code clusters} takes no lock, and gives the clusters whose caches have been filled. Each gets
   * an entry in the handler's map.
   */
  SetDelivery(
      DeliveryContext context,
      Function<String, Decoder<T>> decoders,
      Supplier<Set<String>> clusters,
      Consumer<Map<String, List<T>>> listener) {
    super(context);
    this.calls = context.calls();
    this.options = context.options();
    this.decoders = decoders;
    this.clusters = clusters;
    this.listener = listener;
    this.stats = context.stats();
    this.timer = context.threads().handlerTimer();
    queue().add(WHOLE_SET, Priority.CHANGE);
  }

  @Override
  protected void changed(String cluster, List<Change> changes, EventCause cause) {
    update(
        () -> {
          changes.forEach(change -> apply(new ObjectId(cluster, change.key()), change, cause));
          if (changes.isEmpty() && !clusters.get().equals(givenClusters)) {
            queue().add(WHOLE_SET, Priority.CHANGE);
          }
        });
  }

  private void apply(ObjectId id, Change change, EventCause cause) {
    boolean asked = true;
    if (change.deleted()) {
      members.remove(id);
    } else {
      Member member = members.computeIfAbsent(id, key -> new Member(id.cluster(), change.after()));
      // Compared with what the handler was given, since a misfit in between may hide a real change.
      StoredObject given = member.fitted;
      asked =
          !options.skipsStatusUpdates() || given == null || !given.hasSameIntent(change.after());
      member.current = change.after();
    }
    if (asked) {
      if (cause != EventCause.INITIAL && queue().isWaiting(WHOLE_SET)) {
        stats.noteMerge();
      }
      queue().supersede(WHOLE_SET);
      queue().add(WHOLE_SET, Priority.CHANGE);
    }
  }

  @Override
  synchronized void resyncEvery(Duration period) {
    resync =
        timer.after(
            period,
            this::update,
            () -> {
              if (queue().size() == 0) {
                queue().add(WHOLE_SET, Priority.RESYNC);
              }
              resyncEvery(period);
            });
  }

  @Override
  protected boolean isBehind(@Nullable ObjectId key) {
    return super.isBehind(null);
  }

  @Override
  List<ObjectId> failingKeys() {
    return List.of();
  }

  @Override
  protected boolean isCaughtUp() {
    return succeeded;
  }

  @Override
  protected void discard() {
    members.clear();
    resync.cancel();
  }

  @Override
  protected Job take(ObjectId key, int attempt) {
    if (members.size() > LARGE && !warned) {
      warned = true;
      log.warn(
          "{} is given all {} objects at each change. For more than 2,000, take InformerEvent or"
              + " use a derived view.",
          stats.handler(),
          members.size());
    }
    givenClusters = clusters.get();
    List<Map.Entry<Member, StoredObject>> states =
        members.values().stream()
            .filter(member -> givenClusters.contains(member.cluster))
            .map(member -> Map.entry(member, member.current))
            .toList();
    Map<String, List<T>> all = new TreeMap<>();
    givenClusters.forEach(cluster -> all.put(cluster, new ArrayList<>()));
    return new Job() {
      @Override
      public Optional<Invocation> bind() {
        for (Map.Entry<Member, StoredObject> state : states) {
          List<T> ofCluster = requireNonNull(all.get(state.getKey().cluster));
          lastThatFits(state.getKey(), state.getValue()).ifPresent(ofCluster::add);
        }
        return Optional.of(
            () -> calls.make(new CallObserver.Call("ALL", null, 0), () -> listener.accept(all)));
      }

      @Override
      public String describe() {
        return "the whole set";
      }

      @Override
      public void finish(Outcome outcome, boolean givenUp) {
        succeeded |= outcome == Outcome.SUCCEEDED;
      }
    };
  }

  private Optional<T> lastThatFits(Member member, StoredObject state) {
    Decoder<T> decoder = decoders.apply(member.cluster);
    Optional<T> bound = decoder.tryDecode(state);
    if (bound.isPresent()) {
      member.fitted = state;
    }
    return bound.or(() -> Optional.ofNullable(member.fitted).flatMap(decoder::tryDecode));
  }
}
