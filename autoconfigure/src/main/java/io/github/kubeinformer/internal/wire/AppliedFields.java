package io.github.kubeinformer.internal.wire;

import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Picks the one entry out of an object's {@code managedFields} that says what a reconciler has
 * applied. It is what lets a reconciler know, after a restart, that an apply would change nothing.
 */
public final class AppliedFields {
  /** Part of what the cluster stores: under another name, earlier fields would never be removed. */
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

  /** Returns the entry as JSON, or nothing, and is then ready for the next object. */
  byte[] take() {
    String text = entries.toString();
    entries.clear();
    if (!text.contains(MANAGER)) {
      return NONE;
    }
    try {
      JsonNode entry = find(JsonMapper.shared().readTree(text));
      return entry.isMissingNode() ? NONE : JsonMapper.shared().writeValueAsBytes(entry);
    } catch (JacksonException unreadable) {
      return NONE;
    }
  }

  /** Takes over an object's {@code managedFields}, and returns the entry or a missing node. */
  public static JsonNode find(JsonNode managedFields) {
    for (JsonNode entry : managedFields) {
      if (entry instanceof ObjectNode fields
          && fields.path("manager").asString("").equals(MANAGER)
          && fields.path("operation").asString("").equals("Apply")
          && !fields.has("subresource")) {
        return fields.retain("apiVersion", "fieldsV1");
      }
    }
    return MissingNode.getInstance();
  }
}
