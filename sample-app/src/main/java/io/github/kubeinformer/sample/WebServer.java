package io.github.kubeinformer.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import org.springframework.util.DigestUtils;

/** The children of a {@link Site}, as they should be. */
final class WebServer {

  static final String CERTIFICATE = "sample.kubeinformer.github.io/certificate";

  private static final String CONFIGURATION =
      """
      server {
        listen 8443 ssl;
        ssl_certificate /tls/tls.crt;
        ssl_certificate_key /tls/tls.key;
        root /etc/nginx/conf.d;
      }
      """;

  private WebServer() {}

  static ConfigMap files(Site site) {
    return new ConfigMapBuilder()
        .withMetadata(metadata(site))
        .addToData("site.conf", CONFIGURATION)
        .addToData("index.html", site.getSpec().page())
        .build();
  }

  /** nginx reads its certificate once, so a new one has to change the pods' template. */
  static Deployment deployment(Site site, String certificate) {
    ObjectMeta metadata = metadata(site);
    return new DeploymentBuilder()
        .withMetadata(metadata)
        .withNewSpec()
        .withNewSelector()
        .withMatchLabels(metadata.getLabels())
        .endSelector()
        .withTemplate(
            new PodTemplateSpecBuilder()
                .withNewMetadata()
                .withLabels(metadata.getLabels())
                .addToAnnotations(
                    CERTIFICATE, DigestUtils.md5DigestAsHex(certificate.getBytes(UTF_8)))
                .endMetadata()
                .withSpec(pod(metadata.getName(), site.getSpec().tlsSecret()))
                .build())
        .endSpec()
        .build();
  }

  /** The informers of the children select by the first label. */
  private static ObjectMeta metadata(Site site) {
    return new ObjectMetaBuilder()
        .withName(site.getMetadata().getName() + "-site")
        .addToLabels("app.kubernetes.io/managed-by", "informer-sample")
        .addToLabels("app.kubernetes.io/instance", site.getMetadata().getName())
        .build();
  }

  private static PodSpec pod(String files, String secret) {
    return new PodSpecBuilder()
        .withContainers(
            new ContainerBuilder()
                .withName("nginx")
                .withImage("nginxinc/nginx-unprivileged:stable-alpine")
                .withVolumeMounts(mount("files", "/etc/nginx/conf.d"), mount("tls", "/tls"))
                .build())
        .withVolumes(
            new VolumeBuilder()
                .withName("files")
                .withNewConfigMap()
                .withName(files)
                .endConfigMap()
                .build(),
            new VolumeBuilder()
                .withName("tls")
                .withNewSecret()
                .withSecretName(secret)
                .endSecret()
                .build())
        .build();
  }

  private static VolumeMount mount(String volume, String path) {
    return new VolumeMountBuilder().withName(volume).withMountPath(path).build();
  }
}
