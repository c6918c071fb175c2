package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.function.Supplier;

/**
 * Makes the clients of other clusters than the application's own. Only the test support has
 * another.
 */
public interface Connector {
  /** A client that the caller closes, and what has it read its credentials again. */
  record Link(KubernetesClient client, Runnable renew) {}

  Link connect(String cluster, Supplier<Access> access);
}
