package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.store.PartitionIndexes;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.OpenStages;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.watch.SharedWatch;
import io.github.kubeinformer.internal.watch.SharedWatches;
import io.github.kubeinformer.internal.watch.protocol.Problem;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One informer's use of one watch, with the indexes and views that it keeps there and its relists.
 * Its relists and its release are confined to the control lock.
 */
final class Partition {
  private final String key;
  private final SharedWatches watches;
  private final Runnable user;
  private final SharedWatch watch;
  private final PartitionIndexes indexes;
  private final boolean dispensable;
  private final OpenStages relists = new OpenStages();

  private Timer.Alarm relistAlarm = Timer.Alarm.NONE;
  private boolean released;
  private volatile boolean terminating;

  /**
   * @param dispensable whether a selector picked its namespace, in which case its problems must not
   *     hold up the other partitions
   * @param observer runs, with no lock held, when the watch's condition has changed
   */
  Partition(
      String key,
      SharedWatches watches,
      Target target,
      boolean dispensable,
      Consumer<Partition> observer) {
    this.key = key;
    this.watches = watches;
    this.dispensable = dispensable;
    this.user = () -> observer.accept(this);
    this.watch = watches.acquire(target, user);
    this.indexes = new PartitionIndexes(watch.store());
  }

  /**
   * Returns a partition's key. An empty namespace is the whole cluster, and an empty name is all
   * objects.
   */
  static String key(String namespace, String name) {
    return name.isEmpty() ? namespace : namespace + "/" + name;
  }

  static String namespaceOf(String key) {
    return key.split("/", 2)[0];
  }

  String key() {
    return key;
  }

  SharedWatch watch() {
    return watch;
  }

  Store store() {
    return watch.store();
  }

  PartitionIndexes indexes() {
    return indexes;
  }

  boolean isDispensable() {
    return dispensable;
  }

  /** Tells whether the informer carries on without this partition while it has this problem. */
  boolean isExcusedBy(@Nullable Problem problem) {
    return dispensable && problem != null && problem.lasting() && !problem.isAbsence();
  }

  /** Says whether the partition's namespace is being deleted, and returns whether that is news. */
  boolean setTerminating(boolean now) {
    boolean before = terminating;
    terminating = now;
    return before != now;
  }

  /**
   * Tells whether the namespace is being deleted and refuses us. Its RoleBindings go first and
   * cannot be made again, so to wait for it would be to wait until the namespace has gone.
   */
  boolean isWrittenOff() {
    Problem problem = terminating ? watch.condition().problem() : null;
    return problem != null && problem.nature() == Problem.Nature.REFUSAL;
  }

  /**
   * Completes when a new list is applied, or the partition is no longer the informer's. Fails if no
   * list is to be expected.
   */
  CompletableFuture<Void> relist() {
    if (released) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> done = relists.open();
    watch.relist(
        done,
        problem ->
            problem.nature() == Problem.Nature.REFUSAL
                || watch.condition().absent()
                || isExcusedBy(problem));
    return done;
  }

  /** The period runs from the end of one relist, so that a slow list leaves time to watch. */
  void relistEvery(Duration period, Threads threads) {
    if (!released) {
      Runnable again = () -> threads.control().run(() -> relistEvery(period, threads));
      Runnable due =
          () -> Stages.onDone(threads.control().get(this::relist), failure -> again.run());
      relistAlarm =
          threads
              .timer()
              .after(
                  Timer.between(period, period.plus(period.dividedBy(10))), threads.engine(), due);
    }
  }

  void release() {
    released = true;
    relistAlarm.cancel();
    relists.settle(null);
    indexes.release();
    watches.release(watch, user);
  }
}
