package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.Exchange;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.JsonReply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.watch.protocol.Presence;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Asks the server once whether and how it serves a resource. Needs no rights beyond being
 * authenticated. Confined to the strand.
 */
final class Discovery {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final ApiServer server;
  private final Strand strand;
  private final Consumer<Presence.Verdict> receiver;
  private @Nullable Exchange exchange;
  private @Nullable JsonNode groups;
  private List<String> otherVersions = List.of();
  private Runnable whenNoneIsServed = () -> {};

  Discovery(ApiServer server, Strand strand, Consumer<Presence.Verdict> receiver) {
    this.server = server;
    this.strand = strand;
    this.receiver = receiver;
  }

  /**
   * Tries each possible meaning of a resource's name in turn.
   *
   * @param confirms if none is served, it looks again at once, provided that the server is ready
   */
  void start(List<ResourceName> readings, boolean confirms) {
    whenNoneIsServed = confirms ? () -> confirm(readings) : () -> notServed(false);
    find(readings);
  }

  private void confirm(List<ResourceName> readings) {
    Exchange.Receiver readiness =
        new Exchange.Receiver() {
          @Override
          public void bytes(byte[] bytes, int from, int to) {}

          @Override
          public void ended() {
            groups = null;
            whenNoneIsServed = () -> notServed(true);
            find(readings);
          }

          @Override
          public void failed(Failure failure) {
            notServed(false);
          }
        };
    send(List.of("readyz"), readiness);
  }

  private void notServed(boolean confirmed) {
    receiver.accept(new Presence.NotServed(otherVersions, confirmed));
  }

  private void find(List<ResourceName> readings) {
    if (readings.isEmpty()) {
      whenNoneIsServed.run();
      return;
    }
    ResourceName name = readings.get(0);
    List<ResourceName> rest = readings.subList(1, readings.size());
    if (name.version().isEmpty()) {
      fetchVersions(
          name,
          versions -> find(Stream.concat(versions.stream().map(name::at), rest.stream()).toList()),
          () -> receiver.accept(new Presence.Unknown()));
    } else if (groups != null && !versionsOf(groups, name).contains(name.version())) {
      find(rest);
    } else {
      fetch(
          ResourceType.groupPath(name.group(), name.version()),
          document -> search(document.path("resources"), name, rest),
          failure -> notFetched(failure, name, rest));
    }
  }

  void cancel() {
    if (exchange != null) {
      exchange.cancel();
    }
  }

  private void search(JsonNode resources, ResourceName name, List<ResourceName> rest) {
    // A resource's full name takes precedence over another resource's short name.
    Optional<JsonNode> found =
        Stream.concat(
                resources.valueStream().filter(resource -> isCalled(resource, name)),
                resources.valueStream().filter(resource -> isShortFor(resource, name)))
            .filter(resource -> !resource.path("name").asString("").contains("/"))
            .findFirst();
    if (found.isPresent()) {
      receiver.accept(new Presence.Served(typeOf(found.get(), name)));
    } else if (resources.isEmpty()) {
      receiver.accept(new Presence.Unknown());
    } else {
      find(rest);
    }
  }

  private void notFetched(Failure failure, ResourceName name, List<ResourceName> rest) {
    Runnable giveUp = () -> receiver.accept(new Presence.Failed(failure));
    if (failure.code() != 404 || name.group().isEmpty()) {
      giveUp.run();
      return;
    }
    fetchVersions(
        name,
        served -> {
          if (served.contains(name.version())) {
            giveUp.run();
          } else {
            otherVersions = served;
            find(rest);
          }
        },
        giveUp);
  }

  private static boolean isCalled(JsonNode resource, ResourceName name) {
    return name.matches(typeOf(resource, name))
        || name.name().equals(resource.path("singularName").asString(""));
  }

  private static boolean isShortFor(JsonNode resource, ResourceName name) {
    return resource
        .path("shortNames")
        .valueStream()
        .anyMatch(shortName -> shortName.asString("").equals(name.name()));
  }

  private static ResourceType typeOf(JsonNode resource, ResourceName name) {
    return new ResourceType(
        name.group(),
        name.version(),
        resource.path("name").asString(""),
        resource.path("kind").asString(""),
        resource.path("namespaced").asBoolean(true));
  }

  private void fetchVersions(ResourceName name, Consumer<List<String>> then, Runnable ifNonsense) {
    if (groups != null) {
      then.accept(versionsOf(groups, name));
      return;
    }
    fetch(
        List.of("apis"),
        document -> {
          if (document.path("groups").isEmpty()) {
            ifNonsense.run();
          } else {
            groups = document.path("groups");
            then.accept(versionsOf(groups, name));
          }
        },
        failure -> receiver.accept(new Presence.Failed(failure)));
  }

  /** Gives the group's served versions, the preferred one first. */
  private static List<String> versionsOf(JsonNode groups, ResourceName name) {
    return groups
        .valueStream()
        .filter(group -> group.path("name").asString("").equals(name.group()))
        .flatMap(
            group ->
                Stream.concat(
                    Stream.of(group.path("preferredVersion")),
                    group.path("versions").valueStream()))
        .map(version -> version.path("version").asString(""))
        .filter(version -> !version.isEmpty())
        .distinct()
        .toList();
  }

  private void fetch(List<String> path, Consumer<JsonNode> then, Consumer<Failure> otherwise) {
    send(path, new JsonReply("a discovery document", then, otherwise));
  }

  private void send(List<String> path, Exchange.Receiver reply) {
    exchange = new Exchange(server, strand, Exchange.Patience.of(PATIENCE), reply);
    exchange.send(Request.get(path, Map.of()));
  }
}
