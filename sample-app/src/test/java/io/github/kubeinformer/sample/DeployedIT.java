package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.FieldValidateable;
import io.github.kubeinformer.controlplane.ControlPlane;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.client.RestClient;

/** The manifests on a real API server, and the application with just the rights that they give. */
class DeployedIT {
  @Test
  void manifestsAreAcceptedAndTheirServiceAccountIsEnough() throws Exception {
    try (ControlPlane plane = new ControlPlane(List.of())) {
      plane.start();
      KubernetesClient admin = plane.admin;
      Consumer<String> apply =
          yaml ->
              admin
                  .resourceList(yaml)
                  .items()
                  .forEach(
                      object -> {
                        if (object instanceof Namespaced
                            && object.getMetadata().getNamespace() == null) {
                          object.getMetadata().setNamespace("default");
                        }
                        admin
                            .resource(object)
                            .fieldValidation(FieldValidateable.Validation.STRICT)
                            .serverSideApply();
                      });
      apply.accept(Files.readString(Path.of("deploy.yaml")));
      apply.accept(Files.readString(Path.of("drains.yaml")));
      apply.accept(ServiceDirectoryTest.SLICE);
      apply.accept(ConfigRestarterTest.DEPLOYMENT.formatted("cart", true));
      apply.accept(ConfigRestarterTest.CONFIG.formatted(1, "socks"));
      String token =
          admin
              .serviceAccounts()
              .inNamespace("informer-sample")
              .withName("informer-sample")
              .tokenRequest()
              .getStatus()
              .getToken();
      Container container =
          admin
              .apps()
              .deployments()
              .inNamespace("informer-sample")
              .withName("informer-sample")
              .get()
              .getSpec()
              .getTemplate()
              .getSpec()
              .getContainers()
              .get(0);

      try (ConfigurableApplicationContext app =
          new SpringApplicationBuilder(SampleApplication.class)
              .profiles("cluster")
              .properties(
                  "server.port=0",
                  "server.address=127.0.0.1",
                  "informers.client.master-url=" + ControlPlane.url(plane.port),
                  "informers.client.ca-cert-file=" + plane.certificate(),
                  "informers.client.namespace=informer-sample",
                  "informers.client.token=" + token)
              .run()) {
        String root = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port");
        Function<String, String> get =
            path -> RestClient.create().get().uri(root + path).retrieve().body(String.class);
        await()
            .atMost(Duration.ofMinutes(1))
            .ignoreExceptions()
            .untilAsserted(
                () -> {
                  assertThat(
                          List.of(
                              container.getStartupProbe(),
                              container.getLivenessProbe(),
                              container.getReadinessProbe()))
                      .allSatisfy(
                          probe ->
                              assertThat(get.apply(probe.getHttpGet().getPath())).contains("UP"));
                  assertThat(get.apply("/services/default/cart"))
                      .isEqualTo("[\"192.0.2.1\",\"192.0.2.3\"]");
                  assertThat(
                          admin
                              .apps()
                              .deployments()
                              .inNamespace("default")
                              .withName("cart")
                              .get()
                              .getSpec()
                              .getTemplate()
                              .getMetadata()
                              .getAnnotations())
                      .containsKey(ConfigRestarter.HASH);
                });
        assertThat(get.apply("/actuator/informers/rbac")).contains("kind: \"ServiceAccount\"");
      }
    }
  }
}
