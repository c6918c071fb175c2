package io.github.kubeinformer.test;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.autoconfigure.handler.AnnotatedMethods;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.TypeExcludeFilter;
import org.springframework.context.annotation.Bean;
import org.springframework.core.type.classreading.MetadataReader;
import org.springframework.core.type.classreading.MetadataReaderFactory;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.util.ClassUtils;

/**
 * Keeps components out of the slice, except those with annotated methods if it names none. One that
 * declares the serialization always stays, so that classes bind as they do in production.
 */
final class SliceFilter extends TypeExcludeFilter {
  private final boolean namesBeans;

  SliceFilter(Class<?> testClass) {
    InformerTest slice =
        TestContextAnnotationUtils.findMergedAnnotation(testClass, InformerTest.class);
    namesBeans = slice != null && slice.value().length > 0;
  }

  @Override
  public boolean match(MetadataReader reader, MetadataReaderFactory readers) {
    try {
      Class<?> component = ClassUtils.forName(reader.getClassMetadata().getClassName(), null);
      return !declaresSerialization(component)
          && (namesBeans || AnnotatedMethods.in(component).findAny().isEmpty());
    } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
      return true;
    }
  }

  private static boolean declaresSerialization(Class<?> component) {
    return KubernetesSerialization.class.isAssignableFrom(component)
        || Stream.of(component.getDeclaredMethods())
            .filter(method -> method.isAnnotationPresent(Bean.class))
            .anyMatch(
                method -> KubernetesSerialization.class.isAssignableFrom(method.getReturnType()));
  }

  /** Part of the key under which Spring caches the context. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SliceFilter filter && namesBeans == filter.namesBeans;
  }

  @Override
  public int hashCode() {
    return Boolean.hashCode(namesBeans);
  }
}
