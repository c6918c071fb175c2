package io.github.kubeinformer.internal.election;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.ResourceKey;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How long work is left undone when a replica goes, with the default lease timing. */
class HandOverTimeTest {
  private static final Duration STEP = Duration.ofMillis(100);

  /** A watch of one second, and the requests around it. */
  private static final Duration CATCH_UP = Duration.ofMillis(1500);

  @ParameterizedTest
  @EnumSource(Role.class)
  void othersTakeOverWithin5SecondsOfACleanStop(Role role) {
    assertThat(handOvers(role, Simulation.Replica::stop))
        .allSatisfy(taken -> assertThat(taken).isBetween(CATCH_UP, Duration.ofSeconds(5)));
  }

  @ParameterizedTest
  @EnumSource(Role.class)
  void othersTakeOverWithin20SecondsOfAKillButNotBeforeTheRenewDeadline(Role role) {
    assertThat(handOvers(role, Simulation.Replica::crash))
        .allSatisfy(
            taken -> assertThat(taken).isBetween(Duration.ofSeconds(10), Duration.ofSeconds(20)));
  }

  @Test
  void replicaWithAFailedCacheLetsOthersTryFirstAndLeadsIfThereAreNone() {
    for (int seed = 1; seed <= 20; seed++) {
      Simulation world = new Simulation(seed);
      Simulation.Replica first = world.start(Role.LEADER, 1, Workload.NONE);
      world.pass(Duration.ofSeconds(1));
      Simulation.Replica ailing = world.start(Role.LEADER, 1, Workload.NONE);
      ailing.ailing = true;
      Simulation.Replica healthy = world.start(Role.LEADER, 1, Workload.NONE);
      world.pass(Duration.ofMillis(5000 + world.random.nextInt(2000)));

      first.stop();
      world.pass(Duration.ofSeconds(6));
      assertThat(owned(healthy)).as("seed %d", seed).isOne();

      healthy.stop();
      world.pass(Duration.ofSeconds(6));
      assertThat(owned(ailing)).as("seed %d", seed).isOne();
      assertThat(world.violations).isEmpty();
    }
  }

  @Test
  void disabledReplicasGetShardsOnlyWhileThereIsNoOther() {
    Simulation world = new Simulation(1);
    Simulation.Replica healthy = world.start(32);
    List<Simulation.Replica> disabled = List.of(world.start(32), world.start(32));
    disabled.forEach(replica -> replica.disabled = true);
    world.pass(Duration.ofSeconds(20));
    assertThat(owned(healthy)).isEqualTo(32);

    healthy.stop();
    world.pass(Duration.ofSeconds(20));

    assertThat(disabled).map(HandOverTimeTest::owned).containsExactly(16, 16);
    assertThat(world.violations).isEmpty();
  }

  @Test
  void disabledLeaderThatHasLostItsTermDoesNotTakeItsOwnLeaseBack() {
    for (int seed = 1; seed <= 10; seed++) {
      Simulation world = new Simulation(seed);
      Simulation.Replica stuck = world.start(Role.LEADER, 1, Workload.NONE);
      world.pass(Duration.ofSeconds(3));
      Simulation.Replica healthy = world.start(Role.LEADER, 1, Workload.NONE);
      world.pass(Duration.ofSeconds(3));

      stuck.disabled = true;
      stuck.pause(Duration.ofMillis(11_500));
      world.pass(Duration.ofSeconds(40));

      assertThat(owned(healthy)).as("seed %d", seed).isOne();
    }
  }

  @Test
  void shardThatComesBackIsNoLongerThatOfACallFromBefore() {
    Simulation world = new Simulation(1);
    Simulation.Replica first = world.start(32);
    world.pass(Duration.ofSeconds(10));
    Term term = first.leadership.term();
    List<ResourceKey> keys =
        IntStream.range(0, 50).mapToObj(i -> new ResourceKey("ns", "k" + i)).toList();
    List<BooleanSupplier> tenures = keys.stream().map(term::tenureOf).toList();
    Simulation.Replica visitor = world.start(32);
    world.pass(Duration.ofSeconds(20));
    List<Boolean> kept = keys.stream().map(term::mayActOn).toList();

    visitor.stop();
    world.pass(Duration.ofSeconds(20));

    assertThat(keys).allMatch(term::mayActOn);
    assertThat(tenures).map(BooleanSupplier::getAsBoolean).contains(false).isEqualTo(kept);
  }

  private static List<Duration> handOvers(Role role, Consumer<Simulation.Replica> end) {
    return IntStream.rangeClosed(1, 40).mapToObj(seed -> handOver(seed, role, end)).toList();
  }

  private static Duration handOver(int seed, Role role, Consumer<Simulation.Replica> end) {
    Simulation world = new Simulation(seed);
    world.catchUp = CATCH_UP;
    for (int i = 0; i < 2 + seed % 3; i++) {
      world.start(role, 32, Workload.NONE);
      world.pass(Duration.ofMillis(world.random.nextInt(2000)));
    }
    world.pass(Duration.ofSeconds(15));
    Simulation.Replica leaving =
        world.replicas.stream().max(Comparator.comparing(HandOverTimeTest::owned)).orElseThrow();
    List<Simulation.Replica> others =
        world.replicas.stream().filter(replica -> replica != leaving).toList();

    end.accept(leaving);

    Duration taken = Duration.ZERO;
    while (others.stream().mapToInt(HandOverTimeTest::owned).sum() < leaving.count
        && taken.toMinutes() < 1) {
      world.pass(STEP);
      taken = taken.plus(STEP);
    }
    assertThat(world.violations).isEmpty();
    return taken;
  }

  private static int owned(Simulation.Replica replica) {
    return replica.shards().cardinality();
  }
}
