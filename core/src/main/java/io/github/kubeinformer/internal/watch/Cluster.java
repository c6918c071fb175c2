package io.github.kubeinformer.internal.watch;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.internal.binding.Binding;
import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.protocol.WatchLength;
import org.springframework.util.StringUtils;

/** One API server, as the informers that are given it see it. Thread-safe. */
public final class Cluster {
  private final String name;
  private final KubernetesClient client;
  private final ApiServer server;
  private final Threads threads;
  private final Binding binding;
  private final String ownNamespace;
  private final SharedWatches watches;

  Cluster(
      String name, KubernetesClient client, Binding binding, Threads threads, WatchLength length) {
    this.name = name;
    this.client = client;
    this.server = new ApiServer(client, ObjectId.in(name), threads.timer());
    this.threads = threads;
    this.binding = binding;
    this.ownNamespace =
        StringUtils.hasText(client.getNamespace()) ? client.getNamespace().strip() : "default";
    WatchContext shared = new WatchContext(server, length, threads);
    this.watches = new SharedWatches(target -> new SharedWatch(shared, target, threads));
  }

  public String name() {
    return name;
  }

  KubernetesClient client() {
    return client;
  }

  public ApiServer server() {
    return server;
  }

  public Binding binding() {
    return binding;
  }

  public String ownNamespace() {
    return ownNamespace;
  }

  public SharedWatches watches() {
    return watches;
  }

  /** Starts looking for a resource. The observer is called after each look, with no lock held. */
  public ResourceLocator locate(ResourceName resource, Runnable observer) {
    ResourceLocator locator = new ResourceLocator(server, resource, threads, observer);
    locator.start();
    return locator;
  }
}
