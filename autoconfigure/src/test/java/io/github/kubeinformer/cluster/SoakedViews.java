package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.ViewChange;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.Disposable;

/**
 * A derived view that joins each ConfigMap with the next, a view that is derived from the first, a
 * stream, and waits that begin before each fault and end after it.
 */
final class SoakedViews implements AutoCloseable {
  private static final Duration LONG = Duration.ofHours(1);
  private static final int WAITS_OF_EACH_KIND = 10;

  private final RealCluster cluster;
  private final String namespace;
  private final Informers informers;
  private final Informer<ConfigMap> configMaps;
  private final Informer<ServiceAccount> accounts;
  private final DerivedView<String, String> joined;
  private final DerivedView<String, String> chained;
  private final Map<String, String> streamed = new ConcurrentHashMap<>();
  private final Disposable stream;
  private final List<CompletionStage<?>> succeeding = new ArrayList<>();
  private final List<CompletionStage<?>> hopeless = new ArrayList<>();
  private int round;
  private int waits;

  SoakedViews(RealCluster cluster, String namespace, App app) {
    this.cluster = cluster;
    this.namespace = namespace;
    informers = app.getBean(Informers.class);
    configMaps = app.synced("configmaps");
    accounts = app.synced("serviceaccounts");
    joined =
        configMaps.derive(
            "joined",
            (one, out) ->
                out.accept(nameOf(one), join(one, configMaps.get(namespace, nextOf(one)))));
    chained =
        configMaps.derive(
            "chained", (one, out) -> out.accept(nameOf(one), joined.getOrDefault(nextOf(one), "")));
    stream = JdkFlowAdapter.flowPublisherToFlux(joined.changes()).subscribe(this::follow);
  }

  private static String nameOf(HasMetadata object) {
    return object.getMetadata().getName();
  }

  private static String nextOf(ConfigMap one) {
    return "c" + (Integer.parseInt(nameOf(one).substring(1)) + 1);
  }

  private static String join(ConfigMap one, Optional<ConfigMap> next) {
    return one.getMetadata().getResourceVersion()
        + next.map(other -> "+" + other.getMetadata().getResourceVersion()).orElse("");
  }

  private void follow(ViewChange<String, String> change) {
    if (change.type() != ViewChange.Type.SYNCED) {
      streamed.compute(
          change.key(), (key, old) -> change.type() == ViewChange.Type.PUT ? change.value() : null);
    }
  }

  private ServiceAccount put(int reached) {
    ServiceAccount progress = Samples.account(namespace, "progress");
    progress.getMetadata().setAnnotations(Map.of("round", Integer.toString(reached)));
    return cluster.admin.resource(progress).forceConflicts().serverSideApply();
  }

  private static int roundOf(ServiceAccount progress) {
    return Integer.parseInt(progress.getMetadata().getAnnotations().get("round"));
  }

  /** Some waits end with the next {@link #fulfilWaits}, some time out, and some are cancelled. */
  void beginWaits() {
    ServiceAccount progress = put(round);
    int wanted = ++round;
    for (int i = 0; i < WAITS_OF_EACH_KIND; i++) {
      succeeding.add(accounts.whenMatches(progress, it -> roundOf(it) >= wanted, LONG));
      succeeding.add(
          informers.whenPresent(
              () -> accounts.get(namespace, "progress").filter(it -> roundOf(it) >= wanted), LONG));
      hopeless.add(
          informers.whenPresent(
              () -> Optional.ofNullable(chained.get("never")), Duration.ofSeconds(1)));
      // Each would hold this array for an hour, if cancelling it freed nothing.
      byte[] ballast = new byte[100_000];
      accounts
          .whenMatches(progress, it -> ballast.length == 0, LONG)
          .toCompletableFuture()
          .cancel(false);
      informers
          .whenPresent(() -> configMaps.get(namespace, "never" + ballast.length), LONG)
          .toCompletableFuture()
          .cancel(false);
      waits += 5;
    }
  }

  void fulfilWaits() {
    put(round);
  }

  /** Waits until the views and the stream agree with the server, and every wait has ended. */
  void awaitConverged() {
    Map<String, ConfigMap> listed = new HashMap<>();
    cluster
        .admin
        .configMaps()
        .inNamespace(namespace)
        .list()
        .getItems()
        .forEach(one -> listed.put(nameOf(one), one));
    Map<String, String> first = new HashMap<>();
    listed.forEach(
        (name, one) -> first.put(name, join(one, Optional.ofNullable(listed.get(nextOf(one))))));
    Map<String, String> second = new HashMap<>();
    listed.forEach((name, one) -> second.put(name, first.getOrDefault(nextOf(one), "")));
    assertThat(first.values()).anyMatch(value -> value.contains("+"));
    eventually(
        () -> {
          assertThat(Map.copyOf(joined)).isEqualTo(first);
          assertThat(Map.copyOf(chained)).isEqualTo(second);
          assertThat(streamed).isEqualTo(first);
        });

    assertThat(succeeding).isNotEmpty().allSatisfy(Waits::join);
    for (CompletionStage<?> wait : hopeless) {
      CompletableFuture<?> future = wait.toCompletableFuture();
      assertThat(future)
          .failsWithin(Duration.ofMinutes(2))
          .withThrowableThat()
          .withCauseInstanceOf(TimeoutException.class);
    }
    succeeding.clear();
    hopeless.clear();
  }

  @Override
  public String toString() {
    return "%d joined entries, %d waits in %d rounds".formatted(joined.size(), waits, round);
  }

  @Override
  public void close() {
    stream.dispose();
  }
}
