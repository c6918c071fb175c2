package io.github.kubeinformer.internal.requests;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BufferUtil;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The whole answer to a write, held so that a test can look at it or put another in its place. */
public final class Answer {
  private final int code;
  private final Map<String, List<String>> headers;
  private final byte[] bytes;

  private Answer(int code, Map<String, List<String>> headers, byte[] bytes) {
    this.code = code;
    this.headers = headers;
    this.bytes = bytes;
  }

  /** Returns a 500 as the API server words it. */
  public static Answer internalError(String message) {
    JsonNode status =
        JsonMapper.shared()
            .createObjectNode()
            .put("apiVersion", "v1")
            .put("kind", "Status")
            .put("status", "Failure")
            .put("reason", "InternalError")
            .put("code", 500)
            .put("message", message);
    return new Answer(
        500,
        Map.of("Content-Type", List.of("application/json")),
        status.toString().getBytes(UTF_8));
  }

  /** Sends a request, and waits for all of the answer. */
  static Answer from(StandardHttpClient<?, ?, ?> server, StandardHttpRequest request) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    HttpResponse<AsyncBody> response =
        server
            .consumeBytesDirect(
                request,
                (chunks, source) -> {
                  body.writeBytes(BufferUtil.toArray(chunks));
                  source.consume();
                })
            .join();
    response.body().consume();
    response.body().done().join();
    return new Answer(response.code(), response.headers(), body.toByteArray());
  }

  public int code() {
    return code;
  }

  public boolean isSuccess() {
    return code / 100 == 2;
  }

  /** Returns a missing node unless the body is JSON. */
  public JsonNode json() {
    return ApiCall.json(bytes);
  }

  /** Returns it in the form that one of fabric8's backends would. */
  HttpResponse<AsyncBody> replay(
      HttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    return new Replay(request, consumer);
  }

  private final class Replay implements HttpResponse<AsyncBody>, AsyncBody {
    private final HttpRequest request;
    private final AsyncBody.Consumer<List<ByteBuffer>> consumer;
    private final AtomicBoolean read = new AtomicBoolean();
    private final CompletableFuture<Void> done = new CompletableFuture<>();

    Replay(HttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
      this.request = request;
      this.consumer = consumer;
    }

    @Override
    public int code() {
      return code;
    }

    @Override
    public List<String> headers(String name) {
      return headers.entrySet().stream()
          .filter(header -> header.getKey().equalsIgnoreCase(name))
          .flatMap(header -> header.getValue().stream())
          .toList();
    }

    @Override
    public Map<String, List<String>> headers() {
      return headers;
    }

    @Override
    public AsyncBody body() {
      return this;
    }

    @Override
    public HttpRequest request() {
      return request;
    }

    @Override
    public Optional<HttpResponse<?>> previousResponse() {
      return Optional.empty();
    }

    @Override
    public void consume() {
      if (!read.getAndSet(true)) {
        try {
          consumer.consume(List.of(ByteBuffer.wrap(bytes)), this);
          done.complete(null);
        } catch (Exception refused) {
          done.completeExceptionally(refused);
        }
      }
    }

    @Override
    public CompletableFuture<Void> done() {
      return done;
    }

    @Override
    public void cancel() {
      done.cancel(false);
    }
  }
}
