package io.github.kubeinformer.internal.embedded;

import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.testcluster.Catalog;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * How the real server treats one resource. A custom one with no CRD is taken to have a status
 * subresource, as nearly all have.
 *
 * @param definition the spec of its CRD, or a missing node
 */
record Traits(ResourceType type, JsonNode definition) {
  private static final Set<String> WITH_STATUS =
      words(
          """
          APIService CertificateSigningRequest CronJob CustomResourceDefinition DaemonSet Deployment
          FlowSchema HorizontalPodAutoscaler Ingress Job Namespace Node PersistentVolume
          PersistentVolumeClaim Pod PodDisruptionBudget PriorityLevelConfiguration ReplicaSet
          ReplicationController ResourceClaim ResourceQuota Service ServiceCIDR StatefulSet
          ValidatingAdmissionPolicy VolumeAttachment
          """);

  private static final Set<String> WITH_GENERATION =
      words(
          """
          CronJob CustomResourceDefinition DaemonSet Deployment DeviceClass EndpointSlice FlowSchema
          Ingress IngressClass Job MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
          MutatingWebhookConfiguration NetworkPolicy Pod PodDisruptionBudget PodTemplate
          PriorityClass PriorityLevelConfiguration ReplicaSet ReplicationController ResourceSlice
          StatefulSet ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
          ValidatingWebhookConfiguration
          """);

  private static final Set<String> WITH_SCALE =
      words("Deployment ReplicaSet ReplicationController StatefulSet");

  /** Fields whose name in a selector is not their path are left to the real server. */
  private static final Map<String, Set<String>> SELECTABLE =
      Map.of(
          "certificatesigningrequests.certificates.k8s.io", words("spec.signerName"),
          "events",
              words(
                  """
                  involvedObject.apiVersion involvedObject.fieldPath involvedObject.kind
                  involvedObject.name involvedObject.namespace involvedObject.resourceVersion
                  involvedObject.uid reason reportingComponent type
                  """),
          "events.events.k8s.io",
              words(
                  """
                  regarding.apiVersion regarding.fieldPath regarding.kind regarding.name
                  regarding.namespace regarding.resourceVersion regarding.uid reason
                  reportingController type
                  """),
          "namespaces", words("status.phase"),
          "nodes", words("spec.unschedulable"),
          "pods",
              words(
                  """
                  spec.hostNetwork spec.nodeName spec.restartPolicy spec.schedulerName
                  spec.serviceAccountName status.nominatedNodeName status.phase status.podIP
                  """),
          "resourceslices.resource.k8s.io", words("spec.driver spec.nodeName"),
          "secrets", words("type"),
          "services", words("spec.clusterIP spec.type"));

  static Set<String> words(String text) {
    return Set.of(StringUtils.tokenizeToStringArray(text, " \n"));
  }

  boolean isBuiltIn() {
    return Catalog.isBuiltIn(type);
  }

  boolean is(String builtInKind) {
    return isBuiltIn() && type.kind().equals(builtInKind);
  }

  boolean hasStatus() {
    return isBuiltIn()
        ? WITH_STATUS.contains(type.kind())
        : definition.isMissingNode() || version().at("/subresources/status").isObject();
  }

  boolean hasGeneration() {
    return !isBuiltIn() || WITH_GENERATION.contains(type.kind());
  }

  /** Returns the part of an object in which a change makes a new generation. */
  JsonNode intent(ObjectNode object) {
    ObjectNode intent = object.deepCopy().without(List.of("apiVersion", "metadata"));
    if (is("Deployment")) {
      intent.set("annotations", object.at("/metadata/annotations"));
    } else if (is("EndpointSlice")) {
      intent.set("labels", object.at("/metadata/labels"));
    }
    return hasStatus() ? intent.without("status") : intent;
  }

  /** Returns where its scale is, in the form of a CRD, or a missing node if it has none. */
  JsonNode scale() {
    return isBuiltIn() && WITH_SCALE.contains(type.kind())
        ? JsonMapper.shared()
            .createObjectNode()
            .put("specReplicasPath", ".spec.replicas")
            .put("statusReplicasPath", ".status.replicas")
            .put("labelSelectorPath", ".spec.selector")
        : version().at("/subresources/scale");
  }

  boolean isSelectable(String field) {
    return List.of("metadata.name", "metadata.namespace").contains(field)
        || (isBuiltIn()
            ? SELECTABLE.getOrDefault(type.toString(), Set.of()).contains(field)
            : definition.isMissingNode()
                || version()
                    .path("selectableFields")
                    .valueStream()
                    .anyMatch(it -> it.path("jsonPath").asString("").equals("." + field)));
  }

  /** Tells whether its versions differ in more than their names. */
  boolean needsConversion() {
    return isBuiltIn() || definition.at("/conversion/strategy").asString("").equals("Webhook");
  }

  Shape shape() {
    return new Shape(
        "." + type.kind(), isBuiltIn() ? null : version().at("/schema/openAPIV3Schema"));
  }

  private JsonNode version() {
    return definition
        .path("versions")
        .valueStream()
        .filter(version -> version.path("name").asString("").equals(type.version()))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }
}
