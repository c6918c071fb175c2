package io.github.kubeinformer.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Samples;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** With no watch cache, a compaction makes versions and continue tokens expire at once. */
class CompactionIT {

  @RegisterExtension static final RealCluster CLUSTER = new RealCluster("--watch-cache=false");

  private final String ns = CLUSTER.namespace();
  @AutoClose private final Relay relay = new Relay(CLUSTER.port());

  @AutoClose
  private final App app =
      new App(CLUSTER.connection(relay.port(), "admin", ns), "informers.watch.configmaps=");

  CompactionIT() throws IOException {}

  @Test
  void expiredVersionRelistsAndDeliversOnlyDifferences() throws Exception {
    Stream.of("same", "changed", "gone", "reborn").forEach(name -> CLUSTER.put(ns, name, "1"));
    Informer<ConfigMap> informer = app.with().informer("configmaps");
    Recorder<ConfigMap> handler = Recorder.on(informer);
    handler.events.clear();
    relay.setDown(true);
    Stream.of("gone", "reborn").forEach(name -> CLUSTER.delete(ns, name));
    Stream.of("changed", "reborn", "new").forEach(name -> CLUSTER.put(ns, name, "2"));
    CLUSTER.compact();
    relay.setDown(false);

    CLUSTER.awaitEqual(ns, informer, handler);
    assertThat(handler.seen())
        .containsExactlyInAnyOrder(
            "UPDATED changed RELIST",
            "DELETED gone RELIST",
            "DELETED reborn RELIST",
            "ADDED reborn RELIST",
            "ADDED new RELIST");
  }

  @Test
  void continueTokenThatExpiresInTheFirstListStartsItAgain() {
    IntStream.range(0, 510)
        .mapToObj(i -> Samples.configMap(ns, "c" + i, Samples.noise(i, 400)))
        .forEach(object -> CLUSTER.admin.resource(object).create());
    // The second page is asked for while the first is still coming.
    CompletableFuture<Void> compacted = new CompletableFuture<>();
    relay.onlyOneUntil(compacted);
    relay.after(
        50_000,
        () -> {
          CLUSTER.delete(ns, "c0");
          assertThatCode(CLUSTER::compact).doesNotThrowAnyException();
          compacted.complete(null);
        });
    try (Logs logs = new Logs()) {
      Informer<ConfigMap> informer = app.with().informer("configmaps");
      Recorder<ConfigMap> handler = Recorder.on(informer);
      CLUSTER.awaitEqual(ns, informer, handler);
      assertThat(logs.with("Cannot list")).singleElement().asString().contains("(410)");
      assertThat(handler.seen()).hasSize(509).allMatch(event -> event.endsWith("INITIAL"));
    }
  }
}
