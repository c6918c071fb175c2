package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.Exchange;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.JsonReply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.support.Strand;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Sends requests about the Leases of one namespace. The callbacks run on the strand. */
record LeaseClient(ApiServer server, Strand strand, LeaseSettings settings) {

  /** Returns the path of the namespace's Leases, or of one of them. */
  List<String> path(String... lease) {
    return Stream.concat(
            Stream.of(
                "apis", "coordination.k8s.io", "v1", "namespaces", settings.namespace(), "leases"),
            Stream.of(lease))
        .toList();
  }

  Exchange send(Request request, Consumer<JsonNode> then, Consumer<Failure> otherwise) {
    // One hung request must leave time for another before the deadline.
    Exchange.Patience patience = Exchange.Patience.of(settings.renewDeadline().dividedBy(3));
    Exchange exchange =
        new Exchange(
            server, strand, patience, new JsonReply("an answer about Leases", then, otherwise));
    exchange.send(request);
    return exchange;
  }
}
