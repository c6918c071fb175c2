package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.engine.ClusterSecrets;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.watch.Clusters;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The checked settings of the clusters other than the application's own.
 *
 * @param named the connection settings of each cluster, by its name
 * @param secrets which Secrets are clusters
 */
record ClusterSettings(Map<String, Section> named, Optional<ClusterSecrets.Choice> secrets) {
  /**
   * The keys under {@code informers.cluster-secrets}.
   *
   * @param labelSelector Label selector of the Secrets that each hold a cluster's kubeconfig. If it
   *     requires cluster.x-k8s.io/cluster-name, only Cluster API's kubeconfigs are taken.
   * @param namespaces Namespaces of the Secrets, with one watch each. By default, the application's
   *     own.
   * @param allNamespaces Whether to take Secrets from all namespaces.
   * @param namespaceSelector Label selector of the namespaces to take Secrets from.
   */
  record SecretProperties(
      @Nullable String labelSelector,
      @DefaultValue List<String> namespaces,
      boolean allNamespaces,
      @Nullable String namespaceSelector) {}

  /** {@code informers} are the names of the declared informers. */
  static ClusterSettings read(Map<String, Section> named, Section secrets, Set<String> informers) {
    named.forEach(ClusterSettings::check);
    Optional<LabelSelector> selector = secrets.parse("label-selector", LabelSelector::parse);
    SecretProperties keys = secrets.bind(SecretProperties.class);
    Scope scope =
        WatchProperties.scope(
                secrets, keys.namespaces(), keys.allNamespaces(), keys.namespaceSelector())
            .orElseThrow();
    if (selector.isEmpty() && !(scope instanceof Scope.Own)) {
      throw new ConfigurationException(
          Text.printable(secrets.prefix)
              + " says where the Secrets are, but not which of them are clusters.",
          "Set "
              + secrets.name("label-selector")
              + ", for Cluster API to cluster.x-k8s.io/cluster-name.");
    } else if (selector.isPresent() && informers.contains(ClusterSecrets.INFORMER)) {
      throw new ConfigurationException(
          "informers.watch."
              + ClusterSecrets.INFORMER
              + " has the name of the informer that "
              + secrets.name("label-selector")
              + " opens.",
          "Choose another name.");
    }
    return new ClusterSettings(
        named, selector.map(labels -> new ClusterSecrets.Choice(labels, scope)));
  }

  /** Returns the names that an informer may refer to. */
  Set<String> names() {
    Set<String> names = new TreeSet<>(named.keySet());
    names.add(ObjectId.LOCAL);
    return names;
  }

  private static void check(String name, Section cluster) {
    String place = Text.printable(cluster.prefix);
    if (Text.relaxed(ConfigurationException.at(place, () -> Clusters.checkName(name)))
        .equals(ObjectId.LOCAL)) {
      throw new ConfigurationException(
          place + " has the name of the application's own cluster.",
          "Set that up under informers.client, or choose another name.");
    } else if (Stream.of("kubeconfig", "context", "master-url")
        .allMatch(key -> cluster.text(key).isEmpty())) {
      throw new ConfigurationException(
          place + " does not say where the cluster is.",
          "Set its kubeconfig, context or master-url.");
    }
  }
}
