package io.github.kubeinformer.sample;

import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentStatusBuilder;
import io.fabric8.kubernetes.api.model.discovery.v1.Endpoint;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointBuilder;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointConditionsBuilder;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSliceBuilder;
import io.github.kubeinformer.test.EmbeddedCluster;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.springframework.scheduling.annotation.Scheduled;

/** Plays the controllers and kubelets of a small web shop, whose pods keep being replaced. */
class Shop {

  private static final String NAMESPACE = "shop";
  private static final List<String> SERVICES = List.of("cart", "search", "checkout");
  private static final int REPLICAS = 3;

  private final EmbeddedCluster cluster;
  private int podsMade;
  private int ticks;

  Shop(EmbeddedCluster cluster) {
    this.cluster = cluster;
  }

  /** Takes turns: replaces a Service's oldest pod with a pending one, and then starts that one. */
  @Scheduled(fixedDelayString = "${sample.tick:2s}")
  synchronized void tick() {
    if (ticks == 0) {
      open();
    }
    String service = SERVICES.get(ticks / 2 % SERVICES.size());
    List<Pod> pods = podsOf(service);
    if (ticks % 2 == 0) {
      cluster.delete(pods.get(0));
      createPod(service, "Pending");
    } else {
      Pod newest = pods.get(pods.size() - 1);
      newest.getStatus().setPhase("Running");
      cluster.apply(newest);
    }
    cluster.apply(slice(service));
    rollOut();
    if (ticks++ % 10 == 0) {
      renewCertificate();
    }
    // The clock of retries stands still in an embedded cluster.
    cluster.advance(Duration.ofSeconds(2));
  }

  private void open() {
    for (String service : SERVICES) {
      for (int i = 0; i < REPLICAS; i++) {
        createPod(service, "Running");
      }
      cluster.apply(
          new ServiceBuilder()
              .withMetadata(metadata(service).build())
              .withNewSpec()
              .withClusterIP("None")
              .endSpec()
              .build());
      cluster.apply(slice(service));
    }
    Site site = new Site();
    site.setMetadata(metadata("front").build());
    site.setSpec(new Site.Spec("shop.example", "<h1>Socks</h1>", "front-tls"));
    cluster.apply(site);
  }

  private List<Pod> podsOf(String service) {
    return cluster
        .client()
        .pods()
        .inNamespace(NAMESPACE)
        .withLabel("app", service)
        .list()
        .getItems()
        .stream()
        .sorted(Comparator.comparing(pod -> pod.getMetadata().getName()))
        .toList();
  }

  private void createPod(String service, String phase) {
    int number = ++podsMade;
    cluster.apply(
        new PodBuilder()
            .withMetadata(
                metadata("%s-%06d".formatted(service, number)).addToLabels("app", service).build())
            .withSpec(
                new PodSpecBuilder()
                    .withNodeName("node-" + number % 2)
                    .addNewContainer()
                    .withName(service)
                    .withImage(service)
                    .endContainer()
                    .build())
            .withStatus(
                new PodStatusBuilder()
                    .withPhase(phase)
                    .withPodIP("192.0.2." + (number % 250 + 1))
                    .build())
            .build());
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

  private void renewCertificate() {
    cluster.apply(
        new SecretBuilder()
            .withMetadata(metadata("front-tls").build())
            .withType("kubernetes.io/tls")
            .addToStringData("tls.crt", "certificate " + ticks)
            .addToStringData("tls.key", "none")
            .build());
  }

  private void rollOut() {
    for (Deployment deployment :
        cluster.client().apps().deployments().inNamespace(NAMESPACE).list().getItems()) {
      deployment.setStatus(
          new DeploymentStatusBuilder()
              .withObservedGeneration(deployment.getMetadata().getGeneration())
              .withReplicas(1)
              .withReadyReplicas(1)
              .withAvailableReplicas(1)
              .withUpdatedReplicas(1)
              .addNewCondition()
              .withType("Available")
              .withStatus("True")
              .endCondition()
              .addNewCondition()
              .withType("Progressing")
              .withStatus("True")
              .withReason("NewReplicaSetAvailable")
              .endCondition()
              .build());
      cluster.client().resource(deployment).updateStatus();
    }
  }

  private static ObjectMetaBuilder metadata(String name) {
    return new ObjectMetaBuilder().withNamespace(NAMESPACE).withName(name);
  }
}
