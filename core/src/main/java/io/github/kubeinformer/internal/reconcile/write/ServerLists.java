package io.github.kubeinformer.internal.reconcile.write;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.client.resource.FieldSelector;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Definition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * Asks the server itself about one informer's resource. It only lists, since that is the right that
 * every informer has. Each method blocks.
 */
public record ServerLists(CachedInformer<?> informer, Function<Request, Reply> server) {

  private static final String PAGE_SIZE = "500";

  /**
   * Returns one object as the informer would keep it, but with its {@code managedFields}.
   *
   * @param ifSelected only if it matches the informer's label and field selectors
   */
  public Optional<JsonNode> find(ResourceKey key, boolean ifSelected) {
    Definition.Filter filter = informer.definition().filter();
    FieldSelector fields = FieldSelector.parse(ifSelected ? filter.fieldSelector() : "");
    return first(
        new Target(
            informer.cluster().name(),
            requireNonNull(informer.cache().type()),
            key.namespace(),
            ifSelected ? filter.labelSelector() : "",
            (fields.requires("metadata.name") ? fields : fields.andName(key.name())).toString(),
            filter.content()),
        key.name());
  }

  /** Tells whether the informer's selectors, that of namespaces included, pick an object. */
  public boolean selects(ResourceKey key) {
    if (informer.cache().fixedNamespaces() == null
        && informer.definition().coverage().scope() instanceof Scope.Selected selector) {
      Target namespace =
          new Target(
              informer.cluster().name(),
              ResourceType.of(Namespace.class),
              "",
              selector.labelSelector(),
              FieldSelector.parse("").andName(key.namespace()).toString(),
              Content.METADATA);
      if (first(namespace, key.namespace()).isEmpty()) {
        return false;
      }
    }
    return find(key, true).isPresent();
  }

  /**
   * Gives the metadata of each object with some labels, in all of the informer's namespaces and
   * whatever its own selectors. Returns why any part of that could not be listed.
   */
  public List<RuntimeException> forEach(String labelSelector, Consumer<JsonNode> receiver) {
    if (informer.cache().type() == null) {
      return failureIfUnsynced();
    }
    Set<String> fixed = informer.cache().fixedNamespaces();
    List<RuntimeException> failures =
        forEachIn(fixed == null ? Set.of("") : fixed, labelSelector, receiver);
    if (fixed == null && isGrantedByNamespace(failures)) {
      failures = new ArrayList<>(forEachIn(informer.cache().namespaces(), labelSelector, receiver));
      failures.addAll(informer.cache().gaps().knowsNamespaces() ? List.of() : failureIfUnsynced());
    }
    return failures;
  }

  /**
   * The same in all namespaces at once, which alone finds those in one that is not selected now.
   */
  public List<RuntimeException> forEachAnywhere(Consumer<JsonNode> receiver) {
    if (informer.cache().type() == null || informer.cache().fixedNamespaces() != null) {
      return forEach("", receiver);
    }
    List<RuntimeException> failures = forEachIn(Set.of(""), "", receiver);
    if (isGrantedByNamespace(failures)) {
      failures.addAll(forEachIn(informer.cache().namespaces(), "", receiver));
    }
    return failures;
  }

  private boolean isGrantedByNamespace(List<RuntimeException> failures) {
    return informer.definition().coverage().scope() instanceof Scope.Selected
        && failures.stream()
            .anyMatch(
                failure ->
                    failure instanceof KubernetesClientException refusal
                        && refusal.getCode() == 403);
  }

  private List<RuntimeException> failureIfUnsynced() {
    return informer.cache().gaps().any().stream()
        .<RuntimeException>map(gap -> new InformerNotSyncedException(gap.why() + "."))
        .toList();
  }

  private List<RuntimeException> forEachIn(
      Set<String> namespaces, String labels, Consumer<JsonNode> receiver) {
    Definition.Filter filter = informer.definition().filter();
    // Rights may be granted for a name alone.
    FieldSelector own = FieldSelector.parse(filter.fieldSelector());
    String fields = own.requires("metadata.name") ? own.toString() : "";
    List<RuntimeException> failures = new ArrayList<>(0);
    for (String namespace : namespaces) {
      if (!namespace.isEmpty() && informer.cache().gaps().isWrittenOff(namespace)) {
        continue;
      }
      for (String name : filter.partitionNames()) {
        String named = name.isEmpty() ? fields : FieldSelector.parse("").andName(name).toString();
        try {
          read(
              new Target(
                  informer.cluster().name(),
                  requireNonNull(informer.cache().type()),
                  namespace,
                  labels,
                  named,
                  Content.METADATA),
              receiver);
        } catch (KubernetesClientException failure) {
          failures.add(failure);
          if (failure.getCode() != 403) {
            return failures;
          }
        }
      }
    }
    return failures;
  }

  private Optional<JsonNode> first(Target target, String name) {
    List<JsonNode> found = new ArrayList<>(1);
    read(target, found::add);
    return found.stream().filter(object -> Json.metadata(object, "name").equals(name)).findFirst();
  }

  private void read(Target target, Consumer<JsonNode> receiver) {
    String token = "";
    do {
      Map<String, String> query = target.query();
      query.put("limit", PAGE_SIZE);
      query.put("continue", token);
      Reply reply =
          server.apply(Request.get(target.path(), query).with("Accept", target.accept("List")));
      if (reply.code() == 404 && informer.cache().gaps().isAbsenceCertain()) {
        return;
      }
      JsonNode page = reply.orThrow("list " + target);
      page.path("items").forEach(receiver);
      token = page.at("/metadata/continue").asString("");
    } while (!token.isEmpty());
  }
}
