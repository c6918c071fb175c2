package io.github.kubeinformer.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.internal.client.resource.BuiltIns;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import io.github.kubeinformer.test.shop.ShopApplication;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.ContextConfiguration;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** What the embedded server knows of built-in kinds is what the real one says of them. */
@InformerTest(value = Object.class, realServer = true, properties = "informers.enabled=false")
@ContextConfiguration(classes = ShopApplication.class)
class TablesIT {
  @Autowired EmbeddedCluster cluster;
  private final Set<String> checked = new HashSet<>();

  private JsonNode get(String path) {
    return JsonMapper.shared()
        .readTree(Objects.requireNonNullElse(cluster.client().raw(path), "{}"));
  }

  private static Traits traits(ResourceType type) {
    return new Traits(type, MissingNode.getInstance());
  }

  @Test
  void subresourcesAreThoseOfDiscovery() {
    for (ResourceType type : BuiltIns.types()) {
      String group = "/" + String.join("/", ResourceType.groupPath(type.group(), type.version()));
      List<String> served = get(group).path("resources").findValuesAsString("name");
      if (served.contains(type.plural())) {
        checked.add(type.kind());
        assertThat(List.of(traits(type).hasStatus(), traits(type).scale().isObject()))
            .as(type.kind())
            .containsExactly(
                served.contains(type.plural() + "/status"),
                served.contains(type.plural() + "/scale"));
      }
    }
    assertThat(checked).hasSizeGreaterThan(50);
  }

  @Test
  void listsAndMapsMergeAsTheOpenApiDocumentSays() {
    JsonNode document = get("/openapi/v2");
    // The table does not tell versions apart, and the older of these differs in one reference.
    List<ResourceType> preferred =
        BuiltIns.types().stream()
            .filter(type -> !type.apiVersion().equals("autoscaling/v1"))
            .toList();
    for (JsonNode schema : document.path("definitions")) {
      JsonNode kind = schema.at("/x-kubernetes-group-version-kind/0");
      preferred.stream()
          .filter(
              type ->
                  kind.equals(
                      JsonMapper.shared()
                          .valueToTree(
                              Map.of(
                                  "group",
                                  type.group(),
                                  "version",
                                  type.version(),
                                  "kind",
                                  type.kind()))))
          .forEach(type -> check(document, schema, traits(type).shape()));
    }
    assertThat(checked).contains(".CronJob.spec.jobTemplate.spec.template.spec.containers.env");
  }

  private void check(JsonNode document, JsonNode schema, Shape parent) {
    for (Map.Entry<String, JsonNode> property : schema.path("properties").properties()) {
      Shape shape = parent.field(property.getKey());
      JsonNode field = property.getValue();
      JsonNode type = resolve(document, field);
      checked.add(shape.path());
      if (field.has("items")) {
        Shape declared = new Shape("", field);
        boolean merges = field.path("x-kubernetes-patch-strategy").asString("").contains("merge");
        assertThat(shape.applyKeys()).as(shape.path()).isEqualTo(declared.applyKeys());
        assertThat(shape.strategicKeys())
            .as(shape.path())
            .isEqualTo(
                merges
                    ? List.of(field.path("x-kubernetes-patch-merge-key").asString(Shape.ITSELF))
                    : List.of());
        if (!shape.applyKeys().isEmpty()) {
          check(document, resolve(document, field.path("items")), shape);
        }
      } else if (type.path("type").asString("").equals("object")) {
        boolean atomic =
            new Shape("", field.has("x-kubernetes-map-type") ? field : type).isAtomicObject();
        assertThat(shape.isAtomicObject()).as(shape.path()).isEqualTo(atomic);
        if (!atomic) {
          check(document, type, shape);
        }
      }
    }
  }

  private static JsonNode resolve(JsonNode document, JsonNode field) {
    return field.has("$ref") ? document.at(field.path("$ref").asString().substring(1)) : field;
  }
}
