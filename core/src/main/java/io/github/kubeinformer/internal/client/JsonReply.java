package io.github.kubeinformer.internal.client;

import io.github.kubeinformer.internal.binding.Mappers;
import io.github.kubeinformer.internal.client.wire.MalformedResponseException;
import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Gathers a small reply, and hands it on as one JSON object. */
public final class JsonReply implements Exchange.Receiver {
  private static final int LARGEST = 16 * 1024 * 1024;

  private final String what;
  private final Consumer<JsonNode> then;
  private final Consumer<Failure> otherwise;
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();

  /** {@code what} is expected, such as "a discovery document". */
  public JsonReply(String what, Consumer<JsonNode> then, Consumer<Failure> otherwise) {
    this.what = what;
    this.then = then;
    this.otherwise = otherwise;
  }

  /** Returns the document, or a missing node if it is not JSON. */
  static JsonNode parse(byte[] json) {
    try {
      return Mappers.MANAGED_TREES.readTree(json);
    } catch (JacksonException notJson) {
      return MissingNode.getInstance();
    }
  }

  @Override
  public void bytes(byte[] bytes, int from, int to) {
    body.write(bytes, from, to - from);
    if (body.size() > LARGEST) {
      throw new MalformedResponseException(what + " larger than 16 MiB");
    }
  }

  @Override
  public void ended() {
    JsonNode document = parse(body.toByteArray());
    if (!document.isObject()) {
      throw new MalformedResponseException("something other than " + what);
    }
    then.accept(document);
  }

  @Override
  public void failed(Failure failure) {
    otherwise.accept(failure);
  }
}
