package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.autoconfigure.actuate.InformerHealthAutoConfiguration;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * One part at a time falls sick, among restarts and hand-overs. All work that does not need that
 * part goes on, and health details name the part. {@code -Dsick.seeds=N} tries more orders.
 *
 * <p>The operator copies each site's number into a ConfigMap. It has sites in two tenants'
 * namespaces, and in a second cluster, which is the same server behind another gateway.
 */
@SideBySide
@Patient
@Order(3)
class SickPartPropertyIT {
  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  /** The name of the sites whose runs also read the Secrets. */
  private static final String READER = "reader";

  @ImportAutoConfiguration(InformerHealthAutoConfiguration.class)
  static class Health {}

  private enum Part {
    WATCH,
    NAMESPACE,
    CLUSTER,
    CALL,
    OBJECT,
    WRITE
  }

  /** What is wrong: the sites that need the sick part, and the text that names it. */
  private record Sickness(Predicate<ResourceKey> needs, String named) {}

  /** A site does not fit this class unless its text is a number. */
  @Group("sites.test")
  @Version("v1")
  @Kind("Site")
  @Plural("sites")
  public static class NumberedSite extends CustomResource<NumberedSite.Spec, Site.State>
      implements Namespaced {
    public record Spec(int text) {}
  }

  private final String ns = CLUSTER.namespace();
  private final String farNamespace = CLUSTER.namespace();
  private final List<String> tenants =
      Stream.generate(() -> CLUSTER.namespace(Map.of("for", ns))).limit(2).toList();
  private final List<ResourceKey> sites =
      Stream.concat(tenants.stream(), Stream.of(farNamespace))
          .flatMap(
              namespace -> Stream.of(READER, "plain").map(name -> new ResourceKey(namespace, name)))
          .toList();

  @AutoClose private final Gateway near = new Gateway(CLUSTER);
  @AutoClose private final Gateway far = new Gateway(CLUSTER);
  private volatile Map<ResourceKey, CompletableFuture<Void>> blocked = Map.of();
  private Set<ResourceKey> misfits = Set.of();
  private Random random;
  private int number;
  @AutoClose private App replica;

  SickPartPropertyIT() throws Exception {}

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("sick.seeds", 1));
  }

  @AfterEach
  void heal() {
    near.heal();
    far.heal();
    blocked.values().forEach(call -> call.complete(null));
    blocked = Map.of();
    misfits = Set.of();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void workThatDoesNotNeedTheSickPartConvergesAndHealthDetailsNameIt(long seed) {
    random = new Random(seed * 7919);
    Site.install(CLUSTER);
    replica = start();
    List<Part> parts = new ArrayList<>(List.of(Part.values()));
    Collections.shuffle(parts, random);
    List<Runnable> upheavals = List.of(this::restart, this::handOver, () -> {});
    int turn = random.nextInt(upheavals.size());

    for (Part part : parts) {
      changeAll();
      awaitConverged("before " + part, any -> true);

      Sickness sickness = sicken(part);
      changeAll();
      upheavals.get(turn++ % upheavals.size()).run();
      // The second round shows that the first has not left healthy work waiting for the sick part.
      for (int round = 0; round < 2; round++) {
        changeAll();
        awaitConverged("with a sick " + part + " " + sickness.named(), sickness.needs().negate());
        eventually(
            () -> assertThat(health()).as("with a sick %s", part).contains(sickness.named()));
      }
      heal();
    }
    changeAll();
    awaitConverged("at the end", any -> true);
  }

  private Sickness sicken(Part part) {
    ResourceKey site = sites.get(random.nextInt(2 * tenants.size()));
    Gateway.Treatment refusal =
        random.nextBoolean() ? Gateway.Treatment.FORBID : Gateway.Treatment.FAIL;
    return switch (part) {
      case WATCH -> {
        near.treat("/secrets", refusal);
        yield new Sickness(key -> key.name().equals(READER), "secrets in namespace '" + ns + "'");
      }
      case NAMESPACE -> {
        near.treat("/namespaces/" + site.namespace() + "/", refusal);
        yield new Sickness(
            key -> key.namespace().equals(site.namespace()),
            "in namespace '" + site.namespace() + "'");
      }
      case CLUSTER -> {
        far.treat("", refusal);
        yield new Sickness(key -> key.namespace().equals(farNamespace), "in cluster 'far'");
      }
      case CALL -> {
        blocked = Map.of(site, new CompletableFuture<>());
        yield new Sickness(site::equals, "The call for '" + site + "' has not returned");
      }
      case OBJECT -> {
        misfits = Set.of(site);
        yield new Sickness(site::equals, "misfitKeys=[" + site + "]");
      }
      case WRITE -> {
        near.treat(
            "PATCH .*/" + site.namespace() + "/configmaps/" + site.name(),
            random.nextBoolean() ? refusal : Gateway.Treatment.HANG);
        yield new Sickness(site::equals, site.toString());
      }
    };
  }

  private App start() {
    App app =
        new App(
                near.connection(ns),
                "spring.application.name=shop",
                "spring.lifecycle.timeout-per-shutdown-phase=3s",
                "informers.leader-election.retry-period=500ms",
                "informers.longest-watch=5s",
                "informers.handlers.longest-retry=2s",
                "informers.clusters.far.master-url=" + far.url(),
                "informers.clusters.far.namespace=" + farNamespace,
                "informers.watch.secrets=",
                "informers.watch.sites.type=" + NumberedSite.class.getName(),
                "informers.watch.sites.namespace-selector=for=" + ns,
                "informers.watch.configmaps.namespace-selector=for=" + ns,
                "informers.watch.far-sites.type=" + NumberedSite.class.getName(),
                "informers.watch.far-sites.cluster=far",
                "informers.watch.far-children.resource=configmaps",
                "informers.watch.far-children.cluster=far")
            .with(Health.class);
    for (String informer : List.of("sites", "far-sites")) {
      app.<NumberedSite>informer(informer)
          .reconcile(
              ReconcilerOptions.defaults().named(informer),
              (site, run) -> {
                ResourceKey key = ResourceKey.of(site);
                // Like a socket read, this ignores interrupts.
                Optional.ofNullable(blocked.get(key)).ifPresent(CompletableFuture::join);
                if (key.name().equals(READER)) {
                  app.informer("secrets").keys();
                }
                run.apply(Samples.configMap(null, key.name(), "" + site.getSpec().text()));
                run.prune(ConfigMap.class);
              });
    }
    return app;
  }

  private void restart() {
    replica.close();
    replica = start();
  }

  private void handOver() {
    App leader = replica;
    replica = start();
    replica.getBean(InformerLeadership.class).isLeader();
    leader.close();
  }

  private void changeAll() {
    number++;
    for (ResourceKey site : sites) {
      String text = (misfits.contains(site) ? "no " : "") + number;
      CLUSTER.admin.resource(Site.of(site.namespace(), site.name(), text)).serverSideApply();
    }
  }

  private void awaitConverged(String when, Predicate<ResourceKey> which) {
    eventually(
        () ->
            assertThat(sites.stream().filter(which).filter(site -> !isConverged(site)))
                .as(() -> "sites that are behind " + when + ", with " + health())
                .isEmpty());
  }

  private boolean isConverged(ResourceKey site) {
    ConfigMap child =
        CLUSTER.admin.configMaps().inNamespace(site.namespace()).withName(site.name()).get();
    return child != null && child.getData().containsValue("" + number);
  }

  private String health() {
    return replica.getBean(HealthIndicator.class).health().getDetails().toString();
  }
}
