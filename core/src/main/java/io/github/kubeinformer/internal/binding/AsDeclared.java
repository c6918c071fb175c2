package io.github.kubeinformer.internal.binding;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.fabric8.kubernetes.internal.KubernetesDeserializer;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.AnnotationIntrospectorPair;

/** Makes Jackson keep to the classes and the field names that the application has declared. */
final class AsDeclared extends AnnotationIntrospectorPair {

  private static final long serialVersionUID = 1;

  AsDeclared(AnnotationIntrospector usual) {
    super(usual, nopInstance());
  }

  static boolean isFabric8s(Class<?> type) {
    return type.getName().startsWith("io.fabric8.");
  }

  /** Tells whether a getter named like this field, as in {@code isPublic()}, drops the "is". */
  static boolean isNamedLikeItsGetter(AnnotatedField field) {
    return field.getRawType() == boolean.class && field.getName().matches("is\\p{Lu}.*");
  }

  /**
   * Every {@code KubernetesResource} inherits a deserializer that picks a class by the object's
   * kind. That is right only for a field whose type is one of fabric8's interfaces.
   */
  @Override
  public @Nullable Object findDeserializer(MapperConfig<?> config, Annotated annotated) {
    Object found = super.findDeserializer(config, annotated);
    Class<?> type = annotated.getRawType();
    boolean inherited =
        found == KubernetesDeserializer.class
            && annotated instanceof AnnotatedClass
            && !(isFabric8s(type) && Modifier.isAbstract(type.getModifiers()));
    return inherited ? null : found;
  }

  /**
   * Returns the name that Jackson derives from the field's accessors, if that differs from the
   * field's. It would take {@code xRay} and {@code getXRay()} for two properties.
   */
  @Override
  public @Nullable PropertyName findRenameByField(
      MapperConfig<?> config, AnnotatedField field, PropertyName implicit) {
    String name = implicit.getSimpleName();
    if (name.matches("\\p{Ll}\\p{Lu}.*")) {
      return PropertyName.construct(StringUtils.capitalize(name));
    } else if (isNamedLikeItsGetter(field) && field.hasAnnotation(JsonProperty.class)) {
      return PropertyName.construct(StringUtils.uncapitalizeAsProperty(name.substring(2)));
    }
    return super.findRenameByField(config, field, implicit);
  }
}
