package io.github.kubeinformer.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapProjection;
import io.fabric8.kubernetes.api.model.ConfigMapVolumeSource;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.ResourceKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import org.springframework.util.DigestUtils;

/**
 * Restarts a Deployment when a ConfigMap that it mounts changes, by recording a hash of them in its
 * pod template. Only Deployments that opt in are touched.
 *
 * <p>Both handlers compare states rather than react to events, so a repeated call or a new leader
 * does no harm.
 */
@Component
class ConfigRestarter {

  static final String OPT_IN = "sample.kubeinformer.github.io/restart-on-config-change";
  static final String HASH = "sample.kubeinformer.github.io/config-hash";

  private static final Logger log = LoggerFactory.getLogger(ConfigRestarter.class);

  private final KubernetesClient client;
  private final Informer<Deployment> deployments;
  private final Informer<ConfigMap> configMaps;

  ConfigRestarter(
      KubernetesClient client, Informer<Deployment> deployments, Informer<ConfigMap> configMaps) {
    this.client = client;
    this.deployments = deployments;
    this.configMaps = configMaps;
  }

  @InformerIndex("config-map")
  List<String> mountedConfigMaps(Deployment deployment) {
    return mounted(deployment).stream().map(ResourceKey::toString).toList();
  }

  @InformerHandler(
      leaderOnly = true,
      on = {EventType.ADDED, EventType.UPDATED})
  void configMapChanged(ConfigMap configMap) {
    deployments
        .byIndex("config-map", ResourceKey.of(configMap).toString())
        .forEach(this::deploymentChanged);
  }

  @InformerHandler(
      leaderOnly = true,
      skipStatusUpdates = true,
      on = {EventType.ADDED, EventType.UPDATED})
  synchronized void deploymentChanged(Deployment deployment) {
    // The two handlers run side by side. Hence the lock, and a fresh read once it is held.
    deployments.get(ResourceKey.of(deployment)).ifPresent(this::reconcile);
  }

  private void reconcile(Deployment deployment) {
    List<Optional<ConfigMap>> sources = mounted(deployment).stream().map(configMaps::get).toList();
    // New pods could not start without a ConfigMap, so a missing one restarts nothing.
    if (sources.isEmpty() || sources.contains(Optional.<ConfigMap>empty())) {
      return;
    }
    String hash = hash(sources.stream().map(Optional::orElseThrow).toList());
    Map<String, String> recorded =
        deployment.getSpec().getTemplate().getMetadata().getAnnotations();
    if (!hash.equals(recorded.put(HASH, hash))) {
      // The object is our own copy. If it is out of date, the server refuses and the call is
      // retried.
      Deployment written = client.resource(deployment).update();
      log.info("Restarting Deployment {} for its ConfigMaps", ResourceKey.of(deployment));
      deployments.whenSeen(written, Duration.ofSeconds(30)).toCompletableFuture().join();
    }
  }

  /** Gives nothing for a Deployment that has not opted in. */
  private static List<ResourceKey> mounted(Deployment deployment) {
    if (!"true".equals(deployment.getMetadata().getAnnotations().get(OPT_IN))) {
      return List.of();
    }
    return deployment.getSpec().getTemplate().getSpec().getVolumes().stream()
        .flatMap(ConfigRestarter::configMapsOf)
        .map(name -> new ResourceKey(deployment.getMetadata().getNamespace(), name))
        .sorted()
        .distinct()
        .toList();
  }

  private static Stream<String> configMapsOf(Volume volume) {
    Stream<String> projected =
        Stream.ofNullable(volume.getProjected())
            .flatMap(source -> source.getSources().stream())
            .flatMap(source -> Stream.ofNullable(source.getConfigMap()))
            .map(ConfigMapProjection::getName);
    return Stream.concat(
        Stream.ofNullable(volume.getConfigMap()).map(ConfigMapVolumeSource::getName), projected);
  }

  private String hash(List<ConfigMap> sources) {
    List<List<Map<String, String>>> content =
        sources.stream()
            .map(
                source ->
                    List.<Map<String, String>>of(
                        new TreeMap<>(source.getData()), new TreeMap<>(source.getBinaryData())))
            .toList();
    return DigestUtils.md5DigestAsHex(
        client.getKubernetesSerialization().asJson(content).getBytes(UTF_8));
  }
}
