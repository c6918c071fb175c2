package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.election.Caches;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerLifecycle;
import io.github.kubeinformer.internal.informer.Readiness;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.support.Wait;
import io.github.kubeinformer.internal.watch.SharedWatch;
import io.github.kubeinformer.internal.watch.protocol.Condition;
import io.github.kubeinformer.internal.watch.protocol.Problem;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings all watches up to the moment at which a Lease or a shard was won. A watch that does not
 * catch up in time is left behind, so that it holds up only the work that needs it. Thread-safe.
 */
final class TermCatchUp implements Caches {

  private static final Logger log = LoggerFactory.getLogger(TermCatchUp.class);
  private static final Duration TICK = Duration.ofMillis(250);

  /** How long to wait for a watch that already has a problem, from the start of the attempt. */
  private static final Duration PATIENCE_WITH_TROUBLE = Duration.ofSeconds(2);

  /**
   * How long to wait for a healthy watch. It counts from when the last watch caught up, since
   * thousands may have to take turns.
   */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** This too counts from when the last watch caught up. */
  private static final Duration BEFORE_MAKING_WAY = Duration.ofSeconds(10);

  private final Role role;
  private final Supplier<List<CachedInformer<?>>> informers;
  private final Supplier<ClusterSource> clusters;
  private final BooleanSupplier askedByOtherCode;
  private final Strand strand;
  private volatile @Nullable Wait lag;

  // Confined to the strand.
  private final Set<Attempt> attempts = new HashSet<>();
  private boolean madeWay;

  TermCatchUp(
      Role role,
      Supplier<List<CachedInformer<?>>> informers,
      Supplier<ClusterSource> clusters,
      BooleanSupplier askedByOtherCode,
      Threads threads) {
    this.role = role;
    this.informers = informers;
    this.clusters = clusters;
    this.askedByOtherCode = askedByOtherCode;
    this.strand = new Strand(threads.engine(), threads.timer(), this::recover);
  }

  @Override
  public void catchUp(Consumer<Boolean> then) {
    strand.execute(() -> new Attempt(then).begin());
  }

  @Override
  public Optional<Wait> lag() {
    return Optional.ofNullable(lag);
  }

  @Override
  public boolean isAnyFailing() {
    return informers.get().stream()
        .filter(informer -> informer.id().cluster().equals(ObjectId.LOCAL) && isServed(informer))
        .map(CachedInformer::lifecycle)
        .anyMatch(informer -> informer.isFailing() || !informer.isReadable());
  }

  @Override
  public boolean isDisabled() {
    return informers.get().stream()
        .anyMatch(
            informer ->
                hasNeverWorked(informer) || handlersOf(informer).anyMatch(Handler::isStuck));
  }

  /** The handlers may read it, although none is called for its objects. */
  private static boolean hasNeverWorked(CachedInformer<?> informer) {
    return informer.id().cluster().equals(ObjectId.LOCAL)
        && informer.definition().readiness() != Readiness.IGNORE
        && !informer.lifecycle().isReadable()
        && informer.lifecycle().isFailing();
  }

  private boolean isServed(CachedInformer<?> informer) {
    return handlersOf(informer).findAny().isPresent();
  }

  private Stream<Handler> handlersOf(CachedInformer<?> informer) {
    return informer.slice().overlappingHandlers().stream()
        .filter(handler -> handler.plan().role().equals(Optional.of(role)));
  }

  /** An attempt that never ended would leave a leader that holds the Lease and does nothing. */
  private void recover() {
    List.copyOf(attempts).forEach(attempt -> attempt.finish(false));
  }

  /** A list may take long, which is no sign that another replica would do better. */
  private static boolean isListing(SharedWatch watch) {
    return watch.isListing() && watch.condition().problem() == null;
  }

  /** One catch-up. Confined to the strand. */
  private final class Attempt {
    private final Consumer<Boolean> then;
    private final long began = strand.timer().nanos();
    private final Map<SharedWatch, CompletableFuture<Void>> pending = new LinkedHashMap<>();

    /** The watches whose objects the handlers of this role are called for. */
    private final Set<SharedWatch> served = new HashSet<>();

    private long progressAt = began;
    private Timer.Alarm tick = Timer.Alarm.NONE;
    private boolean able;
    private boolean logged;

    Attempt(Consumer<Boolean> then) {
      this.then = then;
    }

    void begin() {
      attempts.add(this);
      List<CachedInformer<?>> all = informers.get();
      all.stream()
          .map(CachedInformer::lifecycle)
          .flatMap(informer -> informer.watches().stream())
          .forEach(watch -> pending.computeIfAbsent(watch, SharedWatch::catchUp));
      // An informer with no watch may be waiting to look for its resource again.
      all.stream()
          .map(CachedInformer::lifecycle)
          .filter(informer -> informer.watches().isEmpty())
          .forEach(InformerLifecycle::hurry);
      all.stream()
          .filter(TermCatchUp.this::isServed)
          .map(CachedInformer::lifecycle)
          .flatMap(informer -> informer.watchesOfObjects().stream())
          .forEach(served::add);
      served.retainAll(pending.keySet());
      able = served.isEmpty();
      pending.forEach(
          (watch, caughtUp) ->
              Stages.onDone(caughtUp, failure -> strand.execute(() -> caughtUp(watch))));
      judge();
    }

    private void caughtUp(SharedWatch watch) {
      pending.remove(watch);
      progressAt = strand.timer().nanos();
      able |= served.contains(watch);
      if (pending.isEmpty() && attempts.contains(this)) {
        finish(true);
      }
    }

    private void judge() {
      // Work that needs no cache, such as a scheduled job, must not go without a leader for good.
      boolean mustStay = madeWay && askedByOtherCode.getAsBoolean();
      boolean mayGoOn = able || mustStay || served.stream().anyMatch(TermCatchUp::isListing);
      if (pending.isEmpty() || (mayGoOn && hasWaitedEnough())) {
        finish(true);
      } else if (!mayGoOn && hasLasted(progressAt, BEFORE_MAKING_WAY)) {
        lag = describe("This replica cannot catch up with %s, so it lets another try.");
        log.warn("{}", lag.words());
        finish(false);
      } else {
        lag = describe("This replica is catching up with %s before it takes over.");
        if (!logged && hasLasted(began, PATIENCE_WITH_TROUBLE)) {
          logged = true;
          log.info("{}", lag.words());
        }
        tick = strand.after(TICK, this::judge);
      }
    }

    private boolean hasWaitedEnough() {
      List<Condition> filled =
          pending.keySet().stream()
              .map(SharedWatch::condition)
              .filter(Condition::hasContent)
              .toList();
      return filled.stream().anyMatch(condition -> condition.problem() == null)
          ? hasLasted(progressAt, PATIENCE)
          : hasLasted(began, PATIENCE_WITH_TROUBLE);
    }

    private boolean hasLasted(long since, Duration time) {
      return strand.timer().since(since).compareTo(time) >= 0;
    }

    /** Names a watch that holds up the attempt, and adds that watch's problem if it has one. */
    private Wait describe(String sentence) {
      SharedWatch first =
          pending.keySet().stream().max(Comparator.comparing(served::contains)).orElseThrow();
      int others = pending.size() - 1;
      Problem problem = first.condition().problem();
      String words =
          sentence.formatted(first.target() + (others == 0 ? "" : " and " + others + " more"))
              + (problem == null ? "" : " " + problem);
      return Wait.of(Wait.For.CACHE, words, began, strand.timer());
    }

    private void finish(boolean goesOn) {
      attempts.remove(this);
      madeWay = !goesOn;
      tick.cancel();

      if (goesOn) {
        if (!pending.isEmpty()) {
          log.warn("{}", describe("This replica takes over without %s, whose work waits.").words());
        }
        lag = null;
        pending.forEach((watch, caughtUp) -> watch.fallBehind(caughtUp, began));
        // Namespaces that have just appeared become partitions, which count as unsynced.
        informers.get().forEach(informer -> informer.lifecycle().refresh());
        clusters.get().whenApplied(() -> then.accept(true));
      } else {
        pending.values().forEach(caughtUp -> caughtUp.cancel(false));
        then.accept(false);
      }
    }
  }
}
