package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What an operator costs follows its work. These count runs and requests, and measure no time. */
@SideBySide
class CostIT extends OperatorCase {

  @Test
  void ownersThatListTheirOwnKindAndWriteAStatusSettleInAFewRunsEach() {
    IntStream.range(0, 100).forEach(i -> create("s" + i, ""));
    eventually(() -> assertThat(operator.sites.keys()).hasSize(100));

    operator.reconcile(
        (site, run) -> {
          site.setStatus(new Site.State("of " + operator.sites.list().size(), "Running"));
          run.updateStatus(site);
        });

    assertThat(
            operator.settle().stream()
                .collect(Collectors.groupingBy(name -> name, Collectors.counting()))
                .values())
        .hasSize(100)
        .allMatch(runs -> runs <= 3);
  }

  @Test
  void newObjectGoesBeforeTheRunsThatOneSecretHasCaused() {
    IntStream.range(0, 30).forEach(i -> create("s" + i, ""));
    CompletableFuture<Void> goOn = new CompletableFuture<>();
    operator.reconcile(
        Operator.ANY_REPLICA.withConcurrency(1),
        (site, run) -> operator.secrets.get(ns, "shared").ifPresent(secret -> goOn.join()));
    operator.settle();
    putSecret("shared", "1");
    eventually(() -> assertThat(operator.runs).hasSize(1));

    Waits.join(operator.sites.whenSeen(create("new", ""), Duration.ofMinutes(1)));
    goOn.complete(null);

    List<String> runs = operator.settle();
    assertThat(runs).hasSize(31);
    assertThat(runs.indexOf("new")).isLessThan(3);
  }

  @Test
  void restartWritesNothingForAWholeNumberWithAPointOrOnePortOnTwoProtocols() {
    String group = ns + ".test";
    CLUSTER.install(
        Samples.crd("Chart", group, "v1"), Samples.generic(group + "/v1", "Chart", ns, "first"));
    List<HasMetadata> children =
        Stream.of(
                "apiVersion: "
                    + group
                    + "/v1\nkind: Chart\nmetadata: {name: a}\nspec: {weight: 1.0, more: [2.0]}",
                "apiVersion: v1\n"
                    + "kind: Service\n"
                    + "metadata: {name: dns}\n"
                    + "spec: {ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol:"
                    + " UDP}]}")
            .<HasMetadata>map(new KubernetesSerialization()::unmarshal)
            .toList();
    create("a", "");
    for (int writes : new int[] {2, 0}) {
      restart("informers.watch.services=", "informers.watch.charts.resource=charts.v1." + group);

      operator.reconcile((site, run) -> children.forEach(run::apply));
      operator.settle();

      assertThat(operator.requests.writes).hasSize(writes);
    }
  }

  @Test
  void runKeepsNoRepliesPastItsBudgetAndAsksAgainForOneThatItNeeds() throws Exception {
    try (Gateway gateway = new Gateway(CLUSTER)) {
      restartBehind(gateway);
      operator.reconcile(
          (site, run) ->
              Stream.of(0, 1, 2, 3, 4, 0, 4)
                  .forEach(i -> run.apply(Samples.configMap(null, "c" + i, "x".repeat(900_000)))));

      create("a", "");
      operator.settle();

      assertThat(operator.requests.writes).hasSize(5);
      assertThat(gateway.requests("GET .*/configmaps/")).singleElement().asString().endsWith("/c4");
    }
  }
}
