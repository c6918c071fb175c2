package io.github.kubeinformer.test;

import io.github.kubeinformer.autoconfigure.handler.AnnotatedMethods;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.TypeExcludeFilter;
import org.springframework.core.type.classreading.MetadataReader;
import org.springframework.core.type.classreading.MetadataReaderFactory;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.util.ClassUtils;

/** Keeps components out of the slice, except those with annotated methods if it names none. */
final class SliceFilter extends TypeExcludeFilter {
  private final boolean namesBeans;

  SliceFilter(Class<?> testClass) {
    InformerTest slice =
        TestContextAnnotationUtils.findMergedAnnotation(testClass, InformerTest.class);
    namesBeans = slice != null && slice.value().length > 0;
  }

  @Override
  public boolean match(MetadataReader reader, MetadataReaderFactory readers) {
    return namesBeans || !hasAnnotatedMethods(reader.getClassMetadata().getClassName());
  }

  private static boolean hasAnnotatedMethods(String className) {
    try {
      return AnnotatedMethods.in(ClassUtils.forName(className, null)).findAny().isPresent();
    } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
      return false;
    }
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
