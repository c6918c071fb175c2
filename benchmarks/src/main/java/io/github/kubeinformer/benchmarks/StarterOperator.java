package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.internal.engine.EngineSettings;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operator, with this starter. */
final class StarterOperator extends OperatorTrial {
  private @Nullable Starter starter;

  StarterOperator(List<String> arguments) {
    super(arguments, Starter::ownClient);
  }

  @Override
  void start(KubernetesClient client, String namespace) {
    starter = new Starter(client, EngineSettings.NONE);
    Informer<Site> sites = starter.engine.open(InformerSpec.of(Site.class).inNamespaces(namespace));
    Stream.of(
            sites,
            starter.engine.open(InformerSpec.of(ConfigMap.class).inNamespaces(namespace)),
            starter.engine.open(InformerSpec.of(Deployment.class).inNamespaces(namespace)))
        .forEach(informer -> informer.whenSynced().toCompletableFuture().join());
    sites.reconcile(
        ReconcilerOptions.defaults().onEveryReplica().withConcurrency(CONCURRENCY),
        this::reconcile);
  }

  private void reconcile(Site site, Reconciliation run) {
    run.apply(site.page());
    site.setStatus(site.statusWith(run.apply(site.server())));
    noteRun(site.getMetadata().getName());
    run.updateStatus(site);
  }

  @Override
  public void close() {
    if (starter != null) {
      starter.close();
    }
  }
}
