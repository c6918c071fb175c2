package io.github.kubeinformer.testing;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** Objects to write to a server. */
public final class Samples {

  private Samples() {}

  public static ConfigMap configMap(String namespace, String name, String value) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withNamespace(namespace)
        .withName(name)
        .endMetadata()
        .addToData("value", value)
        .build();
  }

  /** Text that takes at least so many bytes on the wire, even in a gzipped list. */
  public static String noise(int seed, int bytes) {
    byte[] random = new byte[bytes];
    new Random(seed).nextBytes(random);
    return Base64.getEncoder().encodeToString(random);
  }

  public static <T extends HasMetadata> T labelled(T object, Map<String, String> labels) {
    object.getMetadata().setLabels(labels);
    return object;
  }

  /** A namespaced CRD that accepts any content, and stores the last of the served versions. */
  public static HasMetadata crd(String kind, String group, String... versions) {
    return crd("Namespaced", kind, group, List.of(versions));
  }

  public static HasMetadata crd(String scope, String kind, String group, List<String> versions) {
    String plural = kind.toLowerCase(Locale.ROOT) + "s";
    String served =
        versions.stream()
            .map(
                version ->
                    Wire.json(
                        "{'name':'%s','served':%b,'storage':%b,'subresources':{'status':{}},'schema':{'openAPIV3Schema':{'type':'object','x-kubernetes-preserve-unknown-fields':true}}}",
                        version.replace("-", ""),
                        !version.startsWith("-"),
                        version.equals(versions.get(versions.size() - 1))))
            .collect(Collectors.joining(","));
    return new KubernetesSerialization()
        .unmarshal(
            Wire.json(
                "{'apiVersion':'apiextensions.k8s.io/v1','kind':'CustomResourceDefinition','metadata':{'name':'%s.%s'},'spec':{'group':'%s','scope':'%s','names':{'kind':'%s','plural':'%s'},'versions':[%s]}}",
                plural, group, group, scope, kind, plural, served),
            io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition.class);
  }

  public static ServiceAccount account(String namespace, String name) {
    return new ServiceAccountBuilder()
        .withNewMetadata()
        .withNamespace(namespace)
        .withName(name)
        .endMetadata()
        .build();
  }

  /** Takes the fields of its one cluster and its one user, in flow style. */
  public static String kubeconfig(String cluster, String user) {
    return """
    current-context: x
    contexts: [{name: x, context: {cluster: c, user: u}}]
    clusters: [{name: c, cluster: {%s}}]
    users: [{name: u, user: {%s}}]
    """
        .formatted(cluster, user);
  }

  public static Secret secret(String namespace, String name, String key, String value) {
    return new SecretBuilder()
        .withNewMetadata()
        .withNamespace(namespace)
        .withName(name)
        .endMetadata()
        .addToStringData(key, value)
        .build();
  }

  public static GenericKubernetesResource generic(
      String apiVersion, String kind, String namespace, String name) {
    GenericKubernetesResource object = new GenericKubernetesResource();
    object.setApiVersion(apiVersion);
    object.setKind(kind);
    object.setMetadata(new ObjectMetaBuilder().withNamespace(namespace).withName(name).build());
    return object;
  }

  /** One that the selector "cluster" picks. */
  public static Secret clusterSecret(String namespace, String name, String kubeconfig) {
    return labelled(secret(namespace, name, "kubeconfig", kubeconfig), Map.of("cluster", "yes"));
  }
}
