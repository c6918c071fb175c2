package io.github.kubeinformer.internal.realserver;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.testcluster.Calls;
import io.github.kubeinformer.internal.testcluster.Entry;
import io.github.kubeinformer.internal.testcluster.TestServer;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Creates or replaces one object on the real server, whatever its version. */
record Put(Calls calls, Entry wanted) {
  private static final int MOST_TRIES = 10;
  private static final Pattern UNKNOWN_FIELD = Pattern.compile("unknown field \"[^\"]+\"");

  Entry withoutStatus() {
    return retrying(this::writeObject);
  }

  /** A new object that is given no status keeps the one that the server gives it. */
  Entry withStatus() {
    boolean replaces = live().isPresent();
    Entry written = withoutStatus();
    JsonNode status = wanted.json().path("status");
    JsonNode stored = written.json().path("status");
    boolean differs = status.isEmpty() ? replaces && !stored.isEmpty() : !status.equals(stored);
    return differs ? retrying(() -> writeStatus(written)) : written;
  }

  private Optional<Entry> live() {
    return wanted.key().name().isEmpty() ? Optional.empty() : calls.get(wanted);
  }

  private Reply writeObject() {
    Optional<Entry> live = live();
    if (live.isEmpty()) {
      return send(Request.create(wanted.type().path(wanted.key().namespace()), wanted.json()));
    }
    ObjectNode object = wanted.json().deepCopy();
    object
        .withObjectProperty("metadata")
        .put("resourceVersion", live.get().metadata("resourceVersion"));
    return send(Request.replace(wanted.path(), object));
  }

  private Reply writeStatus(Entry written) {
    ObjectNode object = calls.get(written).orElse(written).json().deepCopy().without("status");
    if (wanted.json().hasNonNull("status")) {
      object.set("status", wanted.json().path("status"));
    }
    Reply reply = send(Request.replace(written.path("status"), object));
    // It has no such subresource, or the first write took its last finalizer.
    return reply.code() == 404 ? new Reply(200, written.json()) : reply;
  }

  private Reply send(Request write) {
    return calls.send(
        write
            .withParameter("fieldManager", TestServer.FIELD_MANAGER)
            .withParameter("fieldValidation", "Strict"));
  }

  private Entry retrying(Supplier<Reply> write) {
    Reply reply = write.get();
    for (int tries = 1; reply.code() == 409 && tries < MOST_TRIES; tries++) {
      reply = write.get();
    }
    String unknown =
        UNKNOWN_FIELD
            .matcher(reply.isSuccess() ? "" : reply.body().path("message").asString(""))
            .results()
            .map(field -> " with the " + printable(field.group()))
            .findFirst()
            .orElse("");
    ObjectNode written = (ObjectNode) reply.orThrow("apply " + wanted + unknown);
    // Informers drop them, and a test may compare with what those have.
    written.withObjectProperty("metadata").remove("managedFields");
    return Entry.of(wanted.type(), written);
  }
}
