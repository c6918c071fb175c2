package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;

/** A small custom resource, and what both operators make of it. It also runs on fabric8 7. */
@Group("acme.test")
@Version("v1")
@Plural("sites")
public class Site extends CustomResource<Site.Spec, Site.Status> implements Namespaced {
  private static final long serialVersionUID = 1;

  /** What is wanted. */
  public record Spec(String image, int replicas, String greeting) {}

  /** What has been made. */
  public record Status(long observedGeneration, String serverUid) {}

  ConfigMap page() {
    return new ConfigMapBuilder()
        .withMetadata(childMetadata())
        .addToData("index.html", "<h1>" + getSpec().greeting() + "</h1>")
        .build();
  }

  Deployment server() {
    ObjectMeta metadata = childMetadata();
    return new DeploymentBuilder()
        .withMetadata(metadata)
        .withNewSpec()
        .withReplicas(getSpec().replicas())
        .withNewSelector()
        .withMatchLabels(metadata.getLabels())
        .endSelector()
        .withNewTemplate()
        .withNewMetadata()
        .withLabels(metadata.getLabels())
        .endMetadata()
        .withNewSpec()
        .addNewContainer()
        .withName("server")
        .withImage(getSpec().image())
        .addNewPort()
        .withContainerPort(8080)
        .withProtocol("TCP")
        .endPort()
        .addNewVolumeMount()
        .withName("page")
        .withMountPath("/srv")
        .endVolumeMount()
        .endContainer()
        .addNewVolume()
        .withName("page")
        .withNewConfigMap()
        .withName(metadata.getName())
        .endConfigMap()
        .endVolume()
        .endSpec()
        .endTemplate()
        .endSpec()
        .build();
  }

  Status statusWith(Deployment server) {
    return new Status(getMetadata().getGeneration(), server.getMetadata().getUid());
  }

  private ObjectMeta childMetadata() {
    return new ObjectMetaBuilder()
        .withNamespace(getMetadata().getNamespace())
        .withName(getMetadata().getName())
        .addToLabels("site", getMetadata().getName())
        .build();
  }
}
