package io.github.kubeinformer.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.springframework.core.io.ByteArrayResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ManifestTest {
  private static List<Manifest.Item> read(String text) {
    return Manifest.read(new ByteArrayResource(text.getBytes(UTF_8)));
  }

  @ParameterizedTest
  @FieldSource("io.github.kubeinformer.internal.manifest.Samples#GOOD")
  void readsWhatKubectlReads(Samples.Good sample) {
    List<JsonNode> specs =
        Manifest.read(new ByteArrayResource(sample.bytes())).stream()
            .map(item -> JsonMapper.shared().readTree(item.json().path("spec").toString()))
            .toList();
    assertThat(specs).containsExactlyElementsOf(Samples.expected(sample));
  }

  @ParameterizedTest
  @FieldSource("io.github.kubeinformer.internal.manifest.Samples#BAD")
  void refusesWhatKubectlRefusesWithTheLineAndNoContent(Samples.Bad sample) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(sample.text()))
        .withMessageContaining(sample.message())
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  @Test
  void builtInKindsGetTheirClassAndMayHaveNumbersForQuantities() {
    assertThat(
            read(
                """
                apiVersion: apps/v1
                kind: Deployment
                metadata: {name: a, creationTimestamp: null}
                spec:
                  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 25%}}
                  template: {spec: {containers: [{name: a, resources: {limits: {cpu: 0.5, memory: 1Gi}}}]}}
                """))
        .singleElement()
        .returns(Deployment.class, Manifest.Item::model);
  }

  @Test
  void fieldsThatTakeSeveralFormsPass() {
    assertThat(
            read(
                """
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata: {name: a}
                spec:
                  versions:
                    - schema:
                        openAPIV3Schema:
                          properties:
                            a: {additionalProperties: true, default: {b: [1]}, nullable: true}
                            b: {items: {enum: [1, a, null], minimum: 1}, maxItems: 2}
                            c: {anyOf: [{type: integer}], x-kubernetes-int-or-string: true}
                status: {storedVersions: null}
                ---
                {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: a}, revision: 1, data: {a: 1}}
                ---
                apiVersion: coordination.k8s.io/v1
                kind: Lease
                metadata: {name: a, managedFields: [{fieldsV1: {"f:spec": {}}}]}
                spec: {renewTime: 2031-05-06T07:08:09.000000Z}
                """))
        .hasSize(3);
  }

  @Test
  void fileWithNoObjectOrInAnotherEncodingIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read("# none\n"))
        .withMessageContaining("no object");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                Manifest.read(new ByteArrayResource(new byte[] {'a', ':', ' ', (byte) 0xe9, '\n'})))
        .withMessageContaining("UTF-8");
  }
}
