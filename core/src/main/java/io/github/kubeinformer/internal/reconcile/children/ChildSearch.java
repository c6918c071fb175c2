package io.github.kubeinformer.internal.reconcile.children;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.informer.CacheReader;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.ServerLists;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * Finds the objects that may be children of a run's object. A reconciler looks in the cache, and
 * runs again if that turns out to have lacked one. A finalizer will not run again, so it asks the
 * server for the children that Kubernetes would not delete. Confined to the run.
 */
final class ChildSearch {

  record Found(CachedInformer<?> informer, Provenance child) {}

  private final RunContext run;
  private final Tie tie;
  private final List<RuntimeException> failures = new ArrayList<>(0);

  ChildSearch(RunContext run, Tie tie) {
    this.run = run;
    this.tie = tie;
  }

  List<Found> in(CachedInformer<?> informer) {
    boolean asksServer = run.owner().isCleaningUp() && (tie == Tie.LABEL || !run.owner().isGoing());
    Collection<Provenance> children =
        asksServer
            ? onServer(informer)
            : cached(informer).stream()
                .map(
                    object ->
                        Provenance.of(
                            run,
                            addressOf(informer, object.key()),
                            object.tree(),
                            object.applied()))
                .toList();
    return children.stream().map(child -> new Found(informer, child)).toList();
  }

  /**
   * Throws if some place could not be searched. What was found elsewhere can be dealt with first.
   */
  void throwIfIncomplete() {
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
  }

  private List<StoredObject> cached(CachedInformer<?> informer) {
    CacheReader<?> cache = informer.cache();
    List<StoredObject> found =
        new ArrayList<>(cache.byIndex(Mark.BY_OWNER, Mark.nameOf(run.writer().primary())));
    if (tie == Tie.LABEL) {
      found.addAll(cache.byIndex(Mark.BY_OWNER, run.writer().primaryUid()));
    }
    return found;
  }

  private Collection<Provenance> onServer(CachedInformer<?> informer) {
    Map<ResourceKey, Provenance> found = new LinkedHashMap<>();
    Consumer<JsonNode> note =
        object -> {
          JsonNode applied = AppliedFields.find(object.at("/metadata/managedFields"));
          Provenance child =
              Provenance.of(run, addressOf(informer, Json.key(object)), object, applied);
          if (child.isOwners()) {
            found.put(Json.key(object), child);
          }
        };
    ServerLists server = run.writer().lists(informer);
    failures.addAll(
        server.forEach(
            tie == Tie.LABEL ? Tie.OWNER_LABEL + "=" + run.writer().primaryUid() : "", note));
    try {
      // Those of the owner's predecessor have another UID in their label.
      cached(informer).stream()
          .map(StoredObject::key)
          .filter(key -> !found.containsKey(key))
          .forEach(key -> server.find(key, false).ifPresent(note));
    } catch (InformerNotSyncedException onlyTheServerKnows) {
      return found.values();
    }
    return found.values();
  }

  private static Address addressOf(CachedInformer<?> informer, ResourceKey key) {
    return new Address(informer.cluster().name(), requireNonNull(informer.cache().type()), key);
  }
}
