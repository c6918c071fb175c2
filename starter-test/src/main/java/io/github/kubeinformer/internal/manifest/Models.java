package io.github.kubeinformer.internal.manifest;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.FieldsV1;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.manifest.Document.Malformed;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.testcluster.Catalog;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.type.LogicalType;

/** Finds an object's class, and refuses what the real server would find unknown or mistyped. */
final class Models {
  private static final KubernetesSerialization CLASSES = new KubernetesSerialization();

  private static final JsonMapper STRICT =
      JsonMapper.builder()
          .annotationIntrospector(new WithoutCatchAll())
          .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .withCoercionConfig(
              LogicalType.Textual,
              text ->
                  text.setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail)
                      .setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                      .setCoercion(CoercionInputShape.Float, CoercionAction.Fail))
          .build();

  /** fabric8's classes take any field that they do not know. */
  private static final class WithoutCatchAll extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1;
    private static final Set<Class<?>> FREE_FORM =
        Set.of(FieldsV1.class, GenericKubernetesResource.class);

    @Override
    public Boolean hasAnySetter(MapperConfig<?> config, Annotated member) {
      return member instanceof AnnotatedMember setter
          && FREE_FORM.contains(setter.getDeclaringClass())
          && Boolean.TRUE.equals(super.hasAnySetter(config, member));
    }
  }

  private Models() {}

  static Class<? extends HasMetadata> check(Document object) {
    JsonNode json = object.json();
    Class<?> found =
        CLASSES.getRegisteredKubernetesResource(
            json.path("apiVersion").asString(), json.path("kind").asString());
    Class<? extends HasMetadata> model =
        found != null && HasMetadata.class.isAssignableFrom(found)
            ? found.asSubclass(HasMetadata.class)
            : GenericKubernetesResource.class;
    boolean builtIn =
        !model.equals(GenericKubernetesResource.class) && Catalog.isBuiltIn(ResourceType.of(model));
    try {
      if (builtIn) {
        STRICT.treeToValue(json, model);
      } else {
        // For a kind that is not built in, only the metadata can be checked.
        STRICT.treeToValue(((ObjectNode) json).deepCopy().retain("metadata"), ConfigMap.class);
      }
      return model;
    } catch (JacksonException misfit) {
      String field =
          misfit.getPath().stream()
              .map(step -> Objects.toString(step.getPropertyName(), "" + step.getIndex()))
              .collect(Collectors.joining("."));
      throw new Malformed(
          object.line(),
          "In this object, the field "
              + Text.quoted(field)
              + (misfit instanceof UnrecognizedPropertyException
                  ? " is unknown."
                  : " has the wrong type. Text that looks like a number or a yes needs quotes."));
    }
  }
}
