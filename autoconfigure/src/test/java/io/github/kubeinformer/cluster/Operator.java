package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.Explanation;
import io.github.kubeinformer.internal.reconcile.Reconcilers;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Requests;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.SkippingTimer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** One replica of an operator of sites, whose reconciler a test supplies. */
final class Operator implements AutoCloseable {

  static final String FINALIZER = "sites.test/dns";
  static final ReconcilerOptions ANY_REPLICA = ReconcilerOptions.defaults().onEveryReplica();

  /** Terms that no busy machine ends before {@link #loseLease} does. */
  static final String[] LONG_TERMS = {
    "informers.leader-election.lease-duration=60s", "informers.leader-election.renew-deadline=50s"
  };

  final Requests requests = new Requests();
  final SkippingTimer time = new SkippingTimer();
  final App app;
  final Informer<Site> sites;
  final Informer<Secret> secrets;
  final Informer<ConfigMap> configMaps;

  /** The name of each run's object. */
  final List<String> runs = new CopyOnWriteArrayList<>();

  private final RealCluster cluster;
  private final String namespace;

  Operator(RealCluster cluster, String namespace, String... settings) {
    this(RealCluster.url(cluster.port()), cluster, namespace, settings);
  }

  /** Reaches the server through a proxy. */
  Operator(String url, RealCluster cluster, String namespace, String... settings) {
    Site.install(cluster);
    this.cluster = cluster;
    this.namespace = namespace;
    app =
        new App(
            List.of(
                "spring.application.name=shop",
                "informers.watch.sites.type=" + Site.class.getName(),
                "informers.watch.secrets=",
                "informers.watch.configmaps="),
            settings);
    app.registerBean(
        KubernetesClient.class, () -> requests.client(url, cluster, "admin", namespace));
    app.registerBean(Threads.class, time::threads);
    app.with();
    sites = app.synced("sites");
    secrets = app.synced("secrets");
    configMaps = app.synced("configmaps");
  }

  void reconcile(Reconciler<Site> reconciler) {
    reconcile(ANY_REPLICA, reconciler);
  }

  void reconcile(ReconcilerOptions options, Reconciler<Site> reconciler) {
    sites.reconcile(options, noting(reconciler));
  }

  void reconcile(Reconciler<Site> reconciler, Reconciler<Site> cleanUp) {
    sites.reconcile(ANY_REPLICA, noting(reconciler), FINALIZER, cleanUp);
  }

  private Reconciler<Site> noting(Reconciler<Site> reconciler) {
    return (site, run) -> {
      runs.add(site.name());
      reconciler.reconcile(site, run);
    };
  }

  void loseLease() {
    requests.failLeases(true);
    time.skip(Duration.ofSeconds(50));
  }

  HandlerStatus status() {
    return sites.status().handlers().get(0);
  }

  Explanation explain(String name) {
    return Reconcilers.explain(
            ((CachedInformer<?>) sites).shared(),
            new ObjectId("local", new ResourceKey(namespace, name)))
        .values()
        .iterator()
        .next();
  }

  /** Waits until the caches equal the server and nothing is owed, and takes the runs so far. */
  List<String> settle() {
    eventually(
        () -> {
          assertThat(sites.status().handlers()).allMatch(handler -> handler.backlog() == 0);
          int before = runs.size();
          assertCurrent(sites, Site.class);
          assertCurrent(secrets, Secret.class);
          assertCurrent(configMaps, ConfigMap.class);
          assertThat(sites.status().handlers()).allMatch(handler -> handler.backlog() == 0);
          assertThat(runs).hasSize(before);
        });
    List<String> taken = List.copyOf(runs);
    runs.clear();
    return taken;
  }

  private <T extends HasMetadata> void assertCurrent(Informer<T> informer, Class<T> type) {
    String selector = ((CachedInformer<?>) informer).definition().filter().labelSelector();
    assertThat(
            Recorder.versions(
                cluster
                    .admin
                    .resources(type)
                    .inNamespace(namespace)
                    .withLabelSelector(selector)
                    .list()
                    .getItems()))
        .isEqualTo(Recorder.versions(informer.list()));
  }

  @Override
  public void close() {
    app.close();
  }
}
