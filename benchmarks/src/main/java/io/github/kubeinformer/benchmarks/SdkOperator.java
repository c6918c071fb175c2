package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.Workflow;
import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.CRUDKubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.KubernetesDependent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operator, with the Java Operator SDK's managed dependent resources. It runs on the class path
 * that {@code benchmarks/sdk} resolves, which has fabric8 7.
 */
final class SdkOperator extends OperatorTrial {
  private @Nullable Operator operator;

  SdkOperator(List<String> arguments) {
    super(arguments, (kubeconfig, requests) -> requests.addTo(Clients.builder(kubeconfig)));
  }

  @Override
  void start(KubernetesClient client, String namespace) {
    operator =
        new Operator(
            settings ->
                settings
                    .withKubernetesClient(client)
                    .withConcurrentReconciliationThreads(CONCURRENCY)
                    .withConcurrentWorkflowExecutorThreads(CONCURRENCY));
    operator.register(new Sites(), controller -> controller.settingNamespace(namespace));
    operator.start();
  }

  @Override
  public void close() {
    if (operator != null) {
      operator.stop();
    }
  }

  @ControllerConfiguration
  @Workflow(dependents = {@Dependent(type = Page.class), @Dependent(type = Server.class)})
  private final class Sites implements Reconciler<Site> {
    @Override
    public UpdateControl<Site> reconcile(Site site, Context<Site> context) {
      Site.Status status =
          site.statusWith(context.getSecondaryResource(Deployment.class).orElseThrow());
      noteRun(site.getMetadata().getName());
      if (status.equals(site.getStatus())) {
        return UpdateControl.noUpdate();
      }
      // It is a server-side apply, so it should hold nothing else.
      Site patch = new Site();
      patch.getMetadata().setNamespace(site.getMetadata().getNamespace());
      patch.getMetadata().setName(site.getMetadata().getName());
      patch.setStatus(status);
      return UpdateControl.patchStatus(patch);
    }
  }

  @KubernetesDependent
  public static final class Page extends CRUDKubernetesDependentResource<ConfigMap, Site> {
    @Override
    protected ConfigMap desired(Site site, Context<Site> context) {
      return site.page();
    }
  }

  @KubernetesDependent
  public static final class Server extends CRUDKubernetesDependentResource<Deployment, Site> {
    @Override
    protected Deployment desired(Site site, Context<Site> context) {
      return site.server();
    }
  }
}
