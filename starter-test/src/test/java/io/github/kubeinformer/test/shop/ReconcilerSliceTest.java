package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

@InformerTest({Echo.class, Porter.class})
class ReconcilerSliceTest {
  @Autowired EmbeddedCluster cluster;
  @Autowired Echo echo;
  @Autowired Informer<ConfigMap> configMaps;
  @Autowired Informer<Gadget> gadgets;

  @BeforeEach
  void forgetEarlierTests() {
    echo.calls.clear();
  }

  private Gadget apply(String name, Map<String, String> spec) {
    Gadget gadget = Gadget.named(name);
    gadget.setSpec(spec);
    return cluster.apply(gadget);
  }

  private Optional<String> value(String name) {
    return configMaps.get("shop", name).map(found -> found.getData().get("v"));
  }

  @RepeatedTest(2)
  void idleCoversARunWhatItCausesAndItsFinalizer() {
    assertThat(configMaps.keys()).isEmpty();
    apply("reader", Map.of("from", "a"));
    Gadget owner = apply("a", Map.of("child", "7"));
    assertThat(value("reader")).contains("8");

    cluster.delete(owner);
    assertThat(echo.calls).containsOnlyOnce("run a", "clean a");
    assertThat(gadgets.get("shop", "a")).isEmpty();
    assertThat(value("a")).isEmpty();
    assertThat(value("reader")).contains("1");
    cluster.assertNothingFailing();
  }

  @RepeatedTest(2)
  void applicationLeadsAndOwnsEveryShard(
      @Autowired InformerLeadership leadership, @Autowired Porter porter) {
    assertThat(cluster.client().leases().list().getItems()).as("kept between tests").hasSize(2);
    assertThat(leadership.isLeader()).isTrue();
    assertThat(IntStream.range(0, 1000))
        .allMatch(i -> leadership.owns(new ResourceKey("shop", "n" + i)));

    porter.arrived.clear();
    List<String> names = List.of("cart", "mail", "search");
    names.forEach(name -> cluster.apply(Ledger.configMap(name, "v", 1)));
    assertThat(porter.arrived).isEqualTo(names);
  }

  @Test
  void advanceMovesAgainAfter() {
    apply("a", Map.of("again", "PT1H"));
    cluster.advance(Duration.ofMinutes(59));
    assertThat(echo.calls).hasSize(1);
    cluster.advance(Duration.ofMinutes(121));
    assertThat(echo.calls).hasSize(4);
  }

  @Test
  void longChainOfRunsIsWaitedFor() {
    apply("a", Map.of("from", "a", "until", "40"));
    assertThat(value("a")).contains("40");
  }

  @Test
  void failingReconcilerIsNamed() {
    apply("a", Map.of("refuse", ""));
    assertThatThrownBy(cluster::assertNothingFailing)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining(
            "Reconciler 'echo.reconcile' of informer 'gadgets' is failing on ['shop/a']")
        .cause()
        .hasStackTraceContaining("Echo.reconcile");
  }

  @Test
  void eventThatWasGivenUpCountsAsFailing() {
    Subscription subscription =
        configMaps.subscribe(
            HandlerOptions.defaults().named("brief").withMaxAttempts(1),
            event -> {
              throw new IllegalStateException("as asked");
            });
    cluster.apply(Ledger.configMap("a", "v", 1));
    assertThatThrownBy(cluster::assertNothingFailing)
        .hasMessageContaining("'brief'")
        .hasRootCauseMessage("as asked");
    subscription.close();
  }
}
