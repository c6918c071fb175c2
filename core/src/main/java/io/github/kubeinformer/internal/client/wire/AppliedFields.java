package io.github.kubeinformer.internal.client.wire;

import io.github.kubeinformer.internal.binding.Mappers;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Picks the entries out of an object's {@code managedFields} that say what reconcilers have
 * applied. They let a reconciler know, after a restart, that an apply would change nothing.
 */
public final class AppliedFields {
  /**
   * How the name of each reconciler's field manager begins. It is part of what the cluster stores.
   */
  public static final String MANAGER = "informer-reconciler";

  private static final byte[] NONE = {};
  private static final int LONGEST = 256 * 1024;

  private final Bytes entries = new Bytes();

  AppliedFields() {}

  /** Takes the next piece of the {@code managedFields}. Past a limit, they are left cut off. */
  void add(byte[] source, int from, int to) {
    if (entries.length() < LONGEST) {
      entries.add(source, from, to);
    }
  }

  /** Returns the entries as JSON, or nothing, and is then ready for the next object. */
  byte[] take() {
    String text = entries.toString();
    entries.clear();
    if (!text.contains(MANAGER)) {
      return NONE;
    }
    try {
      JsonNode found = find(Mappers.MANAGED_TREES.readTree(text));
      return found.isEmpty() ? NONE : JsonMapper.shared().writeValueAsBytes(found);
    } catch (JacksonException unreadable) {
      return NONE;
    }
  }

  /** Returns the {@code apiVersion} and {@code fieldsV1} of each such entry, by its manager. */
  public static JsonNode find(JsonNode managedFields) {
    ObjectNode found = JsonMapper.shared().createObjectNode();
    for (JsonNode entry : managedFields) {
      if (managerOf(entry).startsWith(MANAGER)) {
        found
            .putObject(managerOf(entry))
            .setAll((ObjectNode) entry)
            .retain("apiVersion", "fieldsV1");
      }
    }
    return found;
  }

  /**
   * Returns the entry's manager, or an empty text unless the entry records an apply to the object
   * itself rather than a subresource.
   */
  public static String managerOf(JsonNode entry) {
    return entry.path("operation").asString("").equals("Apply") && !entry.has("subresource")
        ? entry.path("manager").asString("")
        : "";
  }
}
