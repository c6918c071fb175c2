package io.github.kubeinformer.internal.client.resource;

import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * How Cluster API marks its Secrets. A cluster's kubeconfig has the same label and type as the keys
 * of its authorities and the bootstrap data of its machines, so no selector can tell them apart.
 */
public final class ClusterApi {
  private static final String CLUSTER_NAME = "cluster.x-k8s.io/cluster-name";

  private ClusterApi() {}

  /** Tells whether the selector picks only objects that have Cluster API's label. */
  public static boolean isRequiredBy(LabelSelector selector) {
    return selector.unmetBy(Map.of()).contains(CLUSTER_NAME);
  }

  /**
   * Compares the whole name, since some providers add a "CLUSTER-user-kubeconfig" that is meant for
   * people.
   */
  public static boolean isKubeconfig(String name, UnaryOperator<String> labels) {
    return name.equals(labels.apply(CLUSTER_NAME) + "-kubeconfig");
  }
}
