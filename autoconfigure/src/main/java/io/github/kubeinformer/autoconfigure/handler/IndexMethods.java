package io.github.kubeinformer.autoconfigure.handler;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds the indexes that methods with {@link InformerIndex} define. Thread-safe. */
final class IndexMethods {

  private final DeclaredInformers informers;

  /**
   * The methods, by name and parameter type. A method that was registered on an unfinished bean is
   * replaced by the same method on the finished bean.
   */
  private final Map<String, BeanMethod> registered = new ConcurrentHashMap<>();

  IndexMethods(DeclaredInformers informers) {
    this.informers = informers;
  }

  static String nameOf(Method method, InformerIndex index) {
    return index.value().isBlank() ? method.getName() : index.value();
  }

  void register(BeanMethod method, InformerIndex index) {
    Class<?> type = method.parameter().toClass();
    boolean givesText =
        method.result().toClass() == String.class
            || method.result().asCollection().resolveGeneric(0) == String.class;
    if (!HasMetadata.class.isAssignableFrom(type) || !givesText) {
      throw new ConfigurationException(
          "It takes " + method.parameter() + " and returns " + method.result() + ".",
          "Have it take your resource's class, and return String or Collection<String>.");
    }
    String id = method.name() + " " + type.getName();
    if (registered.put(id, method) == null) {
      informers
          .find(index.informer(), type, name -> "@InformerIndex(informer = \"" + name + "\")")
          .addIndex(
              nameOf(method.invocable(), index),
              object -> values(requireNonNull(registered.get(id)).call(object)));
    }
  }

  private static Collection<String> values(@Nullable Object result) {
    Stream<?> values =
        result instanceof Collection<?> several ? several.stream() : Stream.ofNullable(result);
    return values.map(String.class::cast).toList();
  }
}
