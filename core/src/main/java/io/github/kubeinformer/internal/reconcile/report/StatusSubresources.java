package io.github.kubeinformer.internal.reconcile.report;

import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.reconcile.write.Writer;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;

/** Finds out from discovery which custom kinds have no status subresource. Thread-safe. */
public final class StatusSubresources {
  /** A CRD can gain the subresource. */
  private static final Duration KEPT_FOR = Duration.ofMinutes(5);

  private record Kind(String cluster, String apiVersion, String kind) {}

  private record Answer(boolean lacksIt, long at) {}

  private final Timer timer;
  private final Map<Kind, Answer> answers = new ConcurrentHashMap<>(0);

  public StatusSubresources(Timer timer) {
    this.timer = timer;
  }

  /** Returns false if that is not known. */
  public boolean isLackedBy(JsonNode object, String cluster, Writer server) {
    Kind kind =
        new Kind(cluster, object.path("apiVersion").asString(""), object.path("kind").asString(""));
    answers.values().removeIf(answer -> timer.since(answer.at()).compareTo(KEPT_FOR) > 0);
    Answer known = answers.get(kind);
    if (known != null) {
      return known.lacksIt();
    }
    Reply reply =
        server.read(
            cluster, Request.get(List.of(("apis/" + kind.apiVersion()).split("/", -1)), Map.of()));
    if (reply.code() == 404) {
      return false;
    }
    List<String> names =
        reply
            .orThrow("look up " + Text.printable(kind.apiVersion()))
            .path("resources")
            .valueStream()
            .filter(resource -> resource.path("kind").asString("").equals(kind.kind()))
            .map(resource -> resource.path("name").asString(""))
            .toList();
    boolean lacksIt =
        !names.isEmpty() && names.stream().noneMatch(name -> name.endsWith("/status"));
    answers.put(kind, new Answer(lacksIt, timer.nanos()));
    return lacksIt;
  }
}
