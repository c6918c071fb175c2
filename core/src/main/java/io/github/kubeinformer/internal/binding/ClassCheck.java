package io.github.kubeinformer.internal.binding;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.AbstractDeserializer;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.impl.InnerClassProperty;
import tools.jackson.databind.deser.impl.UnsupportedTypeDeserializer;
import tools.jackson.databind.deser.jdk.EnumDeserializer;
import tools.jackson.databind.deser.std.ContainerDeserializerBase;
import tools.jackson.databind.deser.std.ReferenceTypeDeserializer;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.jsontype.NamedType;

/**
 * Refuses a class that Jackson could never bind, or would bind to other values than those stored.
 * It follows the deserializers that Jackson has built, so it needs no object, and does not look
 * inside a type that a module or a deserializer of the application's reads.
 */
final class ClassCheck {

  private static final Set<JsonTypeInfo.Id> BY_LISTED_SUBTYPE =
      Set.of(JsonTypeInfo.Id.NAME, JsonTypeInfo.Id.SIMPLE_NAME, JsonTypeInfo.Id.DEDUCTION);

  /**
   * A place in the resource.
   *
   * @param path empty for the resource itself
   * @param member the field, setter or parameter that takes the value
   */
  private record Place(String path, @Nullable AnnotatedMember member) {
    Place inner(String name, AnnotatedMember taker) {
      return new Place(path.isEmpty() ? name : path + "." + name, taker);
    }
  }

  private record Visit(JavaType type, @Nullable AnnotatedMember member) {}

  private final Class<?> resource;
  private final DeserializationContext context;
  private final DeserializationConfig config;
  private final AnnotationIntrospector annotations;
  private final boolean readsKotlin;
  private final Set<Visit> seen = new HashSet<>();

  private ClassCheck(Class<?> resource, ObjectMapper mapper, DeserializationContext context) {
    this.resource = resource;
    this.context = context;
    this.config = context.getConfig();
    this.annotations = context.getAnnotationIntrospector();
    this.readsKotlin = Kotlin.isKnownTo(mapper);
  }

  /** Throws a {@link ConfigurationException} with the first fault of the class. */
  static void run(Class<?> resource, ObjectMapper mapper) {
    // Making a deserializer loads every class of the model, which need not delay start-up.
    if (AsDeclared.isFabric8s(resource)) {
      return;
    }
    try (JsonParser empty = mapper.createParser("")) {
      new ClassCheck(resource, mapper, (DeserializationContext) empty.objectReadContext())
          .visit(mapper.constructType(resource), new Place("", null));
    } catch (JacksonException | LinkageError fault) {
      // No object is involved, so Jackson's message quotes no value.
      throw new ConfigurationException(
          resource.getName() + " cannot be bound: " + Text.printable(reasonOf(fault)) + ".",
          "Correct the class." + ClassRules.OR_MODULE);
    }
  }

  private static String reasonOf(Throwable fault) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(fault);
    return fault instanceof JacksonException ofJackson
        ? ofJackson.getOriginalMessage()
        : cause.toString();
  }

  private void visit(JavaType type, Place place) {
    visit(type, context.findContextualValueDeserializer(type, null), place);
  }

  private void visit(JavaType type, @Nullable ValueDeserializer<?> reader, Place place) {
    // A class may contain itself. The member counts, as its annotations can say how to read a type.
    if (!seen.add(new Visit(type, place.member()))) {
      return;
    }
    if (reader instanceof ContainerDeserializerBase<?> container) {
      visit(container.getContentType(), container.getContentDeserializer(), place);
    } else if (reader instanceof ReferenceTypeDeserializer<?>) {
      if (type.getContentType().getValueHandler() == null) {
        visit(type.getContentType(), place);
      }
    } else if (reader instanceof UnsupportedTypeDeserializer) {
      throw rules(type, place).unsupported();
    } else if (reader instanceof EnumDeserializer) {
      rules(type, place).checkGeneration(config);
    } else if (reader instanceof BeanDeserializerBase || reader instanceof AbstractDeserializer) {
      visitClass(type, reader, place);
    }
  }

  private void visitClass(JavaType type, ValueDeserializer<?> reader, Place place) {
    if (AsDeclared.isFabric8s(type.getRawClass())) {
      return;
    }
    rules(type, place).checkGeneration(config);
    BeanDescription description = context.introspectBeanDescription(type);
    boolean hasSubtypes = visitSubtypes(description, place);
    if (reader instanceof BeanDeserializerBase bean) {
      ClassRules rules = rules(type, place);
      rules.checkKotlin(description, readsKotlin);
      rules.checkCreator(bean.getValueInstantiator(), context);
      rules.checkVisibility(description, bean);
      rules.checkBooleans(description);
      visitProperties(description, bean, place);
    } else if (!hasSubtypes) {
      throw rules(type, place).noSubtype();
    }
  }

  private void visitProperties(BeanDescription type, BeanDeserializerBase bean, Place place) {
    Consumer<SettableBeanProperty> visit =
        property -> {
          // Jackson makes such a value with its enclosing object, and not with its own creator.
          if (!(property instanceof InnerClassProperty)) {
            visit(
                property.getType(),
                property.getValueDeserializer(),
                place.inner(property.getName(), property.getMember()));
          }
        };
    bean.properties().forEachRemaining(visit);
    bean.creatorProperties().forEachRemaining(visit);
    for (BeanPropertyDefinition property : ClassRules.unwrapped(type)) {
      visit(
          property.getPrimaryType(), place.inner(property.getName(), property.getPrimaryMember()));
    }
  }

  /** Returns whether an object can name a subtype that Jackson is able to find. */
  private boolean visitSubtypes(BeanDescription base, Place place) {
    AnnotatedMember member = place.member();
    List<Annotated> annotated =
        member == null ? List.of(base.getClassInfo()) : List.of(member, base.getClassInfo());
    JsonTypeInfo.Value typing =
        annotated.stream()
            .map(element -> annotations.findPolymorphicTypeInfo(config, element))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (typing == null || typing.getIdType() == JsonTypeInfo.Id.NONE) {
      return false;
    }
    List<Class<?>> subtypes =
        Stream.<Class<?>>concat(
                config
                    .getSubtypeResolver()
                    .collectAndResolveSubtypesByTypeId(config, member, base.getType())
                    .stream()
                    .map(NamedType::getType),
                Stream.ofNullable(typing.getDefaultImpl()))
            .filter(base.getBeanClass()::isAssignableFrom)
            .filter(subtype -> !Modifier.isAbstract(subtype.getModifiers()))
            .toList();
    for (Class<?> subtype : subtypes) {
      visit(context.constructSpecializedType(base.getType(), subtype), place);
    }
    return !subtypes.isEmpty()
        || !BY_LISTED_SUBTYPE.contains(typing.getIdType())
        || annotated.stream()
            .anyMatch(element -> annotations.findTypeIdResolver(config, element) != null);
  }

  private ClassRules rules(JavaType type, Place place) {
    return new ClassRules(resource, type.getRawClass(), place.path());
  }
}
