package io.github.kubeinformer.internal.reconcile.write;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.github.kubeinformer.internal.store.StoredObject;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The states that one run has of its own object. No caller may change them. Thread-safe. */
public final class Owner {
  private final InformerLookup lookup;
  private final StoredObject cached;

  // Guarded by this. They are worked out on first use, since many runs write nothing.
  private @Nullable Address address;
  private @Nullable JsonNode given;
  private @Nullable JsonNode asSeen;
  private final List<JsonNode> later = new ArrayList<>(0);

  public Owner(InformerLookup lookup, StoredObject cached) {
    this.lookup = lookup;
    this.cached = cached;
  }

  public synchronized Address address() {
    if (address == null) {
      address = lookup.address(requireNonNull(lookup.ofOwner().cache().type()), cached.key());
    }
    return address;
  }

  public String uid() {
    return Json.metadata(given(), "uid");
  }

  /** Returns the state that the method gets. */
  public synchronized JsonNode given() {
    given = requireNonNullElseGet(given, cached::tree);
    return given;
  }

  /** Says that the method gets a state from the server, and not the cached one. */
  public synchronized void give(JsonNode state) {
    given = state;
    asSeen = state;
    later.clear();
  }

  /** Returns the given state, with no changes but the run's own. */
  synchronized JsonNode asSeen() {
    return requireNonNullElseGet(asSeen, this::given);
  }

  /** Returns the latest state that the run has had. */
  public synchronized JsonNode latest() {
    return later.isEmpty() ? given() : later.get(later.size() - 1);
  }

  /** Returns each state that the run has had, and so may have given to the method. */
  synchronized List<JsonNode> states() {
    return Stream.concat(later.stream(), Stream.of(given())).toList();
  }

  /** Hears of each state that the server gives of any object. */
  synchronized void noteState(Address object, JsonNode state) {
    if (is(object) && cached.hasUid(Json.metadata(state, "uid"))) {
      later.add(state);
    }
  }

  /** Hears of each write of the run. */
  synchronized void noteWritten(Address object, JsonNode base, JsonNode result) {
    if (is(object) && Json.version(base) == Json.version(asSeen())) {
      asSeen = result;
    }
  }

  private boolean is(Address object) {
    return object.equals(address());
  }
}
