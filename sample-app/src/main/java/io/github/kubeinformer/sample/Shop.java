package io.github.kubeinformer.sample;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.apps.DeploymentSpecBuilder;
import io.fabric8.kubernetes.api.model.discovery.v1.Endpoint;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointBuilder;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointConditionsBuilder;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSliceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Comparator;
import java.util.List;
import org.springframework.scheduling.annotation.Scheduled;

/** Plays the controllers and kubelets of a small web shop, whose pods keep being replaced. */
class Shop {

  private static final String NAMESPACE = "shop";
  private static final List<String> SERVICES = List.of("cart", "search", "checkout");
  private static final int REPLICAS = 3;

  private final KubernetesClient client;
  private int podsMade;
  private int ticks;

  Shop(KubernetesClient client) {
    this.client = client;
    for (String service : SERVICES) {
      for (int i = 0; i < REPLICAS; i++) {
        createPod(service, "Running");
      }
      client.resource(slice(service)).create();
    }
    client.resource(cartConfig()).create();
    client.resource(cartDeployment()).create();
  }

  /** Takes turns: replaces a Service's oldest pod with a pending one, and then starts that one. */
  @Scheduled(fixedDelayString = "${sample.tick:2s}", initialDelayString = "${sample.tick:2s}")
  synchronized void tick() {
    String service = SERVICES.get(ticks / 2 % SERVICES.size());
    List<Pod> pods = podsOf(service);
    if (ticks++ % 2 == 0) {
      client.resource(pods.get(0)).delete();
      createPod(service, "Pending");
    } else {
      Pod newest = pods.get(pods.size() - 1);
      newest.getStatus().setPhase("Running");
      client.resource(newest).update();
    }
    client.resource(slice(service)).update();
    if (ticks % 10 == 0) {
      client.resource(cartConfig()).update();
    }
  }

  private List<Pod> podsOf(String service) {
    return client.pods().inNamespace(NAMESPACE).withLabel("app", service).list().getItems().stream()
        .sorted(Comparator.comparing(pod -> pod.getMetadata().getName()))
        .toList();
  }

  private void createPod(String service, String phase) {
    int number = ++podsMade;
    client
        .resource(
            new PodBuilder()
                .withMetadata(
                    metadata("%s-%06d".formatted(service, number))
                        .addToLabels("app", service)
                        .build())
                .withSpec(new PodSpecBuilder().withNodeName("node-" + number % 2).build())
                .withStatus(
                    new PodStatusBuilder()
                        .withPhase(phase)
                        .withPodIP("192.0.2." + (number % 250 + 1))
                        .build())
                .build())
        .create();
  }

  private EndpointSlice slice(String service) {
    return new EndpointSliceBuilder()
        .withMetadata(
            metadata(service + "-1").addToLabels("kubernetes.io/service-name", service).build())
        .withAddressType("IPv4")
        .withEndpoints(podsOf(service).stream().map(Shop::endpoint).toList())
        .build();
  }

  private static Endpoint endpoint(Pod pod) {
    return new EndpointBuilder()
        .withAddresses(pod.getStatus().getPodIP())
        .withConditions(
            new EndpointConditionsBuilder()
                .withReady(pod.getStatus().getPhase().equals("Running"))
                .build())
        .build();
  }

  private ConfigMap cartConfig() {
    return new ConfigMapBuilder()
        .withMetadata(metadata("cart").build())
        .addToData("offer", "offer-" + ticks)
        .build();
  }

  private static Deployment cartDeployment() {
    PodTemplateSpec template =
        new PodTemplateSpecBuilder()
            .withMetadata(new ObjectMetaBuilder().addToLabels("app", "cart").build())
            .withSpec(
                new PodSpecBuilder()
                    .addToVolumes(
                        new VolumeBuilder()
                            .withName("config")
                            .withNewConfigMap()
                            .withName("cart")
                            .endConfigMap()
                            .build())
                    .build())
            .build();
    return new DeploymentBuilder()
        .withMetadata(metadata("cart").addToAnnotations(ConfigRestarter.OPT_IN, "true").build())
        .withSpec(new DeploymentSpecBuilder().withTemplate(template).build())
        .build();
  }

  private static ObjectMetaBuilder metadata(String name) {
    return new ObjectMetaBuilder().withNamespace(NAMESPACE).withName(name);
  }
}
