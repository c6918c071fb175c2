package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.Exchange;
import io.github.kubeinformer.internal.client.JsonReply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import tools.jackson.databind.JsonNode;

/**
 * Knows whether a cluster's Kubernetes is too old to prove with a bookmark that a watch is current.
 * Thread-safe.
 */
final class ServerVersion {
  /** From this minor version on, a probe brings the server's watch cache up to etcd's revision. */
  private static final int WITH_PROGRESS_REQUESTS = 31;

  private static final Duration VALID_FOR = Duration.ofMinutes(1);
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final ApiServer server;
  private final Strand strand;
  private volatile boolean old;

  /** Confined to the strand. */
  private OptionalLong askedAt = OptionalLong.empty();

  ServerVersion(ApiServer server, Threads threads) {
    this.server = server;
    this.strand = new Strand(threads.engine(), threads.timer(), () -> {});
  }

  /**
   * A server that has not told its version counts as current, which asks for the stronger proof.
   */
  boolean isOld() {
    return old;
  }

  /** Asks the server soon, unless it has just been asked. */
  void refresh() {
    strand.execute(
        () -> {
          if (askedAt.isEmpty()
              || strand.timer().since(askedAt.getAsLong()).compareTo(VALID_FOR) > 0) {
            askedAt = OptionalLong.of(strand.timer().nanos());
            new Exchange(
                    server,
                    strand,
                    Exchange.Patience.of(PATIENCE),
                    new JsonReply("its version", this::note, failure -> {}))
                .send(Request.get(List.of("version"), Map.of()));
          }
        });
  }

  private void note(JsonNode version) {
    // Managed clusters say "30+".
    long minor = Text.number(version.path("minor").asString("").replace("+", ""));
    old = minor >= 0 && minor < WITH_PROGRESS_REQUESTS;
  }
}
