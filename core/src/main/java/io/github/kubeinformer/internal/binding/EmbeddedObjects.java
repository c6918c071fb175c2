package io.github.kubeinformer.internal.binding;

import io.fabric8.kubernetes.api.model.HasMetadata;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.util.StdConverter;

/**
 * Makes a misfit of an object in which a {@code HasMetadata} has no kind. fabric8 would put a value
 * of another class into a list or a map of them, and its reader would fail instead.
 */
final class EmbeddedObjects extends NopAnnotationIntrospector {

  private static final long serialVersionUID = 1;

  @Override
  public @Nullable Object findDeserializationConverter(
      MapperConfig<?> config, Annotated annotated) {
    return annotated instanceof AnnotatedClass && annotated.getRawType() == HasMetadata.class
        ? new StdConverter<Object, HasMetadata>() {
          @Override
          public HasMetadata convert(Object value) {
            return (HasMetadata) value;
          }
        }
        : null;
  }
}
