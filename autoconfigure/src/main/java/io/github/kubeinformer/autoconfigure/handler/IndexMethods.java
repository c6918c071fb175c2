package io.github.kubeinformer.autoconfigure.handler;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.internal.text.Mistake;
import java.util.Collection;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds the index that a method with {@link InformerIndex} defines. */
final class IndexMethods {

  private IndexMethods() {}

  static void register(BeanMethod method, InformerIndex index, DeclaredInformers informers) {
    Class<?> type = method.parameter().toClass();
    boolean givesText =
        method.result().toClass() == String.class
            || method.result().asCollection().resolveGeneric(0) == String.class;
    if (!HasMetadata.class.isAssignableFrom(type) || !givesText) {
      throw new Mistake(
          "It takes " + method.parameter() + " and returns " + method.result() + ".",
          "Have it take your resource's class, and return String or Collection<String>.");
    }
    informers
        .find(index.informer(), type, name -> "@InformerIndex(informer = \"" + name + "\")")
        .addIndex(
            index.value().isBlank() ? method.invocable().getName() : index.value(),
            object -> values(method.call(object)));
  }

  private static Collection<String> values(@Nullable Object result) {
    Stream<?> values =
        result instanceof Collection<?> several ? several.stream() : Stream.ofNullable(result);
    return values.map(String.class::cast).toList();
  }
}
