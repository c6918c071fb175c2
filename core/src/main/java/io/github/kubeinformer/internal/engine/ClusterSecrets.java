package io.github.kubeinformer.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.Secret;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.kubeconfig.Access;
import io.github.kubeinformer.internal.client.kubeconfig.Connector;
import io.github.kubeinformer.internal.client.kubeconfig.Kubeconfig;
import io.github.kubeinformer.internal.client.resource.ClusterApi;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.Clusters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Keeps one cluster for each Secret that the settings pick. Thread-safe. */
public final class ClusterSecrets implements ClusterSource {
  /** The name of the informer of those Secrets. */
  public static final String INFORMER = "cluster-secrets";

  private static final Logger log = LoggerFactory.getLogger(ClusterSecrets.class);
  private static final List<String> KEYS = List.of("kubeconfig", "value", "value.yaml");
  private static final int MOST_BYTES = 128 * 1024;

  /** Which Secrets are clusters. */
  public record Choice(LabelSelector labels, Scope scope) {}

  /** A cluster that is in use, with the latest of its credentials. */
  private record Member(AtomicReference<Access> access, Connector.Link link, Runnable remove) {}

  private final Clusters clusters;
  private final Connector connector;
  private final CachedInformer<?> secrets;
  private final Strand strand;

  /** Changes of the cache that have yet to be applied to the clusters. */
  private final AtomicInteger unapplied = new AtomicInteger();

  /** Confined to the strand. */
  private final Map<String, Member> members = new HashMap<>();

  private ClusterSecrets(Engine engine, Choice choice, Connector connector, Threads threads) {
    this.clusters = engine.clusters();
    this.connector = connector;
    this.strand = new Strand(threads.handlers(), threads.timer(), () -> {});
    InformerSpec<Secret> spec =
        InformerSpec.of(Secret.class).named(INFORMER).withLabelSelector(choice.labels().toString());
    Content content =
        ClusterApi.isRequiredBy(choice.labels()) ? Content.CLUSTER_API_KUBECONFIGS : Content.WHOLE;
    this.secrets =
        engine.open(Definition.of(spec).with(choice.scope(), content), spec).members().get(0);
  }

  /** Starts at once, since a bean may wait for a fleet while it is being made. */
  public static void follow(Engine engine, Choice choice, Connector connector, Threads threads) {
    ClusterSecrets source = new ClusterSecrets(engine, choice, connector, threads);
    engine.takeClustersFrom(source);
    source.start();
  }

  @Override
  public Optional<Gap> gap() {
    return secrets.cache().gaps().any().or(this::gapOfUnapplied);
  }

  @Override
  public void read() {
    secrets.keys();
  }

  @Override
  public void whenApplied(Runnable task) {
    strand.execute(task);
  }

  private Optional<Gap> gapOfUnapplied() {
    return unapplied.get() == 0
        ? Optional.empty()
        : Optional.of(
            new Gap(
                secrets + " has a change that the clusters do not show yet",
                dependents(),
                List.of(new Selection.Unavailable("")),
                () -> unapplied.get() > 0));
  }

  private DependencyIndex dependents() {
    return secrets.cache().dependents();
  }

  private void start() {
    Stages.onDone(
        secrets.whenSynced(),
        failure -> {
          if (failure == null) {
            // Subscribe only after the sync, or each Secret of the first list would be applied
            // twice.
            secrets
                .lifecycle()
                .subscribe((changes, cause) -> changes.forEach(change -> updateSoon(change.key())));
            secrets.keys().forEach(this::updateSoon);
            strand.execute(clusters::complete);
          }
        });
  }

  private void updateSoon(ResourceKey key) {
    unapplied.incrementAndGet();
    strand.execute(
        () -> {
          try {
            update(key);
          } finally {
            if (unapplied.decrementAndGet() == 0) {
              dependents().availabilityChanged("", "has brought the clusters up to date");
            }
          }
        });
  }

  /** No name of a Secret or a namespace has an underscore, so no two Secrets give one name. */
  private String clusterOf(ResourceKey secret) {
    return secret.namespace().equals(clusters.own().ownNamespace())
        ? secret.name()
        : secret.namespace() + "_" + secret.name();
  }

  /** A Secret that has become unusable leaves its cluster as it was. */
  private void update(ResourceKey key) {
    String name = clusterOf(key);
    String origin = "Secret " + Text.quoted(key);
    String refusal = null;
    try {
      secrets
          .cache()
          .find(key)
          // An empty object is one of Cluster API's other Secrets.
          .filter(secret -> !secret.tree().isEmpty())
          .ifPresentOrElse(secret -> use(name, origin, secret), () -> remove(name));
    } catch (ConfigurationException unusable) {
      refusal = unusable.getMessage();
    } catch (RuntimeException mayQuoteIt) {
      refusal =
          origin
              + " cannot be used ("
              + mayQuoteIt.getClass().getSimpleName()
              + "). Try its kubeconfig with kubectl.";
    }
    clusters.setRefusal(name, refusal);
  }

  private void use(String name, String origin, StoredObject secret) {
    Member known = members.get(name);
    if (known == null && clusters.names().contains(name)) {
      throw new ConfigurationException(
          origin + " has the name of another cluster.", "Rename one of them.");
    }
    Access access =
        Kubeconfig.parse(origin, kubeconfigIn(secret, origin)).context(null).inlineAccess();
    access.warnings().forEach(warning -> log.warn("The {}", warning));
    if (known != null && requireNonNull(known.access().get()).canTakeCredentialsOf(access)) {
      access.checkCredentials();
      known.access().set(access);
      known.link().renew().run();
      return;
    }
    AtomicReference<Access> latest = new AtomicReference<>(access);
    Connector.Link link =
        connector.connect(name, () -> access.renewedFrom(() -> requireNonNull(latest.get())));
    try {
      remove(name);
      members.put(
          name, new Member(latest, link, clusters.add(name, link.client(), link.client()::close)));
    } catch (RuntimeException failure) {
      link.client().close();
      throw failure;
    }
  }

  private void remove(String name) {
    Optional.ofNullable(members.remove(name)).ifPresent(member -> member.remove().run());
  }

  private static String kubeconfigIn(StoredObject secret, String origin) {
    JsonNode data = secret.tree().path("data");
    byte[] bytes =
        KEYS.stream()
            .filter(data::hasNonNull)
            .findFirst()
            .map(key -> data.path(key).binaryValue())
            .orElseThrow(
                () ->
                    new ConfigurationException(
                        origin + " has no kubeconfig.",
                        "Put it under one of the keys " + KEYS + "."));
    if (bytes.length > MOST_BYTES) {
      throw new ConfigurationException(
          origin + " has a kubeconfig of over 128 KiB.", "Keep only its one cluster and user.");
    }
    return new String(bytes, UTF_8);
  }
}
