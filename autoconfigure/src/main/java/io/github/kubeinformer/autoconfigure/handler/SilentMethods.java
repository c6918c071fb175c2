package io.github.kubeinformer.autoconfigure.handler;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.InformerEvent;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.event.EventListener;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.type.classreading.SimpleMetadataReaderFactory;
import org.springframework.util.ClassUtils;

/**
 * Logs the methods that look like handlers but will never be called. They do not stop start-up,
 * since the rest of such an application works.
 */
final class SilentMethods {
  private static final Logger log = LoggerFactory.getLogger(SilentMethods.class);

  private SilentMethods() {}

  /** Informers call their handlers themselves, and publish no Spring event for an object. */
  static void warnOfListener(Class<?> type, Method method, EventListener listener) {
    if (Stream.concat(Stream.of(listener.classes()), Stream.of(method.getParameterTypes()))
        .anyMatch(InformerEvent.class::equals)) {
      log.warn(
          "@EventListener {}.{} takes InformerEvent, which informers do not publish, so none will"
              + " call it. Annotate it with @InformerHandler instead.",
          ClassUtils.getUserClass(type).getName(),
          method.getName());
    }
  }

  /**
   * Reflection fails for a whole class if any of its methods mentions a missing class. That is
   * usual in libraries' beans, so this reads the class files to see whether an annotated method is
   * lost.
   */
  static void reportUninspectable(
      Class<?> type, Class<? extends Annotation> annotation, Throwable failure) {
    List<String> lost = annotatedIn(type, annotation).distinct().toList();
    if (!lost.isEmpty()) {
      log.error(
          "@{} {} will never be called: the methods of {} cannot be inspected ({}). Add the missing"
              + " class to the class path, or move the method to another bean.",
          annotation.getSimpleName(),
          String.join(", ", lost),
          type.getName(),
          printable(NestedExceptionUtils.getMostSpecificCause(failure)));
    }
  }

  private static Stream<String> annotatedIn(Class<?> type, Class<? extends Annotation> annotation) {
    Stream<String> inherited =
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
            .filter(parent -> AnnotationUtils.isCandidateClass(parent, annotation))
            .flatMap(parent -> annotatedIn(parent, annotation));
    try {
      Stream<String> own =
          new SimpleMetadataReaderFactory(type.getClassLoader())
                  .getMetadataReader(type.getName())
                  .getAnnotationMetadata()
                  .getAnnotatedMethods(annotation.getName())
                  .stream()
                  .map(method -> method.getDeclaringClassName() + "." + method.getMethodName());
      return Stream.concat(own, inherited);
    } catch (IOException generatedClass) {
      return inherited;
    }
  }
}
