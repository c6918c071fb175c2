package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.springframework.beans.factory.BeanFactory;

/**
 * Two replicas with a shard each, and gears: an optional CRD in two clusters, which is watched by
 * namespace selector and by name.
 */
@NullMarked
abstract class CombinationCase extends FleetCase {
  static final int SPEC_BYTES = 4000;

  final String group = ns + ".combined.test";
  final String selector = "combined=" + ns;

  /** The gears that are watched, one in each shard. */
  final List<String> names = List.of(nameInShard(0), nameInShard(1));

  CombinationCase() throws IOException {}

  private String nameInShard(int shard) {
    return IntStream.iterate(0, number -> number + 1)
        .mapToObj(number -> "gear-" + number)
        .filter(name -> ShardSet.shardOf(new ResourceKey(ns, name), 2) == shard)
        .findFirst()
        .orElseThrow();
  }

  /** Returns a replica's settings. Its threads are virtual where Java has those. */
  List<String> replica(List<String> informers) throws IOException {
    List<String> settings =
        settings(
            east("admin"),
            "spring.threads.virtual.enabled=true",
            "informers.longest-watch=20s",
            "informers.sharding.shards=2",
            "informers.leader-election.lease-duration=120s",
            "informers.leader-election.renew-deadline=100s");
    settings.addAll(informers);
    return settings;
  }

  /** Returns the settings of a fleet that has the selector and the names. */
  List<String> declared(String informer, String... more) {
    return Stream.concat(
            Stream.of(
                "all-clusters=true",
                "namespace-selector=" + selector,
                "names=" + String.join(",", names)),
            Stream.of(more))
        .map(key -> "informers.watch." + informer + "." + key)
        .toList();
  }

  /** Waits until each replica has one shard, and returns the name of the gear in each one's. */
  List<String> awaitShares(BeanFactory one, BeanFactory other) {
    // Asking would make a replica stand, so first see that its methods have.
    eventually(() -> assertThat(LOCAL.admin.leases().inNamespace(ns).list().getItems()).hasSize(2));
    eventually(
        () ->
            assertThat(List.of(ownedBy(one), ownedBy(other)))
                .containsExactlyInAnyOrder(names.subList(0, 1), names.subList(1, 2)));
    return List.of(ownedBy(one).get(0), ownedBy(other).get(0));
  }

  private List<String> ownedBy(BeanFactory replica) {
    InformerLeadership leadership = replica.getBean(InformerLeadership.class);
    return names.stream().filter(name -> leadership.owns(new ResourceKey(ns, name))).toList();
  }

  /** Installs the CRD, with the watched gears and one that is called "other". */
  void install(RealCluster cluster) {
    cluster.install(crd("v1"), gear("other", 0));
    names.forEach(name -> cluster.put(gear(name, 1)));
  }

  HasMetadata crd(String version) {
    return Samples.crd("Gear", group, version);
  }

  void select(RealCluster cluster, boolean selected) {
    cluster.label(ns, selected ? Map.of("combined", ns) : Map.of());
  }

  GenericKubernetesResource gear(String name, int step) {
    GenericKubernetesResource gear = Samples.generic(group + "/v1", "Gear", ns, name);
    gear.setAdditionalProperty("spec", Map.of("teeth", Samples.noise(name.hashCode(), SPEC_BYTES)));
    return Samples.labelled(gear, Map.of("step", Integer.toString(step)));
  }
}
