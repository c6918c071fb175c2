package io.github.kubeinformer.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.github.kubeinformer.testing.Wire;
import java.net.SocketException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** One request to a {@link Script}, which the test answers by hand. */
final class Call implements AsyncBody {

  final HttpRequest request;
  final Duration at;
  final CompletableFuture<HttpResponse<AsyncBody>> response = new CompletableFuture<>();
  int chunksAskedFor;
  boolean hungUp;

  private final AsyncBody.Consumer<List<ByteBuffer>> reader;
  private final Runnable settle;
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  Call(
      HttpRequest request,
      AsyncBody.Consumer<List<ByteBuffer>> reader,
      Duration at,
      Runnable settle) {
    this.request = request;
    this.reader = reader;
    this.at = at;
    this.settle = settle;
  }

  String path() {
    return request.uri().getPath();
  }

  /** Returns a parameter's decoded value, or null. */
  String parameter(String name) {
    return Stream.of(Objects.toString(request.uri().getRawQuery(), "").split("&"))
        .filter(pair -> pair.startsWith(name + "="))
        .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
        .findFirst()
        .orElse(null);
  }

  /** Returns "list", "list after TOKEN", "probe", "watch from VERSION", or else the path. */
  String what() {
    if (parameter("watch") != null) {
      return "watch from " + parameter("resourceVersion");
    } else if (parameter("limit") == null) {
      return path();
    } else if (parameter("continue") != null) {
      return "list after " + parameter("continue");
    }
    return parameter("limit").equals("1") ? "probe" : "list";
  }

  Call open() {
    return answer(200, Map.of());
  }

  Call answer(int code, Map<String, List<String>> headers) {
    response.complete(new Answer(code, headers, this, request));
    settle.run();
    return this;
  }

  Call send(String text) {
    push(text);
    settle.run();
    return this;
  }

  Call send(byte[] bytes) {
    assertThatCode(() -> reader.consume(List.of(ByteBuffer.wrap(bytes)), this))
        .doesNotThrowAnyException();
    settle.run();
    return this;
  }

  /** Sends without letting the engine run. */
  void push(String text) {
    assertThatCode(() -> reader.consume(List.of(UTF_8.encode(text)), this))
        .doesNotThrowAnyException();
  }

  Call event(String type, String object) {
    return send(Wire.event(type, object));
  }

  void end() {
    done.complete(null);
    settle.run();
  }

  void list(long version, String... items) {
    open().send(Wire.list(version, "", items)).end();
  }

  void refuse(int code) {
    answer(code, Map.of()).end();
  }

  void cut() {
    response.completeExceptionally(new SocketException("reset"));
    done.completeExceptionally(new SocketException("reset"));
    settle.run();
  }

  @Override
  public void consume() {
    chunksAskedFor++;
  }

  @Override
  public CompletableFuture<Void> done() {
    return done;
  }

  @Override
  public void cancel() {
    hungUp = true;
  }

  private record Answer(
      int code, Map<String, List<String>> headers, AsyncBody body, HttpRequest request)
      implements HttpResponse<AsyncBody> {

    @Override
    public List<String> headers(String name) {
      return headers.getOrDefault(name, List.of());
    }

    @Override
    public Optional<HttpResponse<?>> previousResponse() {
      return Optional.empty();
    }
  }
}
