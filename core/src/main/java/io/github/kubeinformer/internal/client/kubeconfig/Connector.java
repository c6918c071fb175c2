package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.function.Supplier;

/**
 * Makes the clients for clusters other than the application's own. The test support replaces the
 * real implementation.
 */
public interface Connector {
  /** A client, which the caller closes, and an action that makes it read its credentials again. */
  record Link(KubernetesClient client, Runnable renew) {}

  Link connect(String cluster, Supplier<Access> access);
}
