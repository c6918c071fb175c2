package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.informer.CachedInformer;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Has the server confirm that a run's object is still what the run takes it for, before anything is
 * deleted or adopted on the strength of that. Thread-safe.
 */
public final class OwnerCheck {
  /** What the run is for. */
  public enum Purpose {
    RECONCILE,
    /** The object is being deleted, and our finalizer holds it. */
    DELETION,
    /** Its deletion has overtaken our finalizer. */
    GONE,
    /** It exists, and has left the selectors. */
    UNSELECTED,
    /** It exists, and the reconciler's filter no longer accepts it. */
    FILTERED_OUT
  }

  /** How near the owner is to its end. */
  public enum Stage {
    LIVING,
    /** It is being deleted, or has been. */
    GOING,
    /** Also, no other controller has anything left to do for it. */
    GOING_LAST
  }

  /** Kubernetes puts this finalizer on an object that is deleted with {@code --cascade=orphan}. */
  public static final String ORPHAN = "orphan";

  /** The garbage collector soon removes that finalizer, so this annotation keeps the record. */
  private static final String ORPHAN_ANNOTATION = "kubeinformer.github.io/orphan";

  private final CachedInformer<?> informer;
  private final Owner owner;
  private final Writer writer;
  private final CacheLags lags;
  private final NextRun next;
  private final long newerAtLastRun;
  private volatile Purpose purpose = Purpose.RECONCILE;
  private volatile String finalizer = "";
  private volatile boolean orphans;
  private volatile long newer = -1;

  /** {@code newerAtLastRun} is what {@link #newerVersion} was then. */
  public OwnerCheck(
      CachedInformer<?> informer,
      Owner owner,
      Writer writer,
      CacheLags lags,
      NextRun next,
      long newerAtLastRun) {
    this.informer = informer;
    this.owner = owner;
    this.writer = writer;
    this.lags = lags;
    this.next = next;
    this.newerAtLastRun = newerAtLastRun;
  }

  /** {@code seenOrphaning} says that some earlier state had the finalizer {@link #ORPHAN}. */
  public void beginCleanUp(Purpose why, String ourFinalizer, boolean seenOrphaning) {
    purpose = why;
    finalizer = ourFinalizer;
    orphans = stage() != Stage.LIVING && (seenOrphaning || orphans(owner.latest()));
    if (orphans && why == Purpose.DELETION) {
      writer.change(
          owner.address(),
          owner.latest(),
          current ->
              Json.withMetadata(
                  current,
                  metadata ->
                      metadata.withObjectProperty("annotations").put(ORPHAN_ANNOTATION, "true")));
    }
  }

  public boolean isCleaningUp() {
    return purpose != Purpose.RECONCILE;
  }

  public Stage stage() {
    if (purpose != Purpose.DELETION && purpose != Purpose.GONE) {
      return Stage.LIVING;
    }
    return List.of(finalizer, "foregroundDeletion").containsAll(Json.finalizers(owner.latest()))
        ? Stage.GOING_LAST
        : Stage.GOING;
  }

  public boolean orphansChildren() {
    return orphans;
  }

  /** Returns the version that the server had in place of the run's, or -1. */
  public long newerVersion() {
    return newer;
  }

  /** Fails as a conflict does if the object has been deleted, which the cache may not know. */
  public void checkLives() {
    boolean lives =
        server()
            .find(owner.address().key(), false)
            .filter(live -> isSame(live) && Json.isDeleting(live) == Json.isDeleting(owner.given()))
            .isPresent();
    if (!lives) {
      throw writer.conflict(owner.address(), "adopt a child for", owner.given());
    }
  }

  /** If not, the run is unfinished, and another follows if the object still needs one. */
  boolean isConfirmed() {
    ResourceKey key = owner.address().key();
    boolean isCached = purpose == Purpose.RECONCILE || purpose == Purpose.FILTERED_OUT;
    Optional<JsonNode> live = server().find(key, isCached);
    Optional<JsonNode> same = live.filter(this::isSame);
    boolean confirmed =
        switch (purpose) {
          case RECONCILE, FILTERED_OUT -> same.filter(this::isAsTheRunSaw).isPresent();
          case DELETION -> same.filter(this::awaitsCleanUp).isPresent();
          case GONE -> live.isEmpty();
          case UNSELECTED -> same.filter(this::awaitsCleanUp).isPresent() && !server().selects(key);
        };
    if (!confirmed) {
      newer = live.map(Json::version).orElse(-1L);
      if (isCached && newer >= 0) {
        lags.awaitVersion(informer, owner.address(), newer);
        next.repeat(owner.address(), "was newer on the server");
      } else {
        next.deleteLater();
      }
    }
    return confirmed;
  }

  /**
   * An object whose status or annotations change faster than it is reconciled would never be the
   * same. So those may differ, once a run has had at least the version that the last one missed.
   */
  private boolean isAsTheRunSaw(JsonNode live) {
    JsonNode seen = owner.asSeen();
    return Json.metadata(live, "resourceVersion").equals(Json.metadata(seen, "resourceVersion"))
        || (newerAtLastRun >= 0
            && Json.version(seen) >= newerAtLastRun
            && Json.isDeleting(live) == Json.isDeleting(seen)
            && Json.hasSameIntent(seen, live, Selectors.keepsOnlyMetadata(informer)));
  }

  private boolean isSame(JsonNode live) {
    return Json.metadata(live, "uid").equals(owner.uid());
  }

  private boolean awaitsCleanUp(JsonNode live) {
    return Json.finalizers(live).contains(finalizer) && (orphans || !orphans(live));
  }

  private static boolean orphans(JsonNode object) {
    return Json.isDeleting(object)
        && (Json.finalizers(object).contains(ORPHAN)
            || object
                .at("/metadata/annotations")
                .path(ORPHAN_ANNOTATION)
                .asString("")
                .equals("true"));
  }

  private ServerLists server() {
    return writer.lists(informer);
  }
}
