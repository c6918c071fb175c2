package io.github.kubeinformer.internal.client.resource;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.util.Collection;
import java.util.Collections;
import java.util.SortedSet;
import java.util.TreeSet;

/** Which namespaces an informer covers. */
public sealed interface Scope {

  /** The application's own namespace. */
  record Own() implements Scope {}

  record All() implements Scope {}

  record Fixed(SortedSet<String> namespaces) implements Scope {}

  record Selected(String labelSelector) implements Scope {}

  static Scope fixed(Collection<String> names) {
    return new Fixed(
        Collections.unmodifiableSortedSet(
            new TreeSet<>(names.stream().map(Scope::namespace).toList())));
  }

  static Scope selected(String text) {
    return new Selected(LabelSelector.parse(text).toString());
  }

  /** Returns the name of a namespace, checked. */
  static String namespace(String text) {
    String name = text.strip();
    if (!name.matches("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")) {
      throw new ConfigurationException(
          Text.quoted(text) + " is not a namespace's name.",
          name.equals("*")
              ? "To watch every namespace, set all-namespaces: true instead."
              : "Use at most 63 lower-case letters, digits and dashes, and list each name by"
                  + " itself.");
    }
    return name;
  }

  /** Tells whether this scope chooses namespaces, which a cluster-scoped resource does not have. */
  default boolean picksNamespaces() {
    return this instanceof Fixed || this instanceof Selected;
  }
}
