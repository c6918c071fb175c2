package io.github.kubeinformer.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import java.lang.reflect.Proxy;
import java.net.SocketException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One request to a simulated server, which the test answers by hand. */
public final class Call implements AsyncBody {

  public final HttpRequest request;
  public final Duration at;
  public final CompletableFuture<HttpResponse<AsyncBody>> response = new CompletableFuture<>();
  public int chunksAskedFor;
  public boolean hungUp;

  private final AsyncBody.Consumer<List<ByteBuffer>> reader;
  private final Runnable settle;
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  public Call(
      HttpRequest request,
      AsyncBody.Consumer<List<ByteBuffer>> reader,
      Duration at,
      Runnable settle) {
    this.request = request;
    this.reader = reader;
    this.at = at;
    this.settle = settle;
  }

  public String path() {
    return request.uri().getPath();
  }

  /** Returns a parameter's decoded value, or null. */
  public String parameter(String name) {
    return Stream.of(Objects.toString(request.uri().getRawQuery(), "").split("&"))
        .filter(pair -> pair.startsWith(name + "="))
        .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
        .findFirst()
        .orElse(null);
  }

  /** Returns "list", "list after TOKEN", "probe", "watch from VERSION", or else the path. */
  public String what() {
    if (parameter("watch") != null) {
      return "watch from " + parameter("resourceVersion");
    } else if (parameter("limit") == null) {
      return path();
    } else if (parameter("continue") != null) {
      return "list after " + parameter("continue");
    }
    return parameter("limit").equals("1") ? "probe" : "list";
  }

  public Call open() {
    return answer(200, Map.of());
  }

  public Call answer(int code, Map<String, List<String>> headers) {
    response.complete(new Answer(code, headers, this, request));
    settle.run();
    return this;
  }

  public Call send(String text) {
    push(text);
    settle.run();
    return this;
  }

  public Call send(byte[] bytes) {
    assertThatCode(() -> reader.consume(List.of(ByteBuffer.wrap(bytes)), this))
        .doesNotThrowAnyException();
    settle.run();
    return this;
  }

  /** Sends without letting the engine run. */
  public void push(String text) {
    assertThatCode(() -> reader.consume(List.of(UTF_8.encode(text)), this))
        .doesNotThrowAnyException();
  }

  public Call event(String type, String object) {
    return send(Wire.event(type, object));
  }

  public void end() {
    done.complete(null);
    settle.run();
  }

  public void list(long version, String... items) {
    open().send(Wire.list(version, "", items)).end();
  }

  public void refuse(int code) {
    answer(code, Map.of()).end();
  }

  public void cut() {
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

  /**
   * Returns a client that hands each streamed request to the first, and each other to the second.
   */
  @SuppressWarnings("unchecked")
  public static HttpClient transport(
      BiFunction<
              HttpRequest,
              AsyncBody.Consumer<List<ByteBuffer>>,
              CompletableFuture<HttpResponse<AsyncBody>>>
          streamed,
      Supplier<CompletableFuture<?>> other) {
    Class<?>[] roles = {HttpClient.class, HttpClient.DerivedClientBuilder.class};
    return (HttpClient)
        Proxy.newProxyInstance(
            Call.class.getClassLoader(),
            roles,
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "newHttpRequestBuilder" -> new StandardHttpRequest.Builder();
                  case "sendAsync" -> other.get();
                  case "newWebSocketBuilder" ->
                      throw new UnsupportedOperationException("no upgrades");
                  case "consumeBytes" ->
                      streamed.apply(
                          (HttpRequest) arguments[0],
                          (AsyncBody.Consumer<List<ByteBuffer>>) arguments[1]);
                  default -> self;
                });
  }
}
