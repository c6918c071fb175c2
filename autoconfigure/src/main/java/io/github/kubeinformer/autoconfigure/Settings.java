package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.delivery.HandlerLimits;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.watch.protocol.WatchLength;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;

/**
 * The settings under {@code informers}, checked.
 *
 * @param application spring.application.name, or empty
 * @param startupTimeout zero if start-up does not wait
 */
record Settings(
    String application,
    List<Definition> informers,
    Duration startupTimeout,
    WatchLength watchLength,
    LeaseSettings lease,
    HandlerLimits handlers,
    Section client,
    ClusterSettings clusters) {

  /**
   * The keys directly below {@code informers}. Each component declares a key to {@link
   * SettingsNormalizer} and, through Boot's metadata generator, to IDEs. A record is a section, and
   * a map of records has one section for each name. Those components only declare keys, and are
   * null after binding, because each {@link Section} is bound when it is needed.
   *
   * @param enabled Whether to make the informers, their handlers and the client.
   * @param startupTimeout How long to wait for the informers to sync before runners run. Start-up
   *     fails at the limit. 0 does not wait.
   * @param longestWatch How long a watch lasts at most. Longer ones write fewer audit records, and
   *     are slower to show a dead connection or revoked rights.
   * @param watch The informers, by bean name.
   * @param defaults What applies to each informer that does not say otherwise.
   * @param handlers What applies to all handlers and reconcilers.
   * @param client How to reach the API server, if the application has no KubernetesClient bean.
   * @param clusters Other clusters than the application's own, by name, each with the keys of a
   *     client.
   * @param clusterSecrets Clusters that Secrets describe.
   * @param leaderElection The Lease of leader-only handlers, and the name and timing of those of
   *     shards.
   * @param sharding How sharded work is cut.
   */
  @ConfigurationProperties("informers")
  record Properties(
      @DefaultValue("true") boolean enabled,
      @DefaultValue("0") Duration startupTimeout,
      @DefaultValue("20s") Duration longestWatch,
      @Key.MapOf(values = "informers", example = "informers:\n  watch:\n    pods:")
          Map<String, WatchProperties> watch,
      @NestedConfigurationProperty WatchProperties.Defaults defaults,
      @NestedConfigurationProperty HandlerProperties handlers,
      @NestedConfigurationProperty ClientProperties client,
      @Key.MapOf(
              values = "clusters",
              example = "informers:\n  clusters:\n    west: {context: west}")
          Map<String, ClientProperties> clusters,
      @NestedConfigurationProperty ClusterSettings.SecretProperties clusterSecrets,
      @NestedConfigurationProperty LeaderElectionProperties leaderElection,
      @NestedConfigurationProperty ShardingProperties sharding) {}

  static Settings read(Environment environment) {
    Section root = SettingsNormalizer.normalize(environment);
    Properties top = root.bind(Properties.class);
    ClusterSettings clusters =
        ClusterSettings.read(
            root.section("clusters").sections(),
            root.section("cluster-secrets"),
            root.section("watch").sections().keySet());
    String application = environment.getProperty("spring.application.name", "").strip();
    return new Settings(
        application,
        WatchProperties.read(
            root.section("watch").sections(), root.section("defaults"), clusters.names()),
        top.startupTimeout(),
        ConfigurationException.at(
            root.name("longest-watch"), () -> new WatchLength(top.longestWatch())),
        LeaderElectionProperties.read(
            root.section("leader-election"),
            application,
            ShardingProperties.read(root.section("sharding"))),
        HandlerProperties.read(root.section("handlers")),
        root.section("client"),
        clusters);
  }
}
