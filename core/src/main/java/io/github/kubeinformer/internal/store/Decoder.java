package io.github.kubeinformer.internal.store;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.internal.support.LogBudget;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.ReflectionUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * Binds stored objects to one informer's Java type, and notes those that do not fit. Thread-safe.
 *
 * @param <T> the bound type
 */
public final class Decoder<T> {

  private static final Logger log = LoggerFactory.getLogger(Decoder.class);

  /** Reads all that the scanner accepts; Jackson's defaults stop at 500 levels. */
  static final JsonMapper DEEP =
      new JsonMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxNestingDepth(1000)
                      .maxNameLength(Integer.MAX_VALUE)
                      .build())
              .build());

  /**
   * The mapper behind this getter is fabric8's only way to bind from bytes, or to allow unknown
   * fields.
   */
  public static final Method MAPPER_GETTER =
      requireNonNull(ReflectionUtils.findMethod(KubernetesSerialization.class, "getMapper"));

  private final String informer;
  private final Class<T> type;
  private final Supplier<ObjectReader> reader;
  private final ObjectFaults misfits = new ObjectFaults();
  private final LogBudget lines;

  /** {@code informer} begins each message, as in "Informer 'pods'". */
  public Decoder(String informer, Class<T> type, ObjectMapper mapper, Timer timer) {
    this.informer = informer;
    this.type = type;
    // Making a reader loads every class of the model, which need not delay start-up.
    this.reader =
        org.springframework.util.function.SingletonSupplier.of(
                () ->
                    mapper
                        .readerFor(type)
                        .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES))
            ::obtain;
    this.lines = new LogBudget(timer, 10);
  }

  /** Returns the client's own mapper, so that objects bind here as they do in its replies. */
  public static ObjectMapper mapperOf(KubernetesClient client) {
    ReflectionUtils.makeAccessible(MAPPER_GETTER);
    return (ObjectMapper)
        requireNonNull(
            ReflectionUtils.invokeMethod(MAPPER_GETTER, client.getKubernetesSerialization()));
  }

  public ObjectFaults misfits() {
    return misfits;
  }

  public T decode(StoredObject object) {
    String reason = object.refusal();
    if (reason == null) {
      try {
        return bind(object.json());
      } catch (RuntimeException unfit) {
        // The exception's own message quotes the offending value.
        reason = "does not fit " + type.getName() + " at " + field(unfit);
      }
    }
    String message = informer + ": " + Text.quoted(object.key()) + " " + reason + ".";
    if (misfits.add(object, reason) && object.refusal() == null) {
      lines.spend(more -> log.warn("{} Correct the object or the class.{}", message, more));
    }
    throw new ResourceBindingException(message);
  }

  /** Returns nothing if the object does not fit. */
  public Optional<T> tryDecode(StoredObject object) {
    try {
      return Optional.of(decode(object));
    } catch (ResourceBindingException reported) {
      return Optional.empty();
    }
  }

  private T bind(byte[] json) {
    try {
      return reader.get().readValue(json);
    } catch (JacksonException failure) {
      if (!failure.getClass().equals(StreamConstraintsException.class)) {
        throw failure;
      }
      return reader.get().readValue(DEEP.readTree(json));
    }
  }

  /** Says where binding failed, without the value. */
  public static String field(RuntimeException unfit) {
    StringBuilder path = new StringBuilder();
    if (unfit instanceof JacksonException located) {
      for (JacksonException.Reference step : located.getPath()) {
        path.append(
            step.getPropertyName() == null
                ? "[" + step.getIndex() + "]"
                : "." + step.getPropertyName());
      }
    }
    return path.isEmpty() ? "its top level" : "field " + Text.quoted(path.substring(1));
  }
}
