package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.nio.file.Path;

/** Makes clients, with nothing that fabric8 7 lacks. */
final class Clients {
  private Clients() {}

  /** It stays on HTTP/1.1, as the starter's own does. */
  static KubernetesClientBuilder builder(Path kubeconfig) {
    Config config = Config.fromKubeconfig(kubeconfig.toFile());
    config.setHttp2Disable(true);
    return new KubernetesClientBuilder().withConfig(config);
  }
}
