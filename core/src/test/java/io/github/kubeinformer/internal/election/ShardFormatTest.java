package io.github.kubeinformer.internal.election;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.BitSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** What replicas of different releases must agree on. */
class ShardFormatTest {

  @Test
  void workloadIsReadFromItsAnnotationOnlyWhileItsWriterHoldsTheLease() {
    ObjectNode lease = JsonMapper.shared().createObjectNode();
    String stored = Wire.json("{'holder':'a','leaderOnly':['pods 1f bean.lead'],'sharded':[]}");
    Workload workload =
        new Workload(Set.of(new Workload.Task("pods", "1f", "bean.lead")), Set.of());
    workload.writeTo(lease.putObject("metadata"), "a");
    assertThat(lease.at("/metadata/annotations/kubeinformer.github.io~1work").asString())
        .isEqualTo(stored);

    lease.putObject("spec").put("holderIdentity", "a");
    assertThat(Workload.of(lease)).contains(workload);
    lease.putObject("spec").put("holderIdentity", "a replica that writes no workload");
    assertThat(Workload.of(lease)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"shop,cart,671", "shop,cart-2,378", ",node-1,716", "shop,größe,16"})
  void hashIsFixed(String namespace, String name, int shard) {
    assertThat(ShardSet.shardOf(new ResourceKey(namespace, name), 1024)).isEqualTo(shard);
  }

  @ParameterizedTest
  @ValueSource(strings = {"web-%d", "w%05d", "%d-web"})
  void namesThatHardlyDifferAreSpreadEvenly(String form) {
    int[] sizes = new int[32];
    IntStream.range(0, 32_000)
        .forEach(i -> sizes[ShardSet.shardOf(new ResourceKey("shop", form.formatted(i)), 32)]++);

    assertThat(IntStream.of(sizes)).allMatch(size -> size > 880 && size < 1120);
  }

  @Test
  void leaseHasAFixedNameLabelAndAnnotations() {
    ShardClaim claim = new ShardClaim(32, true, false, BitSet.valueOf(new long[] {0b100101}));
    ObjectNode lease = JsonMapper.shared().createObjectNode();
    claim.writeTo(lease.putObject("metadata"), "shop");

    assertThat(lease.path("metadata"))
        .hasToString(
            Wire.json(
                "{'labels':{'kubeinformer.github.io/shards-of':'shop'},'annotations':{'kubeinformer.github.io/shard-count':'32','kubeinformer.github.io/standing':'true','kubeinformer.github.io/disabled':'false','kubeinformer.github.io/shards':'0,2,5'}}"));
    assertThat(ShardClaim.of(lease)).isEqualTo(claim);
    assertThat(
            ShardStrategy.leaseOf(
                new LeaseSettings("shop", "", Duration.ZERO, Duration.ZERO, Duration.ZERO, 32),
                "a"))
        .isEqualTo("shop-shards-0cc175b9-c0f1-36a8-b1c3-99e269772661");
  }
}
