package io.github.kubeinformer.internal.binding;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.node.ObjectNode;

/**
 * The one place where JSON becomes the application's classes, and back. An application has one for
 * all its clusters. No failure quotes an object's content, as Jackson's messages do. Thread-safe.
 */
public final class Binding {
  private static final int WARM_UP_OBJECTS = 20;

  private final ObjectMapper mapper;
  private final SingletonSupplier<ObjectMapper> withEmptyValues;
  private final Set<Class<?>> checked = ConcurrentHashMap.newKeySet();
  private final Set<Class<?>> warm = ConcurrentHashMap.newKeySet();

  public Binding(KubernetesSerialization serialization) {
    this.mapper = Mappers.forBinding(serialization);
    this.withEmptyValues = SingletonSupplier.of(() -> Mappers.withEmptyValues(serialization));
  }

  /**
   * Refuses a class that no object could be bound to, or that would get other values than those
   * stored. It calls the constructors of the class, so hold no lock.
   *
   * @throws ConfigurationException with the cause and the cure
   */
  public void check(Class<?> type) {
    if (!checked.contains(type)) {
      ClassCheck.run(type, mapper);
      checked.add(type);
    }
  }

  /**
   * Binds a few objects and drops them, once for each of fabric8's classes. {@link #check} has
   * built the readers of any other class.
   */
  public void warmUp(Class<?> type, Supplier<Stream<byte[]>> objects) {
    if (AsDeclared.isFabric8s(type) && warm.add(type)) {
      ObjectReader reader = mapper.readerFor(type);
      try {
        objects.get().limit(WARM_UP_OBJECTS).forEach(reader::readValue);
      } catch (JacksonException misfit) {
        // It is reported if it is ever read.
      }
    }
  }

  /**
   * Fields that the class lacks are ignored.
   *
   * @throws ResourceBindingException whose message is the reason alone, as in "does not fit ..."
   */
  public <R> R bind(byte[] object, Class<R> type) {
    try {
      return mapper.readValue(object, type);
    } catch (RuntimeException unfit) {
      throw new ResourceBindingException(misfit(type, unfit));
    }
  }

  /**
   * Fields that the class lacks are ignored.
   *
   * @throws ResourceBindingException that names the object and the field
   */
  public <R> R bind(JsonNode object, Class<R> type) {
    try {
      return mapper.treeToValue(object, type);
    } catch (RuntimeException unfit) {
      ResourceKey key =
          new ResourceKey(
              object.at("/metadata/namespace").asString(""),
              object.at("/metadata/name").asString(""));
      throw new ResourceBindingException(Text.quoted(key) + " " + misfit(type, unfit) + ".");
    }
  }

  /** A field that is null is left out. A null in a map or a list is kept. */
  public ObjectNode toJson(HasMetadata object) {
    return toJson(object, mapper);
  }

  /** Like {@link #toJson}, but has the empty values too, whatever the class's annotations say. */
  public ObjectNode toJsonWithEmptyValues(HasMetadata object) {
    return toJson(object, withEmptyValues.obtain());
  }

  private ObjectNode toJson(HasMetadata object, ObjectMapper writer) {
    try {
      // A child need not be of the class that its informer has.
      check(object.getClass());
      // Through text, so that a number compares equal to the same one from the server.
      return (ObjectNode) Mappers.TREES.readTree(writer.writeValueAsBytes(object));
    } catch (ConfigurationException fault) {
      throw new TerminalReconcileException(fault.description() + " " + fault.cure());
    } catch (JacksonException unwritable) {
      throw new TerminalReconcileException(
          object.getClass().getName() + " cannot be written at " + field(unwritable) + ".");
    }
  }

  private static String misfit(Class<?> type, RuntimeException unfit) {
    return "does not fit " + type.getName() + " at " + field(unfit);
  }

  /** Says where binding failed, without the value. */
  private static String field(RuntimeException unfit) {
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
