package io.github.kubeinformer.internal.reconcile.write;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.support.Text;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Finds the informers that hold a kind, in any cluster, once for each run. Thread-safe. */
public final class InformerLookup {

  private final OpenInformers open;
  private final CachedInformer<?> ofOwner;
  private final long openedBeforeRun;
  // Guarded by this.
  private final Map<List<String>, List<CachedInformer<?>>> found = new HashMap<>(4);
  private long openedWhenFound;

  public InformerLookup(OpenInformers open, CachedInformer<?> ofOwner) {
    this.open = open;
    this.ofOwner = ofOwner;
    this.openedBeforeRun = open.count();
  }

  /** Returns the informer that has the run's object. */
  public CachedInformer<?> ofOwner() {
    return ofOwner;
  }

  /** Returns the name of that object's cluster. */
  public String cluster() {
    return ofOwner.cluster().name();
  }

  public Address address(ResourceType type, ResourceKey key) {
    return new Address(cluster(), type, key);
  }

  /** The object's own cluster is never a later one of the same name. */
  ApiServer server(String cluster) {
    return (cluster.equals(cluster()) ? ofOwner.cluster() : open.cluster(cluster)).server();
  }

  /** Returns those that keep whole objects at this very version first. */
  public synchronized List<CachedInformer<?>> ofKind(
      String cluster, String apiVersion, String kind) {
    long opened = open.count();
    if (openedWhenFound != opened) {
      openedWhenFound = opened;
      found.clear();
    }
    String group = Json.groupOf(apiVersion);
    return found
        .computeIfAbsent(
            List.of(cluster, apiVersion, kind),
            first ->
                open.in(cluster).stream()
                    .filter(informer -> holds(informer, group, kind))
                    .sorted(
                        Comparator.comparing(
                            informer -> !Selectors.keepsWhole(informer, apiVersion)))
                    .toList())
        .stream()
        .filter(informer -> !informer.cache().isClosed())
        .toList();
  }

  List<CachedInformer<?>> ofMetadata(String cluster) {
    return open.in(cluster).stream().filter(Selectors::keepsOnlyMetadata).toList();
  }

  Stream<String> otherClusters() {
    return Stream.of(open)
        .flatMap(all -> all.clusters().stream())
        .filter(name -> !name.equals(cluster()));
  }

  /** Has the run come again when another informer is opened, or another reconciler starts. */
  public void awaitMore() {
    open.awaitMoreThan(openedBeforeRun);
  }

  /** Reads as a run does, but makes the run depend on nothing. */
  public <R> R untracked(Supplier<R> reads) {
    return open.untracked(reads);
  }

  public List<CachedInformer<?>> ofType(String cluster, Class<? extends HasMetadata> type) {
    return type == GenericKubernetesResource.class
        ? open.in(cluster).stream()
            .filter(informer -> informer.definition().resource().model() == type)
            .toList()
        : ofKind(
            cluster,
            Objects.toString(HasMetadata.getApiVersion(type), ""),
            HasMetadata.getKind(type));
  }

  /** Returns a child's resource, at the version that the child has. */
  public ResourceType typeOf(String cluster, List<CachedInformer<?>> ofKind, JsonNode child) {
    String apiVersion = child.path("apiVersion").asString("");
    String kind = child.path("kind").asString("");
    String what = printable(kind) + " " + Text.quoted(Json.key(child));
    for (CachedInformer<?> informer : ofKind) {
      ResourceType type = informer.cache().trackedType();
      if (type != null) {
        return type.at(apiVersion);
      }
    }
    throw ofKind.isEmpty()
        ? uncovered(cluster, what, apiVersion, kind, false)
        : new TerminalReconcileException(
            "Cannot apply "
                + what
                + ObjectId.in(cluster)
                + " until the server serves its resource.");
  }

  /** Says that the informers of an object's kind do not cover it. */
  public TerminalReconcileException uncovered(Address object) {
    ResourceType type = object.type();
    return uncovered(
        object.cluster(),
        printable(type.kind()) + " " + Text.quoted(object.key()),
        type.apiVersion(),
        type.kind(),
        true);
  }

  /** Says that no informer covers something, and which one would. */
  public TerminalReconcileException uncovered(
      String cluster, String what, String apiVersion, String kind, boolean someExist) {
    awaitMore();
    String group = Json.groupOf(apiVersion);
    ResourceName name = new ResourceName(kind.toLowerCase(Locale.ROOT), "", group);
    return new TerminalReconcileException(
        """
        No informer covers %s, so a change to it would go unseen. %s

        informers:
          watch:
            %s:
              resource: %s
              all-namespaces: true%s
        """
            .formatted(
                what + ObjectId.in(cluster),
                someExist
                    ? "Fit it to an informer's namespaces, names and selectors, or add:"
                    : "Add:",
                printable((someExist ? "all-" : "") + name.likelyPlural()),
                printable(new ResourceName(kind, "", group)),
                cluster.equals(ObjectId.LOCAL) ? "" : "\n      all-clusters: true"));
  }

  /** Until discovery has found a resource, its name may be the kind's plural. */
  private static boolean holds(CachedInformer<?> informer, String group, String kind) {
    ResourceType type = informer.cache().type();
    if (type != null && !type.kind().isEmpty()) {
      return type.group().equals(group) && type.kind().equals(kind);
    }
    ResourceName name = informer.definition().resource().name();
    return name.group().equals(group)
        && name.likelyPlural()
            .equals(new ResourceName(kind.toLowerCase(Locale.ROOT), "", group).likelyPlural());
  }
}
