package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.tracking.CallReads;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.ReadSet;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * What a run's writes need to know of its reads: which states it saw, and which objects it missed.
 * Thread-safe.
 */
public final class RunReads {

  private record Place(ReadSource source, ResourceKey key) {}

  private final CallReads reads;
  private final List<WriteLog.Lag> unseenWrites;

  private final Set<Place> lacked = ConcurrentHashMap.newKeySet(0);
  private final Queue<StoredObject> found = new ConcurrentLinkedQueue<>();
  private final Queue<Cause> appearances = new ConcurrentLinkedQueue<>();
  private final Set<Throwable> refusals = ConcurrentHashMap.newKeySet(0);

  /** {@code unseenWrites} is what the caches lacked of earlier runs' writes as this run began. */
  public RunReads(ReadSet dependencies, List<WriteLog.Lag> unseenWrites) {
    this.reads = new CallReads(dependencies);
    this.unseenWrites = unseenWrites;
  }

  /** Returns the recorder of the user's reads. */
  public ReadTracking.Recorder ofMethod(boolean tracked) {
    return new ReadTracking.Recorder() {
      @Override
      public void note(ReadSource source, Read read) {
        if (reads.hasEnded()) {
          return;
        }
        boolean ofStatus = read.selection() instanceof Selection.Unavailable;
        if (tracked) {
          reads.depend(source, read);
        }
        if (tracked || !ofStatus) {
          noteIfLacking(source, read);
          reads.remember(source, read);
        }
        if (!ofStatus) {
          refuseIfWritesAreUnseen(source);
        }
      }

      @Override
      public void noteFound(StoredObject object) {
        found.add(object);
      }

      @Override
      public void noteGap(Gap gap) {
        reads.noteGap(gap);
      }
    };
  }

  /** Returns the recorder of reads that may be another run's, and so are never refused. */
  public ReadTracking.Recorder ofAnyRun() {
    return new ReadTracking.Recorder() {
      @Override
      public void note(ReadSource source, Read read) {
        reads.noteShared(source, read);
        noteIfLacking(source, read);
        noteUnseenWrite(source);
      }

      @Override
      public void noteFound(StoredObject object) {
        found.add(object);
      }

      @Override
      public void noteGap(Gap gap) {
        reads.noteGap(gap);
      }
    };
  }

  /** A task that the method has left running reads for nobody from now on. */
  public void end() {
    reads.end();
  }

  /** Tells whether a gap may be another run's, which this object's next run would not meet. */
  boolean sharesReads() {
    return reads.sharesReads();
  }

  /** Returns the recorder of what apply and prune read, whose writes have preconditions instead. */
  public ReadTracking.Recorder ofWrites() {
    return new ReadTracking.Recorder() {
      @Override
      public void note(ReadSource source, Read read) {
        reads.depend(source, read);
      }

      @Override
      public void noteGap(Gap gap) {}
    };
  }

  /** Hears of a change that comes during the run. */
  public void noteCause(Cause cause) {
    if (cause.isAppearance()) {
      appearances.add(cause);
    }
  }

  /** Returns a gap that some read had when it was made, or is known by now to have had. */
  Optional<Gap> gap() {
    return reads.gap();
  }

  /** Has the object depend on a gap's closing. */
  void await(Gap gap) {
    reads.await(gap);
  }

  /** Tells whether the method has looked in an informer, which did not have an object then. */
  public boolean missed(CachedInformer<?> informer, Address object) {
    ReadSource source = informer.cache();
    if (lacked.contains(new Place(source, object.key()))) {
      return true;
    } else if (reads.of(source).stream().noneMatch(RunReads::isInBulk)) {
      return false;
    }
    boolean has = source.find(object.key()).isPresent();
    informer.waits().awaitListeners(object.key());
    return !has
        || appearances.stream().anyMatch(cause -> cause.isAbout(object.type().kind(), object.id()));
  }

  /** Tells whether the method has read an informer. */
  public boolean hasRead(CachedInformer<?> informer) {
    return !reads.of(informer.cache()).isEmpty();
  }

  /** Tells whether an informer lacks what an earlier run has written to an object. */
  public boolean lacksWrite(CachedInformer<?> informer, Address object) {
    return unseenWrites.stream()
        .anyMatch(
            lag ->
                lag.informer().equals(informer)
                    && lag.object().isSameObject(object)
                    && !lag.seen().isDone());
  }

  /** Tells whether an exception has refused a read of an informer that lacks such a write. */
  public boolean hasRefusedWith(Throwable thrown) {
    return refusals.contains(thrown);
  }

  /** Returns a state of an object that some read has given the method. */
  Optional<StoredObject> stateRead(ResourceKey key, String uid, long version) {
    return found.stream()
        .filter(
            object -> object.version() == version && object.key().equals(key) && object.hasUid(uid))
        .findFirst();
  }

  private static boolean isInBulk(Read read) {
    return !(read.selection() instanceof Selection.Key
        || read.selection() instanceof Selection.Unavailable);
  }

  private void noteIfLacking(ReadSource source, Read read) {
    if (read.selection() instanceof Selection.Key one && source.find(one.key()).isEmpty()) {
      lacked.add(new Place(source, one.key()));
    }
  }

  private void refuseIfWritesAreUnseen(ReadSource source) {
    Optional<WriteLog.Lag> lag = noteUnseenWrite(source);
    if (lag.isPresent()) {
      InformerNotSyncedException refusal =
          new InformerNotSyncedException(lag.get() + ", so this run may not read it.");
      refusals.add(refusal);
      throw refusal;
    }
  }

  private Optional<WriteLog.Lag> noteUnseenWrite(ReadSource source) {
    for (WriteLog.Lag lag : unseenWrites) {
      if (lag.informer().cache().equals(source) && !lag.seen().isDone()) {
        reads.noteGap(new Gap(lag.toString(), source.dependents(), List.of(), () -> true));
        return Optional.of(lag);
      }
    }
    return Optional.empty();
  }
}
