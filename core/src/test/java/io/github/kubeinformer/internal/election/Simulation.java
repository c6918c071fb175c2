package io.github.kubeinformer.internal.election;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.impl.KubernetesClientImpl;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.support.VirtualTimer;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.LeaseServer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Replicas that run the product's own code on one thread and virtual time, over a bad network. */
final class Simulation {

  private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

  final Random random;
  final LeaseServer server = new LeaseServer();
  final List<Replica> replicas = new ArrayList<>();
  final List<String> log = new ArrayList<>();
  final List<String> violations = new ArrayList<>();

  /** The share of requests that are lost or late, on the way there or back. */
  double badLuck;

  /** A replica whose clock stands still while it is paused has, in effect, no deadline. */
  boolean clocksStopInPauses;

  /** How long a replica's caches take to catch up when it gains the Lease or a shard. */
  Duration catchUp = Duration.ZERO;

  int requests;

  private final VirtualTimer time = new VirtualTimer();
  private final Deque<Runnable> tasks = new ArrayDeque<>();

  /** For each count of shards, one key in each. */
  private final Map<Integer, List<ResourceKey>> keys = new HashMap<>();

  Simulation(long seed) {
    random = new Random(seed);
  }

  Replica start(int shards) {
    return start(Role.SHARDS, shards, Workload.NONE);
  }

  /** A leader counts as having the one shard of a count of its own. */
  Replica start(Role role, int shards, Workload workload) {
    Replica replica = new Replica(role, role == Role.LEADER ? 1 : shards, workload);
    replicas.add(replica);
    replica.leadership.claim(() -> checkOwners(replica), true);
    replica.leadership.setEnabled(true);
    return replica;
  }

  void pass(Duration period) {
    settle();
    time.advance(period, this::settle);
  }

  private void settle() {
    while (!tasks.isEmpty()) {
      tasks.poll().run();
    }
  }

  /** Two owners can come about only when one of them gains a shard, or wakes. */
  private void checkOwners(Replica changed) {
    Term term = changed.leadership.term();
    changed.last = term == null ? changed.last : term;
    BitSet own = changed.shards();
    log.add(time.nanos() + " " + changed.identity + " " + own);
    for (Replica other : own.isEmpty() ? List.<Replica>of() : replicas) {
      BitSet theirs = other == changed ? new BitSet() : other.shards();
      if (other.count == changed.count ? own.intersects(theirs) : !theirs.isEmpty()) {
        violations.add(
            changed.identity + " has " + own + ", and " + other.identity + " has " + theirs);
      }
    }
  }

  final class Replica implements Timer {
    final int count;
    final String identity = "replica-" + random.nextLong();
    final Leadership leadership;
    Workload workload;

    /** Its clocks start anywhere, and run up to a tenth fast or slow. */
    private final double rate = 0.9 + random.nextDouble() / 5;

    private final Duration skew = Duration.ofSeconds(random.nextInt(7200) - 3600);
    private long offset = random.nextLong();
    private final List<Runnable> held = new ArrayList<>();

    /** Whether one of its caches has failed. */
    boolean ailing;

    boolean disabled;

    private Term last;
    private Long pausedAt;
    private boolean dead;

    Replica(Role role, int count, Workload first) {
      this.workload = first;
      this.count = count;
      LeaseSettings usual = LeaseSettings.DEFAULTS;
      Config config = new ConfigBuilder(Config.empty()).withMasterUrl("http://127.0.0.1:1").build();
      leadership =
          new Leadership(
              role,
              new ApiServer(
                  new KubernetesClientImpl(
                      Call.transport(this::send, () -> CompletableFuture.completedFuture(null)),
                      config,
                      () -> Runnable::run,
                      SERIALIZATION),
                  "",
                  this),
              new LeaseSettings(
                  "shop",
                  "ns",
                  usual.leaseDuration(),
                  usual.renewDeadline(),
                  usual.retryPeriod(),
                  count),
              () -> identity,
              new Threads(this, this::execute, this::execute, () -> {}),
              new Caches() {
                @Override
                public void catchUp(Consumer<Boolean> then) {
                  Replica.this.catchUp(then);
                }

                @Override
                public boolean isAnyFailing() {
                  return ailing;
                }

                @Override
                public boolean isDisabled() {
                  return disabled;
                }
              },
              () -> workload,
              () -> {});
    }

    private void catchUp(Consumer<Boolean> then) {
      if (catchUp.isZero()) {
        then.accept(true);
      } else {
        after(catchUp, () -> then.accept(true));
      }
    }

    /** Returns those that it believes it may act on at this instant. */
    BitSet shards() {
      List<ResourceKey> samples =
          keys.computeIfAbsent(
              count,
              shards ->
                  IntStream.range(0, shards)
                      .mapToObj(
                          shard ->
                              IntStream.iterate(0, i -> i + 1)
                                  .mapToObj(i -> new ResourceKey("ns", "k" + i))
                                  .filter(key -> ShardSet.shardOf(key, shards) == shard)
                                  .findFirst()
                                  .orElseThrow())
                      .toList());
      BitSet shards = new BitSet();
      IntStream.range(0, last == null || dead ? 0 : count)
          .filter(shard -> last.mayActOn(samples.get(shard)))
          .forEach(shards::set);
      return shards;
    }

    void crash() {
      dead = true;
      replicas.remove(this);
    }

    void stop() {
      leadership.setEnabled(false);
      Stages.onDone(leadership.ended(), failure -> crash());
    }

    void pause(Duration length) {
      if (pausedAt == null) {
        pausedAt = time.nanos();
        time.after(
            length,
            () -> {
              offset -= clocksStopInPauses ? (long) ((time.nanos() - pausedAt) * rate) : 0;
              pausedAt = null;
              checkOwners(this);
              Collections.shuffle(held, random);
              held.forEach(this::execute);
              held.clear();
            });
      }
    }

    private void execute(Runnable task) {
      tasks.add(
          () -> {
            if (pausedAt != null) {
              held.add(task);
            } else if (!dead) {
              task.run();
            }
          });
    }

    private CompletableFuture<HttpResponse<AsyncBody>> send(
        HttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> reader) {
      requests++;
      Call call = new Call(request, reader, Duration.ZERO, Simulation.this::settle);
      travel(
          () -> {
            LeaseServer.Answer answer = server.handle(request);
            travel(
                () ->
                    execute(() -> call.answer(answer.code(), Map.of()).send(answer.body()).end()));
          });
      return call.response;
    }

    private void travel(Runnable arrival) {
      boolean unlucky = random.nextDouble() < badLuck;
      if (!unlucky || random.nextBoolean()) {
        time.after(
            Duration.ofMillis(
                1 + random.nextInt(!unlucky ? 20 : random.nextBoolean() ? 3000 : 25_000)),
            arrival);
      }
    }

    @Override
    public long nanos() {
      return offset
          + (long) ((pausedAt != null && clocksStopInPauses ? pausedAt : time.nanos()) * rate);
    }

    @Override
    public Instant now() {
      return time.now().plus(skew);
    }

    @Override
    public Alarm after(Duration delay, Runnable task) {
      return time.after(
          Duration.ofNanos(Math.max(0, (long) (delay.toNanos() / rate)) + 10), () -> execute(task));
    }

    @Override
    public Duration jitter(Duration least, Duration most) {
      return Duration.ofNanos(random.nextLong(least.toNanos(), most.toNanos() + 1));
    }
  }
}
