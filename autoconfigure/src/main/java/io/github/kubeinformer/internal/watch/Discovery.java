package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.concurrent.Strand;
import io.github.kubeinformer.internal.wire.MalformedResponseException;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * Asks the server once whether and how it serves a resource. Needs no rights beyond being
 * authenticated. Confined to the strand.
 */
final class Discovery {

  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final int LARGEST = 16 * 1024 * 1024;

  sealed interface Verdict {}

  record Served(ResourceType type) implements Verdict {}

  /** A working discovery document lacks it. A bare 404, which any proxy can give, is not enough. */
  record NotServed() implements Verdict {}

  /** The server answers, but has no discovery to speak of, as with fabric8's mock. */
  record Unknown() implements Verdict {}

  record Failed(Failure failure) implements Verdict {}

  private final ApiServer server;
  private final Strand strand;
  private final ResourceName name;
  private final Consumer<Verdict> receiver;
  private @Nullable Exchange exchange;

  Discovery(ApiServer server, Strand strand, ResourceName name, Consumer<Verdict> receiver) {
    this.server = server;
    this.strand = strand;
    this.name = name;
    this.receiver = receiver;
  }

  /** Returns the document, or a missing node if it is not JSON. */
  static JsonNode parse(byte[] json) {
    try {
      return JsonMapper.shared().readTree(json);
    } catch (JacksonException notJson) {
      return MissingNode.getInstance();
    }
  }

  void start() {
    if (name.version().isEmpty()) {
      fetchVersions(this::search, () -> receiver.accept(new Unknown()));
    } else {
      search(List.of(name.version()));
    }
  }

  void cancel() {
    if (exchange != null) {
      exchange.cancel();
    }
  }

  private void search(List<String> versions) {
    if (versions.isEmpty()) {
      receiver.accept(new NotServed());
      return;
    }
    String version = versions.get(0);
    Runnable tryTheRest = () -> search(versions.subList(1, versions.size()));
    fetch(
        ApiServer.groupPath(name.group(), version),
        document -> {
          JsonNode resources = document.path("resources");
          Optional<ResourceType> found =
              resources
                  .valueStream()
                  .flatMap(resource -> match(resource, version).stream())
                  .findFirst();
          if (found.isPresent()) {
            receiver.accept(new Served(found.get()));
          } else if (resources.isEmpty()) {
            receiver.accept(new Unknown());
          } else {
            tryTheRest.run();
          }
        },
        failure -> {
          Runnable giveUp = () -> receiver.accept(new Failed(failure));
          if (failure.code() == 404 && !name.group().isEmpty()) {
            fetchVersions(served -> (served.contains(version) ? giveUp : tryTheRest).run(), giveUp);
          } else {
            giveUp.run();
          }
        });
  }

  private Optional<ResourceType> match(JsonNode resource, String version) {
    ResourceType type =
        new ResourceType(
            name.group(),
            version,
            resource.path("name").asString(""),
            resource.path("kind").asString(""),
            resource.path("namespaced").asBoolean(true));
    boolean isSubresource = type.plural().contains("/");
    boolean named =
        name.matches(type) || name.name().equals(resource.path("singularName").asString(""));
    return named && !isSubresource ? Optional.of(type) : Optional.empty();
  }

  /** Gives the group's served versions, the preferred one first. */
  private void fetchVersions(Consumer<List<String>> then, Runnable ifNonsense) {
    fetch(
        List.of("apis"),
        document -> {
          if (document.path("groups").isEmpty()) {
            ifNonsense.run();
            return;
          }
          then.accept(
              document
                  .path("groups")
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
                  .toList());
        },
        failure -> receiver.accept(new Failed(failure)));
  }

  private void fetch(List<String> path, Consumer<JsonNode> then, Consumer<Failure> otherwise) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    Exchange.Receiver collector =
        new Exchange.Receiver() {
          @Override
          public void bytes(byte[] bytes, int from, int to) {
            body.write(bytes, from, to - from);
            if (body.size() > LARGEST) {
              throw new MalformedResponseException("a discovery document larger than 16 MiB");
            }
          }

          @Override
          public void ended() {
            JsonNode document = parse(body.toByteArray());
            if (!document.isObject()) {
              throw new MalformedResponseException("something other than a discovery document");
            }
            then.accept(document);
          }

          @Override
          public void failed(Failure failure) {
            otherwise.accept(failure);
          }
        };
    exchange = new Exchange(server, strand, Exchange.Patience.of(PATIENCE), collector);
    exchange.get(server.uri(path, Map.of()), "application/json");
  }
}
