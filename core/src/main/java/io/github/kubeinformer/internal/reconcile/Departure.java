package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.Selectors;
import io.github.kubeinformer.internal.store.StoredObject;
import tools.jackson.databind.JsonNode;

/**
 * What has become of an object that has left the informer with our finalizer on it. A watch does
 * not say whether it was deleted or has only left a selector, so the server is asked.
 */
sealed interface Departure {
  /** The finalizer's method is to be called, with this state. */
  record NeedsCleanUp(OwnerCheck.Purpose purpose, JsonNode state) implements Departure {}

  /** Nothing is to be called. */
  enum Settled implements Departure {
    /** It has no finalizer of ours any more, or is back and the cache will show it. */
    NOTHING_OWED,
    /** It lives on outside the selectors, and keeps the finalizer. */
    MOVED_ON
  }

  static Departure of(
      RunContext run,
      StoredObject last,
      ReconcileState.Presence presence,
      String finalizer,
      boolean whenUnselected) {
    CachedInformer<?> informer = run.lookup().ofOwner();
    Address address = run.owner().address();
    JsonNode live;
    try {
      live = run.writer().fetch(address).orElse(null);
    } catch (KubernetesClientException refusal) {
      // The rights to a namespace often go with its label.
      if (refusal.getCode() != 403 || whenUnselected || informer.cache().covers(last.key())) {
        throw refusal;
      }
      return Settled.MOVED_ON;
    }
    if (live == null) {
      // The server passes over a finalizer that is added while it handles a deletion.
      boolean overtaken =
          presence == ReconcileState.Presence.DEPARTED
              && !Json.isDeleting(last.tree())
              && run.writer().isGone(address);
      return overtaken
          ? new NeedsCleanUp(OwnerCheck.Purpose.GONE, last.tree())
          : Settled.NOTHING_OWED;
    }
    boolean held =
        last.hasUid(Json.metadata(live, "uid")) && Json.finalizers(live).contains(finalizer);
    if (!held
        || (whenUnselected
            ? run.writer().lists(informer).selects(last.key())
            : Selectors.covers(informer, live, true))) {
      return Settled.NOTHING_OWED;
    } else if (Json.isDeleting(live)) {
      return new NeedsCleanUp(OwnerCheck.Purpose.DELETION, live);
    }
    return whenUnselected
        ? new NeedsCleanUp(OwnerCheck.Purpose.UNSELECTED, live)
        : Settled.MOVED_ON;
  }
}
