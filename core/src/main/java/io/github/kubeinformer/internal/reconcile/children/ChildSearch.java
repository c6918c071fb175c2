package io.github.kubeinformer.internal.reconcile.children;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.informer.CacheReader;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.ServerLists;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * Finds the objects that may be children of a run's object. A reconciler looks in the caches, and
 * runs again if one turns out to have lacked a child. A finalizer will not run again, so it asks
 * the server for the children that Kubernetes would not delete. Confined to one thread.
 */
final class ChildSearch {
  record Found(CachedInformer<?> informer, Provenance child) {}

  private final RunContext run;
  private final Tie tie;
  private final List<RuntimeException> failures = new ArrayList<>(0);
  private final List<RuntimeException> unsynced = new ArrayList<>(0);

  ChildSearch(RunContext run, Tie tie) {
    this.run = run;
    this.tie = tie;
  }

  List<Found> in(String cluster, Class<? extends HasMetadata> type) {
    List<CachedInformer<?>> ofType = run.lookup().ofType(cluster, type);
    if (ofType.isEmpty()) {
      throw run.lookup()
          .uncovered(
              cluster,
              "any " + type.getSimpleName(),
              Objects.toString(HasMetadata.getApiVersion(type), ""),
              HasMetadata.getKind(type),
              false);
    }
    // An owner reference reaches no further than the owner's namespace, if it has one.
    List<CachedInformer<?>> informers =
        ofType.stream()
            .filter(
                informer ->
                    tie == Tie.LABEL
                        || namespace().isEmpty()
                        || informer.cache().mayCover(namespace()))
            .toList();
    OwnerCheck owner = run.ownerCheck();
    boolean asksServer =
        owner.isCleaningUp() && (tie == Tie.LABEL || owner.stage() == OwnerCheck.Stage.LIVING);
    List<Found> found = new ArrayList<>();
    for (CachedInformer<?> informer : informers) {
      run.rights().need(informer, "", tie == Tie.LABEL, "delete");
      if (tie == Tie.LABEL) {
        run.refuseIfUnreachable(informer, "");
      }
      for (Provenance child : asksServer ? onServer(informer) : inCache(informer)) {
        found.add(new Found(informer, child));
      }
    }
    if (!informers.isEmpty() && unsynced.size() == informers.size()) {
      failures.addAll(unsynced);
    }
    return found;
  }

  /**
   * Throws if some place could not be searched. What was found elsewhere can be dealt with first.
   */
  void throwIfIncomplete() {
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
  }

  /** A cache that has not synced gives nothing, and the run comes again when it has. */
  private List<Provenance> inCache(CachedInformer<?> informer) {
    try {
      return isOfNoConcern(informer)
          ? List.of()
          : cached(informer).stream()
              .filter(
                  object -> !run.reads().lacksWrite(informer, addressOf(informer, object.key())))
              .map(
                  object ->
                      Provenance.of(
                          run, addressOf(informer, object.key()), object.tree(), object.applied()))
              .toList();
    } catch (InformerNotSyncedException notYet) {
      unsynced.add(notYet);
      return List.of();
    }
  }

  /**
   * An application may have an informer for each of hundreds of tenants. An owner does not depend
   * on those that name other namespaces, are complete, and have none of its children.
   */
  private boolean isOfNoConcern(CachedInformer<?> informer) {
    CacheReader<?> cache = informer.cache();
    try {
      return informer.definition().coverage().scope() instanceof Scope.Fixed
          && !cache.mayCover(namespace())
          && cache.gaps().any().isEmpty()
          && run.lookup().untracked(() -> cached(informer)).isEmpty();
    } catch (InformerNotSyncedException behind) {
      return false;
    }
  }

  private List<StoredObject> cached(CachedInformer<?> informer) {
    CacheReader<?> cache = informer.cache();
    List<StoredObject> found =
        new ArrayList<>(cache.byIndex(Mark.BY_OWNER, Mark.nameOf(run.owner().address())));
    if (tie == Tie.LABEL) {
      found.addAll(cache.byIndex(Mark.BY_OWNER, run.owner().uid()));
    }
    return found;
  }

  private Collection<Provenance> onServer(CachedInformer<?> informer) {
    Map<ResourceKey, Provenance> found = new LinkedHashMap<>();
    Consumer<JsonNode> note =
        object -> {
          JsonNode applied = AppliedFields.find(object.at("/metadata/managedFields"));
          JsonNode bare =
              Json.withMetadata(object, metadata -> metadata.remove("managedFields"))
                  .put("kind", "PartialObjectMetadata");
          Provenance child =
              Provenance.of(run, addressOf(informer, Json.key(object)), bare, applied);
          if (child.isOwners()) {
            found.put(Json.key(object), child);
          }
        };
    ServerLists server = run.writer().lists(informer);
    failures.addAll(
        server.forEach(tie == Tie.LABEL ? Tie.OWNER_LABEL + "=" + run.owner().uid() : "", note));
    try {
      // Those of the owner's predecessor have another UID in their label.
      cached(informer).stream()
          .map(StoredObject::key)
          .filter(
              key ->
                  !found.containsKey(key) && !informer.cache().gaps().isWrittenOff(key.namespace()))
          .forEach(key -> server.find(key, false).ifPresent(note));
    } catch (InformerNotSyncedException onlyTheServerKnows) {
      return found.values();
    }
    return found.values();
  }

  private String namespace() {
    return run.owner().address().key().namespace();
  }

  private static Address addressOf(CachedInformer<?> informer, ResourceKey key) {
    return new Address(informer.cluster().name(), requireNonNull(informer.cache().type()), key);
  }
}
