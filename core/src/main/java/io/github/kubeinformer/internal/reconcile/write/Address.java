package io.github.kubeinformer.internal.reconcile.write;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import java.util.List;

/** Where one object is: on which server, and where on that. */
public record Address(String cluster, ResourceType type, ResourceKey key) {

  public List<String> path(String... subresource) {
    List<String> path = type.path(key.namespace());
    path.add(key.name());
    path.addAll(List.of(subresource));
    return path;
  }

  public ObjectId id() {
    return new ObjectId(cluster, key);
  }

  /** Returns what is equal for one object at all its API versions. */
  public Address anyVersion() {
    return new Address(
        cluster, new ResourceType(type.group(), "", type.plural(), "", type.namespaced()), key);
  }

  /** Tells whether both are one object, at whichever API versions. */
  public boolean isSameObject(Address other) {
    return key.equals(other.key)
        && cluster.equals(other.cluster)
        && type.plural().equals(other.type.plural())
        && type.group().equals(other.type.group());
  }

  /** Returns the address under which a write of some part of the object is remembered. */
  public Address ofPart(String part) {
    return new Address(cluster, type, new ResourceKey(key.namespace(), key.name() + "/" + part));
  }

  @Override
  public String toString() {
    return printable(type.kind()) + " " + id();
  }
}
