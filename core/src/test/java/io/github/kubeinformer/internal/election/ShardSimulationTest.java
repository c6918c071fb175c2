package io.github.kubeinformer.internal.election;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShardSimulationTest {
  private static final String RELEASED_IDENTITY = "replica_1a0457c4-7113-4ee5-9c66-64d06a9da1df";

  private static Simulation settled(long seed, int replicas) {
    Simulation world = new Simulation(seed);
    IntStream.range(0, replicas).forEach(i -> world.start(32));
    world.pass(Duration.ofSeconds(12));
    return world;
  }

  private static void assertAtRest(Simulation world) {
    assertThat(world.violations).as("shards with two owners").isEmpty();
    int running =
        world.replicas.stream()
            .filter(replica -> !replica.shards().isEmpty())
            .findFirst()
            .orElseThrow()
            .count;
    IntSummaryStatistics sizes =
        world.replicas.stream()
            .filter(replica -> replica.count == running)
            .mapToInt(replica -> replica.shards().cardinality())
            .summaryStatistics();
    assertThat(sizes.getSum()).as("owned").isEqualTo(running);
    assertThat(sizes.getMax() - sizes.getMin()).as("imbalance").isLessThanOrEqualTo(1);
  }

  private static void storm(Simulation world, int steps, int otherCount) {
    Random random = world.random;
    for (int step = 0; step < steps; step++) {
      world.badLuck = List.of(0.0, 0.02, 0.1, 0.4).get(random.nextInt(4));
      Simulation.Replica victim = world.replicas.get(random.nextInt(world.replicas.size()));
      int fault = random.nextInt(4);
      if (fault < 2) {
        victim.pause(Duration.ofMillis(random.nextInt(30_000)));
      } else {
        (fault == 2 ? (Runnable) victim::crash : (Runnable) victim::stop).run();
        world.start(random.nextInt(4) == 0 ? otherCount : 32);
      }
      world.pass(Duration.ofMillis(random.nextInt(8000)));
    }
    world.badLuck = 0;
    world.pass(Duration.ofSeconds(60));
  }

  @ParameterizedTest
  @CsvSource({"1,3,20", "2,6,20", "3,10,20", "7,4,20", "33,1,10", "100,1,4"})
  void noShardEverHasTwoOwnersAndAtRestAllAreOwnedAndBalanced(int replicas, int seeds, int faults) {
    for (int seed = 1; seed <= seeds; seed++) {
      Simulation world = settled(seed, replicas);
      assertAtRest(world);
      storm(world, faults, seed % 2 == 0 ? 5 : 32);
      assertAtRest(world);

      int before = world.requests;
      int changes = world.log.size();
      world.pass(Duration.ofSeconds(15));
      // One write and one list each period, which is about 1.65 s.
      assertThat((world.requests - before) * 4.0 / world.replicas.size())
          .as("requests a minute")
          .isBetween(56.0, 90.0);
      assertThat(world.log).as("moves at rest").hasSize(changes);
      assertThat(world.server.size()).as("Leases").isEqualTo(world.replicas.size());
      System.out.printf(
          "%d replicas: %d Lease requests a minute%n",
          world.replicas.size(), (world.requests - before) * 4);
    }
  }

  private static Simulation.Replica startScanner(Simulation world, Role role) {
    Set<Workload.Task> scan = Set.of(new Workload.Task("pods", "0", "scan"));
    return world.start(
        role,
        32,
        role == Role.LEADER ? new Workload(scan, Set.of()) : new Workload(Set.of(), scan));
  }

  @Test
  void leaderAndShardsOfOneHandlerNeverActTogetherAndOneOfThemActsAtRest() {
    for (int seed = 1; seed <= 20; seed++) {
      Simulation world = new Simulation(seed);
      Random random = world.random;
      IntStream.range(0, 4).forEach(i -> startScanner(world, Role.values()[i % 2]));
      for (int step = 0; step < 20; step++) {
        world.badLuck = List.of(0.0, 0.02, 0.1, 0.4).get(random.nextInt(4));
        world.pass(Duration.ofMillis(random.nextInt(12_000)));
        Simulation.Replica victim = world.replicas.get(random.nextInt(world.replicas.size()));
        if (random.nextInt(3) == 0) {
          victim.pause(Duration.ofMillis(random.nextInt(30_000)));
        } else {
          (random.nextBoolean() ? (Runnable) victim::crash : (Runnable) victim::stop).run();
          startScanner(world, Role.values()[random.nextInt(2)]);
        }
      }
      world.badLuck = 0;
      world.pass(Duration.ofSeconds(75));

      assertThat(world.violations).as("seed %d", seed).isEmpty();
      assertThat(
              world.replicas.stream()
                  .mapToDouble(replica -> replica.shards().cardinality() / (double) replica.count)
                  .sum())
          .as("seed %d", seed)
          .isEqualTo(1);
    }
  }

  @ParameterizedTest
  @EnumSource(Role.class)
  void leaseOfACrashedReplicaInTheOtherRoleIsWaitedOutOnlyOnce(Role role) {
    Simulation world = new Simulation(1);
    Simulation.Replica old = startScanner(world, role == Role.LEADER ? Role.SHARDS : Role.LEADER);
    world.pass(Duration.ofSeconds(3));
    old.crash();
    Simulation.Replica first = startScanner(world, role);
    world.pass(Duration.ofSeconds(12));
    assertThat(first.shards().cardinality()).isZero();
    assertThat(first.leadership.isDecided()).isFalse();
    world.pass(Duration.ofSeconds(8));
    assertThat(first.shards().cardinality()).isEqualTo(first.count);

    first.stop();
    world.pass(Duration.ofSeconds(1));
    Simulation.Replica second = startScanner(world, role);
    world.pass(Duration.ofSeconds(1));
    assertThat(second.shards().cardinality()).isEqualTo(second.count);
  }

  @ParameterizedTest
  @EnumSource(Role.class)
  void nothingIsDecidedWhileTheHolderMayBeDead(Role role) {
    Simulation world = new Simulation(1);
    Simulation.Replica holder = startScanner(world, role);
    world.pass(Duration.ofSeconds(3));
    Simulation.Replica second = startScanner(world, role);
    world.pass(Duration.ofSeconds(6));
    assertThat(second.leadership.isDecided()).isTrue();

    holder.crash();
    second.stop();
    world.pass(Duration.ofSeconds(1));
    Simulation.Replica third = startScanner(world, role);
    world.pass(Duration.ofSeconds(12));
    assertThat(third.leadership.isDecided()).isFalse();
    world.pass(Duration.ofSeconds(8));
    assertThat(third.leadership.isDecided()).isTrue();
    assertThat(third.shards().cardinality()).isEqualTo(third.count);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 32})
  void replicasThatAreFirstAskedTogetherAnswerForEachShardOnce(int shards) {
    for (int seed = 1; seed <= 30; seed++) {
      Simulation world = new Simulation(seed);
      List<Simulation.Replica> waiting = new ArrayList<>();
      List<Integer> answered = new ArrayList<>();
      for (int step = 0; step < 3 || (!waiting.isEmpty() && step < 10_000); step++) {
        if (step < 3) {
          waiting.add(world.start(shards));
        }
        world.pass(Duration.ofMillis(world.random.nextInt(seed * 4) + 1));
        for (Simulation.Replica replica : List.copyOf(waiting)) {
          if (replica.leadership.isDecided()) {
            waiting.remove(replica);
            replica.shards().stream().forEach(answered::add);
          }
        }
      }
      assertThat(answered).as("seed %d", seed).hasSize(shards).doesNotHaveDuplicates();
    }
  }

  @ParameterizedTest
  @CsvSource({RELEASED_IDENTITY + ",0", "another-elector,32"})
  void leaseThatNamesNoWorkKeepsShardsWaitingUntilItExpiresIfAReplicaHoldsIt(
      String holder, int shards) {
    Simulation world = new Simulation(1);
    world.server.put("shop", Wire.json("{'spec':{'holderIdentity':'" + holder + "'}}"));
    Simulation.Replica sharded = startScanner(world, Role.SHARDS);

    world.pass(Duration.ofSeconds(10));
    assertThat(sharded.shards().cardinality()).isEqualTo(shards);

    world.pass(Duration.ofSeconds(20));
    assertThat(sharded.shards().cardinality()).isEqualTo(32);
  }

  @ParameterizedTest
  @EnumSource(Role.class)
  void replicaThatGainsAClashingHandlerLaterStepsBack(Role role) {
    Simulation world = new Simulation(1);
    Simulation.Replica first = startScanner(world, role == Role.LEADER ? Role.SHARDS : Role.LEADER);
    Simulation.Replica late = startScanner(world, role);
    Workload clashing = late.workload;
    late.workload = Workload.NONE;
    world.pass(Duration.ofSeconds(10));
    assertThat(late.shards().isEmpty()).isFalse();

    late.workload = clashing;
    world.pass(Duration.ofSeconds(10));

    assertThat(late.shards().isEmpty()).isTrue();
    assertThat(first.shards().isEmpty()).isFalse();
  }

  @Test
  void withoutTheDeadlineTwoOwnersAreFound() {
    Simulation world = settled(1, 3);
    world.clocksStopInPauses = true;
    storm(world, 20, 32);

    assertThat(world.violations).isNotEmpty();
  }

  @Test
  void oneSeedGivesOneHistory() {
    assertThat(
            Stream.generate(() -> settled(1, 3))
                .limit(2)
                .map(
                    world -> {
                      storm(world, 5, 32);
                      return world.log;
                    })
                .distinct())
        .hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 6})
  void joinAndLeaveMoveOnlyWhatTheyMust(int replicas) {
    Simulation world = settled(replicas, replicas);
    Map<Simulation.Replica, BitSet> before =
        world.replicas.stream()
            .collect(Collectors.toMap(replica -> replica, Simulation.Replica::shards));
    Simulation.Replica joiner = world.start(32);
    world.pass(Duration.ofSeconds(6));
    assertAtRest(world);
    assertThat(joiner.shards().cardinality()).isEqualTo(32 / (replicas + 1));
    before.forEach(
        (replica, had) ->
            assertThat(had.stream().boxed())
                .containsAll(replica.shards().stream().boxed().toList()));

    before.replaceAll((replica, had) -> replica.shards());
    joiner.stop();
    world.pass(Duration.ofSeconds(3));
    assertAtRest(world);
    before.forEach(
        (replica, had) ->
            assertThat(replica.shards().stream().boxed())
                .containsAll(had.stream().boxed().toList()));
  }

  @Test
  void replicaWithAnotherCountSaysWhyAndWaits() {
    Simulation world = settled(1, 1);
    Simulation.Replica other = world.start(8);
    world.pass(Duration.ofSeconds(30));
    assertThat(other.shards().isEmpty()).isTrue();
    assertThat(other.leadership.problem())
        .get()
        .asString()
        .startsWith("Replicas with 32 shards are running");
    assertThat(other.leadership.unowned()).isZero();

    world.replicas.get(0).crash();
    world.pass(Duration.ofSeconds(21));
    assertThat(other.shards().cardinality()).isEqualTo(8);
  }
}
