package io.github.kubeinformer.internal.reconcile.write;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.support.Text;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Turns the user's objects into JSON and back, as the client does. No failure quotes content. */
public record Binding(ObjectMapper mapper) {

  /** A field that is null is left out. A null in a map or a list is kept. */
  public ObjectNode toJson(HasMetadata object) {
    try {
      // Through text, so that a number compares equal to the same one from the server.
      return (ObjectNode) JsonMapper.shared().readTree(mapper.writeValueAsBytes(object));
    } catch (JacksonException unwritable) {
      throw new TerminalReconcileException(
          object.getClass().getName() + " cannot be written at " + Decoder.field(unwritable) + ".");
    }
  }

  public <R> R bind(JsonNode object, Class<R> type) {
    try {
      return mapper
          .readerFor(type)
          .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .readValue(object);
    } catch (JacksonException unfit) {
      throw new ResourceBindingException(
          Text.quoted(Json.key(object))
              + " does not fit "
              + type.getName()
              + " at "
              + Decoder.field(unfit)
              + ".");
    }
  }
}
