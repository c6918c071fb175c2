package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.Reply;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Has the server confirm that a run's object is still what the run takes it for, before anything is
 * deleted or adopted on the strength of that. Confined to the run.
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
    UNSELECTED
  }

  /** Kubernetes puts this finalizer on an object that is deleted with {@code --cascade=orphan}. */
  public static final String ORPHAN = "orphan";

  /** The garbage collector soon removes that finalizer, so this annotation keeps the record. */
  static final String ORPHAN_ANNOTATION = "kubeinformer.github.io/orphan";

  private final InformerLookup lookup;
  private final Writer writer;
  private final CacheWaits waits;
  private final NextRun next;
  private final long newerAtLastRun;
  private Purpose purpose = Purpose.RECONCILE;
  private String finalizer = "";
  private boolean orphans;
  private long newer = -1;

  /** {@code newerAtLastRun} is what {@link #newerVersion} was then. */
  public OwnerCheck(
      InformerLookup lookup, Writer writer, CacheWaits waits, NextRun next, long newerAtLastRun) {
    this.lookup = lookup;
    this.writer = writer;
    this.waits = waits;
    this.next = next;
    this.newerAtLastRun = newerAtLastRun;
  }

  /** {@code seenOrphaning} says that some earlier state had the finalizer {@link #ORPHAN}. */
  public void beginCleanUp(Purpose why, String ourFinalizer, boolean seenOrphaning) {
    purpose = why;
    finalizer = ourFinalizer;
    JsonNode object = writer.primaryJson();
    orphans = isGoing() && (seenOrphaning || orphans(object));
    if (orphans && why == Purpose.DELETION && !isAnnotated(object)) {
      ObjectNode patch = Json.object();
      patch.putObject("metadata").putObject("annotations").put(ORPHAN_ANNOTATION, "true");
      writer.patch(
          writer.primary(),
          writer.fetch(writer.primary()).filter(this::isSame).orElse(object),
          patch);
    }
  }

  public boolean isCleaningUp() {
    return purpose != Purpose.RECONCILE;
  }

  /** Tells whether the object is being deleted, or has been. */
  public boolean isGoing() {
    return purpose == Purpose.DELETION || purpose == Purpose.GONE;
  }

  public boolean orphansChildren() {
    return orphans;
  }

  /** Tells whether no other controller has anything left to do for an object that is going. */
  public boolean isLastToCleanUp() {
    return isGoing()
        && List.of(finalizer, "foregroundDeletion")
            .containsAll(Json.finalizers(writer.primaryJson()));
  }

  /** Returns the version that the server had in place of the run's, or -1. */
  public long newerVersion() {
    return newer;
  }

  /** Fails as a conflict does if the object has been deleted, which the cache may not know. */
  public void checkLives() {
    boolean lives =
        server()
            .find(writer.primary().key(), false)
            .filter(
                live ->
                    isSame(live) && Json.isDeleting(live) == Json.isDeleting(writer.primaryJson()))
            .isPresent();
    if (!lives) {
      writer.accept(writer.primary(), "adopt a child for", Reply.conflict());
    }
  }

  /** If not, the run is unfinished, and another follows if the object still needs one. */
  public boolean isConfirmed() {
    ResourceKey key = writer.primary().key();
    Optional<JsonNode> live = server().find(key, purpose == Purpose.RECONCILE);
    Optional<JsonNode> same = live.filter(this::isSame);
    boolean confirmed =
        switch (purpose) {
          case RECONCILE -> same.filter(this::isAsTheRunSaw).isPresent();
          case DELETION -> same.filter(object -> isHeld(object) && !orphans(object)).isPresent();
          case GONE -> live.isEmpty();
          case UNSELECTED ->
              same.filter(object -> isHeld(object) && !orphans(object)).isPresent()
                  && !server().selects(key);
        };
    if (!confirmed) {
      newer = live.map(Json::version).orElse(-1L);
      if (purpose == Purpose.RECONCILE && newer >= 0) {
        waits.awaitVersion(lookup.ofOwner(), writer.primary(), newer);
        next.repeat(writer.primary().toString(), "was newer on the server");
      } else {
        next.pruneLater();
      }
    }
    return confirmed;
  }

  /**
   * An object whose status or annotations change faster than it is reconciled would never be the
   * same. So those may differ, once a run has had at least the version that the last one missed.
   */
  private boolean isAsTheRunSaw(JsonNode live) {
    JsonNode seen = writer.primaryAsSeen();
    return Json.metadata(live, "resourceVersion").equals(Json.metadata(seen, "resourceVersion"))
        || (newerAtLastRun >= 0
            && Json.version(seen) >= newerAtLastRun
            && intentOf(live).equals(intentOf(seen)));
  }

  private JsonNode intentOf(JsonNode object) {
    ObjectNode intent =
        ((ObjectNode) object.deepCopy()).without(List.of("apiVersion", "kind", "status"));
    intent.withObjectProperty("metadata").retain("generation", "labels", "deletionTimestamp");
    return lookup.ofOwner().definition().filter().content().isMetadataOnly()
        ? intent.retain("metadata")
        : intent;
  }

  private boolean isSame(JsonNode live) {
    return Json.metadata(live, "uid").equals(writer.primaryUid());
  }

  private boolean isHeld(JsonNode live) {
    return Json.finalizers(live).contains(finalizer);
  }

  private static boolean orphans(JsonNode object) {
    return Json.isDeleting(object)
        && (Json.finalizers(object).contains(ORPHAN) || isAnnotated(object));
  }

  private static boolean isAnnotated(JsonNode object) {
    return object.at("/metadata/annotations").path(ORPHAN_ANNOTATION).asString("").equals("true");
  }

  private ServerLists server() {
    return writer.lists(lookup.ofOwner());
  }
}
