package io.github.kubeinformer.internal.client.resource;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A resource at one version.
 *
 * @param group empty for the core group
 */
public record ResourceType(
    String group, String version, String plural, String kind, boolean namespaced) {

  public static ResourceType of(Class<? extends HasMetadata> model) {
    return new ResourceType(
        Objects.requireNonNullElse(HasMetadata.getGroup(model), ""),
        HasMetadata.getVersion(model),
        HasMetadata.getPlural(model),
        HasMetadata.getKind(model),
        Namespaced.class.isAssignableFrom(model));
  }

  /** Returns the path of a group's version, which is also that of its discovery document. */
  public static List<String> groupPath(String group, String version) {
    return group.isEmpty() ? List.of("api", version) : List.of("apis", group, version);
  }

  /** Returns the path of its objects in a namespace, or in all if that is empty. */
  public List<String> path(String namespace) {
    List<String> path = new ArrayList<>(groupPath(group, version));
    if (!namespace.isEmpty()) {
      path.addAll(List.of("namespaces", namespace));
    }
    path.add(plural);
    return path;
  }

  public String apiVersion() {
    return group.isEmpty() ? version : group + "/" + version;
  }

  /** Tells whether these are Events, which the server reads straight from etcd. */
  public boolean isEvent() {
    return plural.equals("events") && (group.isEmpty() || group.equals("events.k8s.io"));
  }

  /** Returns the same resource at the version of an {@code apiVersion}. */
  public ResourceType at(String apiVersion) {
    String wanted = apiVersion.substring(apiVersion.indexOf('/') + 1);
    return wanted.equals(version)
        ? this
        : new ResourceType(group, wanted, plural, kind, namespaced);
  }

  public boolean isSecret() {
    return group.isEmpty() && plural.equals("secrets");
  }

  public ResourceName name() {
    return new ResourceName(plural, version, group);
  }

  /** Returns the name that kubectl and RBAC use, such as {@code deployments.apps}. */
  @Override
  public String toString() {
    return group.isEmpty() ? plural : plural + "." + group;
  }
}
