package io.github.kubeinformer;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Set;

/**
 * The bean that knows the application's clusters: its own cluster, named {@code local}, the
 * clusters from {@code informers.clusters} and {@code informers.cluster-secrets}, and those added
 * with {@link #add}. Thread-safe.
 */
public interface InformerClusters {
  /**
   * Returns a sorted snapshot of the clusters' names. Clusters from Secrets are included by the
   * time that handlers are called and the application is ready.
   */
  Set<String> names();

  /**
   * Returns a cluster's client. Do not close it, and do not keep it if the cluster can be removed.
   *
   * @throws IllegalArgumentException if there is no such cluster
   * @throws InformerNotSyncedException if the name is unknown and the cluster Secrets have not been
   *     listed yet
   */
  KubernetesClient client(String cluster);

  /**
   * Adds a cluster, which each fleet with {@code all-clusters} then watches.
   *
   * @param name up to 253 letters, digits, dots, dashes and underscores
   * @return a handle. Closing it removes the cluster and closes the cluster's informers, but leaves
   *     the client open.
   * @throws IllegalArgumentException if the name is malformed or taken
   */
  AutoCloseable add(String name, KubernetesClient client);
}
