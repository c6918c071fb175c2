package io.github.kubeinformer.internal.reconcile.write;

import static io.github.kubeinformer.internal.support.Text.printable;
import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.support.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** An object that the user has passed to a run, with the informer that holds it. */
record Located(CachedInformer<?> informer, Address address) {
  /**
   * An object does not name its cluster, and one of a metadata-only informer does not name its
   * kind. So it is looked for by its UID, and otherwise taken to be in the run's cluster.
   *
   * @param whole the informer must keep more than metadata
   */
  static Located of(RunContext run, JsonNode object, boolean whole) {
    InformerLookup lookup = run.lookup();
    ResourceKey key = Json.key(object);
    String uid = Json.metadata(object, "uid");
    String apiVersion = object.path("apiVersion").asString("");
    String kind = object.path("kind").asString("");
    Address owner = run.owner().address();
    boolean isOwnersKind =
        Json.isOnlyMetadata(object)
            || (apiVersion.equals(owner.type().apiVersion()) && kind.equals(owner.type().kind()));
    if (isOwnersKind
        && key.equals(owner.key())
        && (uid.isEmpty() || uid.equals(run.owner().uid()))
        && !(whole && Selectors.keepsOnlyMetadata(lookup.ofOwner()))) {
      return new Located(lookup.ofOwner(), owner);
    }
    Function<String, List<CachedInformer<?>>> candidates =
        cluster ->
            Json.isOnlyMetadata(object)
                ? lookup.ofMetadata(cluster)
                : lookup.ofKind(cluster, apiVersion, kind).stream()
                    .filter(informer -> !whole || Selectors.keepsWhole(informer, apiVersion))
                    .toList();
    CachedInformer<?> informer =
        Stream.concat(Stream.of(lookup.cluster()), lookup.otherClusters())
            .flatMap(cluster -> candidates.apply(cluster).stream())
            .filter(one -> holds(run, one, key, uid))
            .findFirst()
            .or(
                () ->
                    candidates.apply(lookup.cluster()).stream()
                        .filter(
                            one ->
                                !Json.isOnlyMetadata(object)
                                    && one.cache().type() != null
                                    && Selectors.covers(one, object, false))
                        .findFirst())
            .orElseThrow(() -> missing(run, object, whole));
    ResourceType type = requireNonNull(informer.cache().type());
    Address address =
        new Address(
            informer.cluster().name(),
            Json.isOnlyMetadata(object) ? type : type.at(apiVersion),
            key);
    if (!address.cluster().equals(lookup.cluster())) {
      run.refuseIfUnreachable(informer, key.namespace());
    }
    return new Located(informer, address);
  }

  /** The run's own write may have moved the object out of the informer's selectors. */
  private static boolean holds(
      RunContext run, CachedInformer<?> informer, ResourceKey key, String uid) {
    return informer.cache().find(key).filter(cached -> cached.hasUid(uid)).isPresent()
        || Optional.ofNullable(informer.cache().type())
            .flatMap(type -> run.log().reply(new Address(informer.cluster().name(), type, key)))
            .filter(reply -> Json.metadata(reply, "uid").equals(uid))
            .isPresent();
  }

  private static RuntimeException missing(RunContext run, JsonNode object, boolean whole) {
    String name = Text.quoted(Json.key(object));
    if (Json.isOnlyMetadata(object)) {
      return run.next().repeatInstead("The object " + name, "is no longer cached");
    }
    InformerLookup lookup = run.lookup();
    String apiVersion = object.path("apiVersion").asString("");
    String kind = object.path("kind").asString("");
    return lookup.uncovered(
        lookup.cluster(),
        (whole ? "the whole of " : "") + printable(kind) + " " + name,
        apiVersion,
        kind,
        !lookup.ofKind(lookup.cluster(), apiVersion, kind).isEmpty());
  }

  /** Notes the rights that a write of this object needs. */
  void need(RunContext run, String subresource, String... verbs) {
    run.rights()
        .need(informer, subresource, !address.cluster().equals(run.lookup().cluster()), verbs);
  }
}
