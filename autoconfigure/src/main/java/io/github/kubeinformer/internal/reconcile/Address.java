package io.github.kubeinformer.internal.reconcile;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.resource.ResourceType;
import io.github.kubeinformer.internal.text.Text;
import java.util.List;

/** Where one object is on the server. */
record Address(ResourceType type, ResourceKey key) {

  List<String> path(String... subresource) {
    List<String> path = type.path(key.namespace());
    path.add(key.name());
    path.addAll(List.of(subresource));
    return path;
  }

  /** Returns what is equal for one object at all its API versions. */
  Address anyVersion() {
    return new Address(
        new ResourceType(type.group(), "", type.plural(), "", type.namespaced()), key);
  }

  @Override
  public String toString() {
    return printable(type.kind()) + " " + Text.quoted(key);
  }
}
