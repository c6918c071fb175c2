package io.github.kubeinformer.autoconfigure;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.internal.informer.Readiness;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Describes the settings to Boot's metadata generator, and so to IDEs. Nothing is bound to it:
 * {@link Sections} reads them, more strictly than the binder would.
 *
 * @param enabled Whether to make the informers, their handlers and the client.
 * @param startupTimeout How long to wait for the informers to sync before runners run. Start-up
 *     fails at the limit. 0 does not wait.
 * @param watch The informers, by bean name.
 * @param defaults What applies to each informer that does not say otherwise.
 * @param client How to reach the API server, if the application has no KubernetesClient bean.
 * @param leaderElection The Lease of leader-only handlers.
 */
@ConfigurationProperties("informers")
record InformerProperties(
    @DefaultValue("true") boolean enabled,
    @DefaultValue("0") Duration startupTimeout,
    Map<String, Watch> watch,
    Defaults defaults,
    Client client,
    LeaderElection leaderElection) {

  /**
   * One informer. IDEs read the keys of a map's values from the class itself.
   *
   * @param resource The resource as kubectl takes it, such as pods or widgets.acme.com. By default,
   *     the informer's name.
   * @param type A model class, instead of a resource.
   * @param namespaces Namespaces to watch, with one watch each. By default, the application's own.
   * @param allNamespaces Whether to watch all namespaces.
   * @param namespaceSelector Label selector of the namespaces to follow.
   * @param labelSelector Label selector of the objects, in kubectl's syntax.
   * @param fieldSelector Field selector of the objects, in kubectl's syntax.
   * @param optional Whether the informer is empty, and holds nothing up, while its resource is not
   *     served.
   * @param readiness What the informer asks of the application's readiness.
   * @param staleAfter How long a "fresh" informer may be stale before it withdraws readiness.
   * @param resync Period for replaying the cache to handlers that name none. 0 is off.
   * @param relist Period for asking the server for everything again. 0 is off.
   * @param metadataOnly Whether to keep only metadata, as PartialObjectMetadata.
   * @param keepManagedFields Whether to keep metadata.managedFields.
   * @param indexes Field paths such as spec.nodeName, by index name.
   */
  record Watch(
      String resource,
      Class<? extends HasMetadata> type,
      List<String> namespaces,
      boolean allNamespaces,
      String namespaceSelector,
      String labelSelector,
      String fieldSelector,
      boolean optional,
      Readiness readiness,
      Duration staleAfter,
      Duration resync,
      Duration relist,
      boolean metadataOnly,
      boolean keepManagedFields,
      Map<String, String> indexes) {}

  /**
   * What informers inherit.
   *
   * @param namespaces Namespaces to watch, with one watch each. By default, the application's own.
   * @param allNamespaces Whether to watch all namespaces.
   * @param namespaceSelector Label selector of the namespaces to follow.
   * @param readiness What an informer asks of the application's readiness.
   * @param staleAfter How long a "fresh" informer may be stale before it withdraws readiness.
   * @param resync Period for replaying the cache to handlers that name none. 0 is off.
   * @param relist Period for asking the server for everything again. 0 is off.
   */
  record Defaults(
      List<String> namespaces,
      @DefaultValue("false") boolean allNamespaces,
      String namespaceSelector,
      @DefaultValue("synced") Readiness readiness,
      @DefaultValue("2m") Duration staleAfter,
      @DefaultValue("0") Duration resync,
      @DefaultValue("0") Duration relist) {}

  /**
   * The connection.
   *
   * @param kubeconfig Path of a kubeconfig. By default, fabric8 finds KUBECONFIG or the service
   *     account.
   * @param context Context of the kubeconfig to use instead of its current one.
   * @param masterUrl URL of the API server. Without a kubeconfig or context, no other credentials
   *     than those set here are sent to it.
   * @param namespace The application's own namespace.
   * @param token Bearer token.
   * @param tokenFile Path of a file with the bearer token, which is read for each request.
   * @param caCertFile Path of the certificate that signed the server's.
   * @param trustCerts Whether to trust any server certificate.
   */
  record Client(
      String kubeconfig,
      String context,
      String masterUrl,
      String namespace,
      String token,
      String tokenFile,
      String caCertFile,
      @DefaultValue("false") boolean trustCerts) {}

  /**
   * The Lease.
   *
   * @param lease Name of the Lease. By default, spring.application.name.
   * @param namespace Namespace of the Lease. By default, the application's own.
   * @param leaseDuration How long after the last renewal another replica may take over.
   * @param renewDeadline How long after the last renewal the leader stops starting calls.
   * @param retryPeriod Time between two tries to take or renew the Lease.
   */
  record LeaderElection(
      String lease,
      String namespace,
      @DefaultValue("15s") Duration leaseDuration,
      @DefaultValue("10s") Duration renewDeadline,
      @DefaultValue("1500ms") Duration retryPeriod) {}
}
