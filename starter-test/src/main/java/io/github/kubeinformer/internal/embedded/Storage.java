package io.github.kubeinformer.internal.embedded;

import io.github.kubeinformer.internal.testcluster.Catalog;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The embedded server's objects, and the telling of their changes. Guarded by the server's lock.
 */
final class Storage {
  private final Catalog catalog;
  private final Watches watches;
  private final InstantSource time;
  private final Map<String, Entry> entries = new TreeMap<>();
  private final Map<String, FieldOwners> owners = new HashMap<>();
  private long version = 1;

  Storage(Catalog catalog, Watches watches, InstantSource time) {
    this.time = time;
    this.catalog = catalog;
    this.watches = watches;
  }

  /** Returns the time as an object stores it. */
  String now() {
    return time.instant().truncatedTo(ChronoUnit.SECONDS).toString();
  }

  long version() {
    return version;
  }

  List<Entry> find(Predicate<Entry> test) {
    return entries.values().stream().filter(test).toList();
  }

  /** Returns the object of the same name, at the same API version. */
  Optional<Entry> get(Entry like) {
    return Optional.ofNullable(entries.get(like.address()))
        .map(
            it ->
                Entry.of(
                    like.type(), it.json().deepCopy().put("apiVersion", like.type().apiVersion())));
  }

  FieldOwners ownersOf(Entry object) {
    return owners.getOrDefault(object.address(), FieldOwners.NONE);
  }

  /** Takes over the object's JSON, and gives it the next version. */
  void put(Entry object, FieldOwners fieldOwners) {
    object.json().withObjectProperty("metadata").put("resourceVersion", Long.toString(++version));
    owners.put(object.address(), fieldOwners);
    tell(object, entries.put(object.address(), object), object);
  }

  /** Passes over finalizers. */
  void remove(Entry object) {
    if (object.isCrd()) {
      find(object::contains).forEach(this::remove);
    }
    Entry last = entries.remove(object.address());
    if (last != null) {
      version++;
      owners.remove(object.address());
      tell(object, last, null);
    }
  }

  private void tell(Entry object, @Nullable Entry before, @Nullable Entry after) {
    watches.changed(version, before, after);
    if (object.isCrd()) {
      catalog.define(object.key().name(), after == null ? null : after.json());
      watches.endUnless(type -> catalog.serves(type.name()));
    }
  }
}
