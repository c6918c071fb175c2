package io.github.kubeinformer.internal.binding;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.BeanPropertyDefinition;

/**
 * What one class within a resource must satisfy, with the cause and the cure of each fault.
 *
 * @param path the field of the resource that has the class, or empty for the resource itself
 */
record ClassRules(Class<?> resource, Class<?> declared, String path) {

  static final String OR_MODULE =
      " Or declare a KubernetesSerialization bean with a module that reads it.";

  /** The fields of a resource that always hold a JSON object, and the resource itself. */
  private static final Set<String> OBJECTS = Set.of("", "spec", "status");

  static List<BeanPropertyDefinition> unwrapped(BeanDescription type) {
    return type.findProperties().stream()
        .filter(BeanPropertyDefinition::couldDeserialize)
        .filter(property -> property.getPrimaryMember().hasAnnotation(JsonUnwrapped.class))
        .toList();
  }

  ConfigurationException unsupported() {
    return fault("is a type that Jackson does not read", "Use another." + OR_MODULE);
  }

  ConfigurationException noSubtype() {
    return fault(
        "is abstract, and nothing says which subtype to make",
        "Use a concrete class, or annotate it with @JsonTypeInfo and, unless it is sealed,"
            + " @JsonSubTypes."
            + OR_MODULE);
  }

  void checkGeneration(DeserializationConfig config) {
    if (declared.getName().startsWith("com.fasterxml.jackson.databind.")) {
      throw fault(
          "belongs to Jackson 2",
          "Use Jackson 3's class of that name, under tools.jackson.databind.");
    }
    // A mix-in is the cure for a class that the application cannot change.
    Class<?> mixIn = config.findMixInClassFor(declared);
    Optional<OldAnnotations.Use> ignored =
        OldAnnotations.findIgnored(mixIn == null ? declared : mixIn);
    if (ignored.isPresent()) {
      throw fault(
          "has Jackson 2's @%s on %s, which Jackson 3 ignores"
              .formatted(ignored.get().oldName(), ignored.get().place()),
          "Use @%s instead, or both. If you cannot change the class, give it a mix-in through a KubernetesSerialization bean."
              .formatted(ignored.get().newName()));
    }
  }

  /** Without its module, Jackson misses Kotlin's default values, and names such as "isPublic". */
  void checkKotlin(BeanDescription type, boolean readsKotlin) {
    if (!readsKotlin
        && fieldsOf(type)
            .anyMatch(field -> KotlinDetector.isKotlinType(field.getDeclaringClass()))) {
      throw fault(
          "is a Kotlin class, and Jackson 3's module for Kotlin is not on the class path",
          "Add the dependency tools.jackson.module:jackson-module-kotlin.");
    }
  }

  void checkCreator(ValueInstantiator creator, DeserializationContext context) {
    boolean fromValues = creator.canCreateFromObjectWith() || creator.canCreateUsingDelegate();
    if (!fromValues && creator.canCreateUsingDefault()) {
      // If the constructor throws now, it throws for every object.
      creator.createUsingDefault(context);
    } else if (!fromValues && (OBJECTS.contains(path) || !creator.canInstantiate())) {
      throw fault(
          "has no constructor that Jackson can call",
          ClassUtils.isInnerClass(declared)
              ? "Make it a static class."
              : "Give it a constructor with no parameters, mark one with @JsonCreator, or compile a"
                  + " single public one with -parameters."
                  + OR_MODULE);
    }
  }

  /** Some hidden fields are normal, so this refuses only those that must be meant to be read. */
  void checkVisibility(BeanDescription type, BeanDeserializerBase bean) {
    ValueInstantiator creator = bean.getValueInstantiator();
    if (type.findAnySetterAccessor() != null
        || !unwrapped(type).isEmpty()
        || creator.canCreateUsingDelegate()
        || creator.canCreateUsingArrayDelegate()) {
      return;
    }
    boolean readsNothing =
        bean.getPropertyCount() == 0
            && creator.canCreateUsingDefault()
            && !creator.canCreateFromString();
    Set<String> known = new HashSet<>(type.getIgnoredPropertyNames());
    type.findProperties().stream()
        .filter(BeanPropertyDefinition::couldDeserialize)
        .forEach(property -> known.add(property.getInternalName()));
    Optional<String> hidden =
        fieldsOf(type)
            .map(AnnotatedField::getName)
            .filter(name -> !known.contains(name) && !bean.hasProperty(name))
            .filter(name -> readsNothing || (path.isEmpty() && OBJECTS.contains(name)))
            .findFirst();
    if (hidden.isPresent()) {
      throw fault(
          "has a field '" + hidden.get() + "' that Jackson cannot see",
          "Give the field a public getter, or annotate it with @JsonProperty or @JsonIgnore.");
    }
  }

  /** Lombok and IDEs write such accessors, and nothing says which name the author meant. */
  void checkBooleans(BeanDescription type) {
    for (BeanPropertyDefinition property : type.findProperties()) {
      String getter = property.hasGetter() ? property.getGetter().getName() : "";
      if (!property.isExplicitlyNamed()
          && !property.getInternalName().equals(getter)
          && fieldsOf(type)
              .anyMatch(
                  field ->
                      AsDeclared.isNamedLikeItsGetter(field) && field.getName().equals(getter))) {
        throw fault(
            "has a field '%s' whose accessors name it '%s'".formatted(getter, property.getName()),
            "Annotate the field with @JsonProperty and the name that is stored.");
      }
    }
  }

  private static Stream<AnnotatedField> fieldsOf(BeanDescription type) {
    return StreamSupport.stream(type.getClassInfo().fields().spliterator(), false)
        .filter(field -> !field.isTransient());
  }

  private ConfigurationException fault(String fault, String cure) {
    String subject =
        path.isEmpty() && declared == resource
            ? "it"
            : declared.getName() + (path.isEmpty() ? "" : ", at field " + Text.quoted(path) + ",");
    return new ConfigurationException(
        resource.getName() + " cannot be bound: " + subject + " " + fault + ".", cure);
  }
}
