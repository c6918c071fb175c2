package io.github.kubeinformer.internal.binding;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.kubernetes.api.model.KubernetesResource;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.MapperBuilder;
import tools.jackson.databind.cfg.MapperBuilderState;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/** Says how our JSON mappers differ from fabric8's. */
public final class Mappers {

  /** Takes all that the scanner accepts; Jackson's defaults stop at 500 levels. */
  private static final JsonFactory DEEP =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(1000)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .streamWriteConstraints(StreamWriteConstraints.builder().maxNestingDepth(1000).build())
          .build();

  /** Reads a whole object as a tree or as tokens. It binds none of the application's classes. */
  public static final JsonMapper TREES = new JsonMapper(DEEP);

  /**
   * Like {@link #TREES}, for JSON with managed fields. Some of their names contain a UID, and
   * Jackson would copy its table of known names for each, which doubles the time.
   */
  public static final JsonMapper MANAGED_TREES =
      new JsonMapper(
          DEEP.rebuild().disable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES).build());

  /** This getter is fabric8's only way to the mapper, with its modules and mix-ins. */
  public static final Method MAPPER_GETTER =
      requireNonNull(ReflectionUtils.findMethod(KubernetesSerialization.class, "getMapper"));

  private Mappers() {}

  /** Returns fabric8's serialization, with our rules for the application's classes. */
  public static KubernetesSerialization defaultSerialization() {
    return new KubernetesSerialization() {
      @Override
      protected ObjectMapper configureMapper(ObjectMapper mapper) {
        return forOwnClasses(super.configureMapper(mapper));
      }
    };
  }

  /**
   * Returns the serialization for our clients. The application's bean is taken as it is, unless it
   * would write Kotlin's properties under other names than the informers read.
   */
  public static KubernetesSerialization forClient(@Nullable KubernetesSerialization bean) {
    if (bean == null) {
      return defaultSerialization();
    } else if (Kotlin.isKnownTo(mapperOf(bean)) || Kotlin.module().isEmpty()) {
      return bean;
    }
    // The bean's mapper goes on using the kinds that are registered with the bean.
    return new KubernetesSerialization() {
      @Override
      protected ObjectMapper configureMapper(ObjectMapper unused) {
        return forOwnClasses(mapperOf(bean));
      }

      @Override
      public Class<? extends KubernetesResource> getRegisteredKubernetesResource(
          String apiVersion, String kind) {
        return bean.getRegisteredKubernetesResource(apiVersion, kind);
      }

      @Override
      public void registerKubernetesResource(Class<? extends KubernetesResource> model) {
        bean.registerKubernetesResource(model);
      }

      @Override
      public void registerKubernetesResource(
          String apiVersion, String kind, Class<? extends KubernetesResource> model) {
        bean.registerKubernetesResource(apiVersion, kind, model);
      }
    };
  }

  /** Returns a mapper for informers and runs, with the serialization's modules and mix-ins. */
  static ObjectMapper forBinding(KubernetesSerialization serialization) {
    return builderForBinding(serialization).build();
  }

  private static DeepBuilder builderForBinding(KubernetesSerialization serialization) {
    DeepBuilder builder =
        new DeepBuilder(forOwnClasses(mapperOf(serialization)).rebuild().saveStateApplyModules());
    return builder
        .annotationIntrospector(
            AnnotationIntrospector.pair(builder.annotationIntrospector(), new EmbeddedObjects()))
        .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
        // Otherwise 1.5 is read as 1, and a subtype that the class does not know as null.
        .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
        .enable(DeserializationFeature.FAIL_ON_INVALID_SUBTYPE);
  }

  private static ObjectMapper mapperOf(KubernetesSerialization serialization) {
    ReflectionUtils.makeAccessible(MAPPER_GETTER);
    return (ObjectMapper)
        requireNonNull(ReflectionUtils.invokeMethod(MAPPER_GETTER, serialization));
  }

  /** Returns a mapper that leaves out no field but one that is null. */
  static ObjectMapper withEmptyValues(KubernetesSerialization serialization) {
    DeepBuilder builder = builderForBinding(serialization);
    AnnotationIntrospector including =
        new NopAnnotationIntrospector() {
          @Override
          public JsonInclude.Value findPropertyInclusion(MapperConfig<?> config, Annotated member) {
            return JsonInclude.Value.construct(
                JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS);
          }
        };
    return builder
        .annotationIntrospector(
            AnnotationIntrospector.pair(including, builder.annotationIntrospector()))
        .build();
  }

  private static ObjectMapper forOwnClasses(ObjectMapper mapper) {
    MapperBuilder<?, ?> builder = mapper.rebuild();
    builder
        .annotationIntrospector(new AsDeclared(builder.annotationIntrospector()))
        // Binds an immutable class by its constructor. One that also has a constructor without
        // parameters is made with that, so that its fields' initializers apply.
        .enable(MapperFeature.DETECT_PARAMETER_NAMES)
        .constructorDetector(
            mapper
                .deserializationConfig()
                .getConstructorDetector()
                .withAllowImplicitWithDefaultConstructor(false))
        .addModule(new OneValueConstructors())
        // Kubernetes leaves out a zero and a false.
        .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
        .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS);
    if (!Kotlin.isKnownTo(mapper)) {
      Kotlin.module().ifPresent(builder::addModule);
    }
    return builder.build();
  }

  /** Jackson's own builders cannot give an existing mapper other limits. */
  private static final class DeepBuilder extends MapperBuilder<ObjectMapper, DeepBuilder> {
    DeepBuilder(MapperBuilderState state) {
      super(state);
    }

    @Override
    public TokenStreamFactory streamFactory() {
      return DEEP;
    }

    @Override
    public ObjectMapper build() {
      return new ObjectMapper(this) {};
    }

    @Override
    protected MapperBuilderState _saveState() {
      return new MapperBuilderState(this) {
        @Override
        protected Object readResolve() {
          return new DeepBuilder(this).build();
        }
      };
    }
  }
}
