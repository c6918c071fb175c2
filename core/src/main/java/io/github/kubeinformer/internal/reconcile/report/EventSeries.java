package io.github.kubeinformer.internal.reconcile.report;

import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The repeats of one Event about one object. Confined to the thread that sends for its cluster. */
final class EventSeries {

  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final int LONGEST_PREFIX = 200;

  private final ApiServer server;
  private final ObjectNode event;
  private final List<String> path;
  private final String name;

  /** The count that the server has; zero until it is known. */
  private int stored;

  /** Its name follows from its content, so that the Event of an earlier process is counted on. */
  EventSeries(ApiServer server, EventRecorder.Occurrence occurrence) {
    Address object = occurrence.object();
    String namespace = object.key().namespace().isEmpty() ? "default" : object.key().namespace();
    this.server = server;
    this.path = List.of("api", "v1", "namespaces", namespace, "events");
    this.event =
        Json.object()
            .put("apiVersion", "v1")
            .put("kind", "Event")
            .put("type", occurrence.verdict().good() ? "Normal" : "Warning")
            .put("reason", occurrence.verdict().reason())
            .put("message", occurrence.verdict().message())
            .put("reportingComponent", occurrence.source());
    event.putObject("source").put("component", occurrence.source());
    event
        .putObject("involvedObject")
        .put("apiVersion", object.type().apiVersion())
        .put("kind", object.type().kind())
        .put("namespace", object.key().namespace())
        .put("name", object.key().name())
        .put("uid", occurrence.uid());
    String prefix = object.key().name().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    this.name =
        prefix.substring(0, Math.min(prefix.length(), LONGEST_PREFIX)).replaceAll("^-|-$", "")
            + "."
            + HexFormat.of().toHexDigits(Json.digest(event));
    event.putObject("metadata").put("namespace", namespace).put("name", name);
  }

  /**
   * Adds to the Event's count. The server deletes an Event after an hour, and it is then made
   * again.
   */
  void send(int repeats, Instant now) {
    String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
    Reply reply = stored == 0 ? create(repeats, time) : count(stored + repeats, time);
    if (reply.code() == 404 && stored > 0) {
      reply = create(repeats, time);
    } else if (reply.code() == 409) {
      // An empty patch returns the Event, and needs no right to get it.
      reply = count(patch(Json.object()).body().path("count").asInt(0) + repeats, time);
    }
    stored =
        reply
            .orThrow("record an Event in namespace " + Text.quoted(path.get(3)))
            .path("count")
            .asInt(0);
  }

  private Reply create(int count, String time) {
    return send(
        Request.create(
            path,
            event
                .deepCopy()
                .put("count", count)
                .put("firstTimestamp", time)
                .put("lastTimestamp", time)));
  }

  private Reply count(int count, String time) {
    return patch(Json.object().put("count", count).put("lastTimestamp", time));
  }

  private Reply patch(ObjectNode patch) {
    return send(Request.mergePatch(Stream.concat(path.stream(), Stream.of(name)).toList(), patch));
  }

  private Reply send(Request write) {
    return server.callInBackground(
        write.withParameter("fieldManager", AppliedFields.MANAGER), PATIENCE);
  }
}
