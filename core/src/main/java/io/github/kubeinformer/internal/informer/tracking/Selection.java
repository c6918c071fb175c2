package io.github.kubeinformer.internal.informer.tracking;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Collection;
import java.util.Locale;
import java.util.function.Function;

/** Which of an informer's objects a read is about. Its text quotes no object's content. */
public sealed interface Selection {
  Selection ALL = new All();

  record All() implements Selection {
    @Override
    public String toString() {
      return "all";
    }
  }

  record Key(ResourceKey key) implements Selection {
    /** Many keys have few namespaces, each of which would otherwise be held once for every read. */
    public static Key of(ResourceKey key) {
      return new Key(new ResourceKey(key.namespace().intern(), key.name()));
    }

    @Override
    public String toString() {
      return key.toString();
    }
  }

  /** The selector is in canonical form, and an empty namespace stands for all. */
  record Labelled(String namespace, String selector) implements Selection {
    /** Tells whether the selector is just "key=value", as most are, and so needs no parsing. */
    boolean isOneLabel() {
      return selector.contains("=") && !selector.contains("!") && !selector.contains(",");
    }

    @Override
    public String toString() {
      return (selector.isEmpty() ? "all" : "with labels " + selector)
          + (namespace.isEmpty() ? "" : " in namespace " + namespace);
    }
  }

  record Indexed(Indexer index, String value) implements Selection {
    @Override
    public String toString() {
      return "by index " + index.name();
    }
  }

  /**
   * None yet: the read found the informer unsynced or its resource absent.
   *
   * @param namespace empty unless it is just one namespace that cannot be read
   */
  record Unavailable(String namespace) implements Selection {
    @Override
    public String toString() {
      return namespace.isEmpty() ? "once it can be read" : "once it has namespace " + namespace;
    }
  }

  /** None: the question was which informers a fleet has, or which keys a derived view has. */
  record Members(String which) implements Selection {
    @Override
    public String toString() {
      return which;
    }
  }

  /** One key of a derived view. The key is left out of the text, since it may come from content. */
  record OfKey(Object key, Aspect aspect) implements Selection {
    @Override
    public String toString() {
      return aspect.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " of one key";
    }
  }

  /** What a read of a derived view shows of its key. */
  enum Aspect {
    VALUE,
    PRESENCE,
    ALL_VALUES,
    COUNT
  }

  /** What gives an object's values in an index, perhaps by the user's code. */
  record Indexer(String name, Function<StoredObject, Collection<String>> values) {}
}
