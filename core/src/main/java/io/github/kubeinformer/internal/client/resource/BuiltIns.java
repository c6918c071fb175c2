package io.github.kubeinformer.internal.client.resource;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/**
 * The resources that a current cluster serves and that can be watched, each at the version that
 * kubectl picks. A table, because a bean's Java type must be known before any request.
 */
public final class BuiltIns {

  /** Each line: an API version, fabric8's package for it, and then kinds with their short names. */
  private static final String TABLE =
      """
      v1 . ConfigMap:cm Endpoints:ep Event:ev LimitRange:limits Namespace:ns Node:no \
      PersistentVolumeClaim:pvc PersistentVolume:pv Pod:po PodTemplate ReplicationController:rc \
      ResourceQuota:quota Secret ServiceAccount:sa Service:svc
      apps/v1 .apps. ControllerRevision DaemonSet:ds Deployment:deploy ReplicaSet:rs StatefulSet:sts
      admissionregistration.k8s.io/v1 .admissionregistration.v1. MutatingWebhookConfiguration \
      MutatingAdmissionPolicy MutatingAdmissionPolicyBinding ValidatingAdmissionPolicy \
      ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration
      apiextensions.k8s.io/v1 .apiextensions.v1. CustomResourceDefinition:crd:crds
      apiregistration.k8s.io/v1 . APIService
      autoscaling/v2 .autoscaling.v2. HorizontalPodAutoscaler:hpa
      autoscaling/v1 .autoscaling.v1. HorizontalPodAutoscaler:hpa
      batch/v1 .batch.v1. CronJob:cj Job
      certificates.k8s.io/v1 .certificates.v1. CertificateSigningRequest:csr
      coordination.k8s.io/v1 .coordination.v1. Lease
      discovery.k8s.io/v1 .discovery.v1. EndpointSlice
      events.k8s.io/v1 .events.v1. Event:ev
      flowcontrol.apiserver.k8s.io/v1 .flowcontrol.v1. FlowSchema PriorityLevelConfiguration
      networking.k8s.io/v1 .networking.v1. IngressClass Ingress:ing IPAddress:ip \
      NetworkPolicy:netpol ServiceCIDR
      node.k8s.io/v1 .node.v1. RuntimeClass
      policy/v1 .policy.v1. PodDisruptionBudget:pdb
      rbac.authorization.k8s.io/v1 .rbac. ClusterRoleBinding ClusterRole RoleBinding Role
      resource.k8s.io/v1 .resource.v1. DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice
      scheduling.k8s.io/v1 .scheduling.v1. PriorityClass:pc
      storage.k8s.io/v1 .storage. CSIDriver CSINode CSIStorageCapacity StorageClass:sc \
      VolumeAttachment VolumeAttributesClass:vac
      """;

  record Entry(
      String group, String version, String kind, List<String> shortNames, String className) {
    String plural() {
      return io.fabric8.kubernetes.api.Pluralize.toPlural(kind.toLowerCase(Locale.ROOT));
    }

    boolean isCalled(String name) {
      return kind.equalsIgnoreCase(name) || plural().equals(name) || shortNames.contains(name);
    }

    Class<? extends HasMetadata> model() {
      return ClassUtils.resolveClassName(className, HasMetadata.class.getClassLoader())
          .asSubclass(HasMetadata.class);
    }
  }

  /** In order of preference. */
  static final List<Entry> ALL = TABLE.lines().flatMap(BuiltIns::entries).toList();

  private BuiltIns() {}

  /** Loads every model class. */
  public static List<ResourceType> types() {
    return ALL.stream().map(entry -> ResourceType.of(entry.model())).toList();
  }

  public static List<String> shortNamesOf(ResourceType type) {
    return ALL.stream()
        .filter(entry -> entry.group().equals(type.group()) && entry.kind().equals(type.kind()))
        .findFirst()
        .map(Entry::shortNames)
        .orElse(List.of());
  }

  private static Stream<Entry> entries(String line) {
    List<String> words = List.of(line.split(" ", -1));
    int slash = words.get(0).indexOf('/');
    String group = words.get(0).substring(0, Math.max(0, slash));
    String version = words.get(0).substring(slash + 1);
    String modelPackage = HasMetadata.class.getPackageName() + words.get(1);
    return words.stream()
        .skip(2)
        .map(word -> List.of(word.split(":", -1)))
        .map(
            names ->
                new Entry(
                    group,
                    version,
                    names.get(0),
                    names.subList(1, names.size()),
                    modelPackage + names.get(0)));
  }

  /** Tells whether the API server itself defines the kinds of an API group. */
  public static boolean hasGroup(String group) {
    return ALL.stream().anyMatch(entry -> entry.group().equals(group));
  }
}
