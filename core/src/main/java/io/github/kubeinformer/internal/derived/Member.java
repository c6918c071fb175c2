package io.github.kubeinformer.internal.derived;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.Priority;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.ReadSet;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One object of a derived view's informer, for as long as its UID is cached. There is one for every
 * object, so each field counts. Changed only under its delivery's lock.
 *
 * @param <K> the view's key
 * @param <V> the view's value
 */
final class Member<K, V> implements DependencyIndex.Dependent {
  /** A change that concerns more objects than this must not keep other changes waiting. */
  private static final int MANY = 16;

  private final Table.Owner<K, V> owner;
  private final BiConsumer<Member<K, V>, Priority> whenDue;
  private final ReadSet dependencies = new ReadSet(this);
  private StoredObject state;
  private boolean untried;
  private boolean sharesReads;

  // Both are null unless a call is owed that has not begun.
  private volatile @Nullable Priority due;
  private Batches.@Nullable Batch batch;

  Member(
      Table.Owner<K, V> owner,
      StoredObject state,
      boolean initial,
      BiConsumer<Member<K, V>, Priority> whenDue) {
    this.owner = owner;
    this.state = state;
    this.untried = initial;
    this.whenDue = whenDue;
  }

  ObjectId id() {
    return owner.id();
  }

  Table.Owner<K, V> owner() {
    return owner;
  }

  ReadSet dependencies() {
    return dependencies;
  }

  StoredObject state() {
    return state;
  }

  void setState(StoredObject newer) {
    state = newer;
  }

  @Override
  public void changed(Cause cause) {
    changed(cause, 1);
  }

  /** A call that has not begun will see the change, so most changes of a storm take no lock. */
  @Override
  public void changed(Cause cause, int among) {
    Priority priority = among > MANY ? Priority.BACKLOG : Priority.CHANGE;
    Priority owed = due;
    if (owed == null || priority.compareTo(owed) < 0) {
      whenDue.accept(this, priority);
    }
  }

  boolean isDue() {
    return due != null;
  }

  void becomeDue(Priority priority, Batches batches) {
    Priority owed = due;
    due = owed == null || priority.compareTo(owed) < 0 ? priority : owed;
    batch = Objects.requireNonNullElseGet(batch, batches::add);
  }

  /**
   * Says that the owed call begins, or never will. Returns the batch that counts it, if any does.
   */
  Batches.@Nullable Batch takeDue() {
    Batches.Batch counting = batch;
    due = null;
    batch = null;
    return counting;
  }

  /**
   * Takes back the batch of a call that was not made after all. It is the earliest there can be.
   */
  void restore(Batches.Batch earlier, Batches batches) {
    Optional.ofNullable(batch).ifPresent(batches::settle);
    batch = earlier;
  }

  /** See {@link TrackedCall#sharesReads}, of the last call. */
  boolean sharesReads() {
    return sharesReads;
  }

  void setSharesReads(boolean shares) {
    sharesReads = shares;
  }

  /** Tells whether the view's first pass waits for this object. */
  boolean isUntried() {
    return untried;
  }

  void noteTried() {
    untried = false;
  }
}
