package io.github.kubeinformer.internal.realserver;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.controlplane.ControlPlane;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.testcluster.Calls;
import io.github.kubeinformer.internal.testcluster.Catalog;
import io.github.kubeinformer.internal.testcluster.Entry;
import io.github.kubeinformer.internal.testcluster.TestServer;
import io.github.kubeinformer.internal.watch.SharedWatch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** One cluster's use of a real etcd and kube-apiserver. Thread-safe. */
public final class RealServer implements TestServer {
  /** The names under which the server writes the objects that it makes for itself. */
  private static final Pattern SERVERS_OWN =
      Pattern.compile("kube-apiserver|api-priority-and-fairness.*");

  private final Catalog catalog = new Catalog();
  private final String namespace;
  private final Set<String> lastingNamespaces;
  private final SharedPlane plane;
  private final Calls calls;
  private final Inventory inventory;

  // Guarded by this.
  private final Definitions definitions;

  /** The first namespace is that of its clients. Both always exist. */
  public RealServer(String namespace, String leaseNamespace) {
    this.namespace = namespace;
    this.lastingNamespaces = Set.copyOf(List.of(namespace, leaseNamespace));
    this.plane = SharedPlane.claim(this);
    this.calls = plane.calls;
    this.inventory = plane.inventory;
    this.definitions = new Definitions(calls, inventory, catalog);
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public KubernetesClient newClient(KubernetesSerialization serialization) {
    Config config = Config.empty();
    config.setMasterUrl(ControlPlane.url(plane.servers.port));
    config.setCaCertFile(plane.servers.certificate().toString());
    config.setOauthToken(plane.servers.token("admin"));
    config.setNamespace(namespace);
    config.setRequestRetryBackoffLimit(0);
    return new KubernetesClientBuilder()
        .withKubernetesSerialization(serialization)
        .withConfig(config)
        .build();
  }

  @Override
  public long version() {
    return inventory.refresh();
  }

  @Override
  public synchronized List<Entry> objects() {
    Map<String, Entry> objects = new LinkedHashMap<>();
    definitions.follow().forEach(crd -> objects.put(crd.uid(), crd));
    catalog.types().stream()
        .filter(type -> !type.equals(Catalog.CRDS) && inventory.isTouched(type))
        .flatMap(type -> inventory.all(type).stream())
        .filter(object -> !isLasting(object) || isAltered(object))
        .forEach(object -> objects.putIfAbsent(object.uid(), object));
    return List.copyOf(objects.values());
  }

  /** A real watch hears nothing of writes that do not concern it, so its objects are compared. */
  @Override
  public boolean hasCaughtUp(SharedWatch watch, long version) {
    return watch.versions().hasReached(version)
        || inventory.of(watch.target()).stream()
            .collect(
                Collectors.toMap(Entry::key, it -> Text.number(it.metadata("resourceVersion"))))
            .equals(
                watch.store().snapshot().stream()
                    .collect(Collectors.toMap(StoredObject::key, StoredObject::version)));
  }

  @Override
  public synchronized Entry put(Entry object) {
    if (object.isCrd()) {
      Entry written = definitions.put(object);
      definitions.follow();
      return written;
    } else if (catalog.assumed().contains(object.type())) {
      definitions.follow();
    }
    if (object.type().namespaced()) {
      ensureNamespace(object.key().namespace());
    }

    return new Put(calls, object).withStatus();
  }

  @Override
  public synchronized void remove(Entry object) {
    if (object.isCrd()) {
      definitions.remove(object);
    } else if (isLasting(object) && !object.isDeleting()) {
      calls.patchMetadata(
          object, object.json().objectNode().putNull("labels").putNull("annotations"));
    } else {
      calls.remove(object);
    }
  }

  @Override
  public synchronized void followCatalog() {
    definitions.follow();
    lastingNamespaces.forEach(this::ensureNamespace);
  }

  @Override
  public void pause() {
    plane.release(this);
  }

  /** Without the history, the watches list again instead of hearing what other tests did. */
  @Override
  public boolean resume() {
    boolean usedByOthers = plane.reclaim(this);
    if (usedByOthers) {
      plane.forgetBefore(version());
    }
    return usedByOthers;
  }

  @Override
  public void close() {
    pause();
  }

  private void ensureNamespace(String name) {
    Entry wanted = Entry.named(Catalog.NAMESPACES, new ResourceKey("", name));
    if (calls.get(wanted).isEmpty()) {

      new Put(calls, wanted).withoutStatus();
    }
  }

  private boolean isLasting(Entry object) {
    return (object.isNamespace() && lastingNamespaces.contains(object.key().name()))
        || object
            .json()
            .at("/metadata/managedFields")
            .valueStream()
            .filter(owner -> !owner.has("subresource"))
            .anyMatch(owner -> SERVERS_OWN.matcher(owner.path("manager").asString("")).matches());
  }

  /** Each namespace has its name as a label. */
  private static boolean isAltered(Entry lasting) {
    JsonNode metadata = lasting.json().path("metadata");
    return lasting.isNamespace()
        && (lasting.isDeleting()
            || metadata.path("labels").size() > 1
            || metadata.has("annotations"));
  }
}
