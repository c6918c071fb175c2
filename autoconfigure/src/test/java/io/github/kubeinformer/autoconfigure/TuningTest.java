package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.VirtualTimer;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.MockCluster;
import io.github.kubeinformer.testing.Waits;
import jakarta.annotation.PostConstruct;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;

/** What can be changed without a build, and indexes that come from code. */
class TuningTest {

  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  private static App app(String... settings) {
    return new App(
        Stream.concat(CLUSTER.connection().stream(), Stream.of("informers.watch.configmaps="))
            .toList(),
        settings);
  }

  static class Tuned {
    final CountDownLatch together = new CountDownLatch(3);
    final List<Integer> attempts = new CopyOnWriteArrayList<>();

    @InformerHandler(concurrencyString = "${workers}", maxAttemptsString = "${attempts:}")
    void changed(InformerEvent<ConfigMap> event) throws Exception {
      together.countDown();
      together.await();
      attempts.add(event.attempt());
      throw new IOException("failing on purpose");
    }
  }

  @Test
  void concurrencyAttemptsAndBackOffComeFromSettings() {
    Stream.of("a", "b", "c").forEach(name -> CLUSTER.put("test", name, "1"));
    VirtualTimer time = new VirtualTimer();
    Threads real = Threads.create(null, false);
    try (App app =
        app(
            "workers= 3 ",
            "attempts=4",
            "informers.handlers.first-retry=1h",
            "informers.handlers.longest-retry=1h")) {
      app.registerBean(
          Threads.class,
          () ->
              new Threads(
                  real.timer(),
                  real.engine(),
                  real.handlers(),
                  time,
                  real.warmUps(),
                  real.control(),
                  real.failures(),
                  real.closer()));
      List<Integer> attempts = app.with(Tuned.class).getBean(Tuned.class).attempts;
      for (int attempt = 1; attempt < 4; attempt++) {
        int made = attempt * 3;
        eventually(
            () -> {
              assertThat(attempts).hasSize(made);
              assertThat(app.informer("configmaps").status().handlers().get(0))
                  .matches(status -> status.longestRunningCall().isEmpty());
            });
        assertThat(time.next()).contains(Duration.ofHours(1));
        time.advance(Duration.ofHours(1), () -> {});
      }
      eventually(
          () ->
              assertThat(app.informer("configmaps").status().handlers().get(0).givenUp())
                  .isEqualTo(3));
    }
  }

  static class Twice {
    @InformerHandler(concurrency = 2, concurrencyString = "3")
    void m(InformerEvent<ConfigMap> event) {}
  }

  static class WholeSet {
    @InformerHandler(everyChange = true)
    void m(List<ConfigMap> all) {}
  }

  @Test
  void contradictionsStopStartUp() {
    assertThatThrownBy(() -> app().with(Twice.class))
        .hasMessageContainingAll("Twice.m", "concurrency and concurrencyString are both set");
    assertThatThrownBy(() -> app().with(WholeSet.class))
        .hasMessageContainingAll("WholeSet.m", "cannot have 'everyChange'");
  }

  private static Settings read(String line) {
    return Settings.read(SettingsTest.environment("informers." + line, Map.of()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"8MB", "8Mi", "8 mb", "8MiB", "8M", "8192KB"})
  void sizesAreReadAsPeopleTypeThem(String size) {
    assertThat(read("handlers.backlog-limit=" + size).handlers().backlogBytes()).isEqualTo(8 << 20);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "handlers.backlog-limit=50000|backlog-limit: '50000' is not a size",
        "handlers.first-retry=10m|first-retry is zero, or longer than",
        "watch.secrets.names=shop/db|names: 'shop/db' is not an object's name",
        "watch.secrets.names=db tls|names: 'db tls' is not an object's name",
        "watch.secrets.names=db-*|names: 'db-*' is not an object's name"
      },
      quoteCharacter = '"')
  void badValueIsNamed(String line, String message) {
    assertThatThrownBy(() -> read(line)).hasMessageContaining(message);
  }

  @Test
  void specIsCheckedBeforeAnythingOpens() {
    InformerSpec<ConfigMap> maps = InformerSpec.of(ConfigMap.class);
    try (App app = app().with()) {
      assertThatThrownBy(
              () ->
                  app.open(
                      maps.withNames(
                          IntStream.range(0, 101).mapToObj(i -> "n" + i).toArray(String[]::new))))
          .hasMessageContaining("at most 100");
      assertThatThrownBy(() -> app.open(maps.withNames("a").withFieldSelector("metadata.name=b")))
          .hasMessageContaining("picks a name too");
      assertThatThrownBy(() -> app.open(maps.withIndex("owner", map -> List.of())))
          .hasMessageContaining("exists already");
      assertThatThrownBy(() -> maps.withIndex("a", map -> List.of()).metadataOnly())
          .hasMessageContaining("before withIndex");
      assertThat(app.getBean(Engine.class).caches()).hasSize(1);
    }
  }

  @Test
  void specHasComputedIndexes() {
    CLUSTER.put("test", "a", "x y");
    try (App app = app().with()) {
      Informer<ConfigMap> maps =
          app.open(
              InformerSpec.of(ConfigMap.class)
                  .withIndex("words", map -> List.of(map.getData().get("value").split(" ")))
                  .named("words"));
      Waits.join(maps.whenSynced());
      assertThat(maps.byIndex("words", "y")).hasSize(1);

      CLUSTER.put("test", "b", "y");
      eventually(() -> assertThat(maps.byIndex("words", "y")).hasSize(2));
    }
  }

  static class Early {
    @Autowired Informer<ConfigMap> maps;
    List<Integer> found;

    @PostConstruct
    void read() {
      Waits.join(maps.whenSynced());
      found = List.of(maps.byIndex("own", "a").size(), maps.byIndex("value", "1").size());
    }

    @InformerIndex
    String own(ConfigMap map) {
      return map.getMetadata().getName();
    }
  }

  static class Later {
    String key;

    @PostConstruct
    void prepare() {
      key = "value";
    }

    @InformerIndex
    String value(ConfigMap map) {
      return map.getData().get(key);
    }
  }

  @Test
  void indexMethodsOfThisBeanAndOfALaterOneServePostConstruct() {
    CLUSTER.put("test", "a", "1");
    CLUSTER.put("test", "b", "1");
    try (App app = app().with(Early.class, Later.class)) {
      assertThat(app.getBean(Early.class).found).containsExactly(1, 2);
    }
  }
}
