package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.cluster.Clusters;
import io.github.kubeinformer.internal.resource.LabelSelector;
import io.github.kubeinformer.internal.resource.ObjectId;
import io.github.kubeinformer.internal.secrets.ClusterSecrets;
import io.github.kubeinformer.internal.text.Mistake;
import io.github.kubeinformer.internal.text.Text;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The other clusters than the application's own, checked.
 *
 * @param named each with the keys of a connection
 * @param secrets the label selector of the Secrets that are clusters
 */
record ClusterSettings(Map<String, Section> named, Optional<String> secrets) {
  /**
   * The keys under {@code informers.cluster-secrets}.
   *
   * @param labelSelector Label selector of the Secrets in the application's namespace that each
   *     hold a cluster's kubeconfig.
   */
  record SecretProperties(@Nullable String labelSelector) {}

  /** The informers are the names of the declared ones. */
  static ClusterSettings read(Map<String, Section> named, Section secrets, Set<String> informers) {
    named.forEach(ClusterSettings::check);
    Optional<String> selector =
        secrets.parse("label-selector", text -> LabelSelector.parse(text).toString());
    if (selector.isPresent() && informers.contains(ClusterSecrets.INFORMER)) {
      throw new Mistake(
          "informers.watch."
              + ClusterSecrets.INFORMER
              + " has the name of the informer that "
              + secrets.name("label-selector")
              + " opens.",
          "Choose another name.");
    }
    return new ClusterSettings(named, selector);
  }

  /** Returns the names that an informer may refer to. */
  Set<String> names() {
    Set<String> names = new TreeSet<>(named.keySet());
    names.add(ObjectId.LOCAL);
    return names;
  }

  private static void check(String name, Section cluster) {
    String place = Text.printable(cluster.prefix);
    if (Text.relaxed(Mistake.at(place, () -> Clusters.checkName(name))).equals(ObjectId.LOCAL)) {
      throw new Mistake(
          place + " has the name of the application's own cluster.",
          "Set that up under informers.client, or choose another name.");
    } else if (Stream.of("kubeconfig", "context", "master-url")
        .allMatch(key -> cluster.text(key).isEmpty())) {
      throw new Mistake(
          place + " does not say where the cluster is.",
          "Set its kubeconfig, context or master-url.");
    }
  }
}
