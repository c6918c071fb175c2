package io.github.kubeinformer.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.github.kubeinformer.internal.testcluster.TestCluster;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class WatchesTest {
  private final EmbeddedServer server = new EmbeddedServer("default", InstantSource.system());
  @AutoClose private final TestCluster cluster = new TestCluster(server, "default");
  private final List<String> heard = new CopyOnWriteArrayList<>();

  private ConfigMap put(String name, int value) {
    ConfigMap object =
        new ConfigMapBuilder()
            .withNewMetadata()
            .withName(name)
            .endMetadata()
            .addToData("v", "" + value)
            .build();
    cluster.put(JsonMapper.shared().valueToTree(object), ConfigMap.class);
    return object;
  }

  private void watchFrom(long version) {
    cluster
        .client()
        .configMaps()
        .withResourceVersion("" + version)
        .watch(
            new Watcher<>() {
              @Override
              public void eventReceived(Action action, ConfigMap object) {
                heard.add(action + " " + object.getMetadata().getName());
              }

              @Override
              public void onClose(WatcherException cause) {
                heard.add("gone: " + cause.isHttpGone());
              }
            });
  }

  @Test
  void deletionBetweenTwoWatchesIsSent() {
    ConfigMap doomed = put("a", 1);
    put("b", 1);
    long version = server.version();
    cluster.delete(doomed);
    watchFrom(version);
    put("c", 1);
    await().untilAsserted(() -> assertThat(heard).containsExactly("DELETED a", "ADDED c"));
  }

  @Test
  void watchFromBeforeTheHistoryIsToldToListAgain() {
    long version = server.version();
    IntStream.rangeClosed(0, 10_000).forEach(i -> put("a", i));
    watchFrom(version);
    await().untilAsserted(() -> assertThat(heard).containsExactly("gone: true"));
  }
}
