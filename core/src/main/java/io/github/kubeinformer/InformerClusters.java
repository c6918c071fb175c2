package io.github.kubeinformer;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Set;

/**
 * The bean that knows the application's clusters: its own, named {@code local}, those of {@code
 * informers.clusters} and {@code informers.cluster-secrets}, and those that were added.
 * Thread-safe.
 */
public interface InformerClusters {
  /**
   * Returns a sorted snapshot of the names. Those from Secrets are there by the time that handlers
   * are called and the application is ready.
   */
  Set<String> names();

  /**
   * Returns a cluster's client. Do not close it, nor keep it if the cluster can be removed.
   *
   * @throws IllegalArgumentException if there is no such cluster
   * @throws InformerNotSyncedException instead, if a Secret may yet turn out to name it
   */
  KubernetesClient client(String cluster);

  /**
   * Adds a cluster, which each fleet with {@code all-clusters} then watches.
   *
   * @param name up to 253 letters, digits, dots, dashes and underscores
   * @return what removes the cluster, and closes the informers in it, but leaves the client open
   * @throws IllegalArgumentException if the name is malformed or taken
   */
  AutoCloseable add(String name, KubernetesClient client);
}
