package io.github.kubeinformer.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.springframework.util.Assert;

/** A routing table as a derived view and by hand, each at one size and at a tenth of it. */
final class JoinCases implements AutoCloseable {
  private static final List<Contender.Name> CONTENDERS =
      List.of(Contender.Name.STARTER, Contender.Name.FABRIC8, Contender.Name.FABRIC8_TUNED);
  private static final Duration BETWEEN_EVENTS = Duration.ofMillis(5);
  private static final int RENEWALS = 100;

  private final int count;
  private final Size size;
  private final Results results;
  private final ReplayServer server = new ReplayServer();
  private final Map<Contender.Name, Fork> forks = new EnumMap<>(Contender.Name.class);
  private final Replay routes;
  private final Replay slices;
  private final Replay secrets;
  private final byte[] newRoute;

  private JoinCases(int count, Size size, Results results) throws IOException {
    this.count = count;
    this.size = size;
    this.results = results;
    List<byte[]> all = Served.of(Kind.INGRESSES.objects(count + 1));
    newRoute = all.get(count);
    routes = server.serve(Kind.INGRESSES, all.subList(0, count));
    server.serve(Kind.SERVICES, Served.of(Kind.SERVICES.objects(count + 1)));
    slices = server.serve(Kind.SLICES, Served.of(Kind.SLICES.objects(count + 1)));
    secrets = server.serve(Kind.SECRETS, Served.of(Kind.SECRETS.objects(1)));
  }

  static void measure(Size size, Results results) throws IOException {
    for (int round = 0; round < size.rounds(); round++) {
      for (int count : size.withTenth(20_000)) {
        try (JoinCases cases = new JoinCases(count, size, results)) {
          cases.join(round == 0 ? CONTENDERS : CONTENDERS.subList(0, 2));
        }
        for (Contender.Name name : CONTENDERS.subList(0, round == 0 ? 2 : 0)) {
          try (JoinCases cases = new JoinCases(count, size, results)) {
            cases.renewals(name);
          }
        }
      }
    }
  }

  private Fork start(Contender.Name name, boolean withCertificate) throws IOException {
    Fork fork =
        Fork.trying(
            JoinTrial.class, RealCases.HEAP, server.kubeconfig(), name.name(), withCertificate);
    forks.put(name, fork);
    return fork;
  }

  private void add(String measure, Contender.Name name, double value) {
    results.add("%,d routes: %s".formatted(count, measure), name, value);
  }

  private void join(List<Contender.Name> names) throws IOException {
    for (Contender.Name name : names) {
      Fork fork = start(name, false);
      long[] startUp = fork.ask("start-up");
      results.checkSame("join of " + count, fork, count);
      add("CPU to the first full table, s", name, startUp[0] / 1e9);
      add("time to it, s", name, startUp[1] / 1e9);
      add("the whole JVM's live heap, MB", name, startUp[2] / 1e6);
    }
    bursts("computed", "CPU of a change that concerns one, µs");
    Fork starter = requireNonNull(forks.get(Contender.Name.STARTER));
    footprint(starter, "stall", "%,d stalled subscribers", count / 20);
    footprint(starter, "wait", "%,d waits", count / 2);
    delays();
    for (Contender.Name other : names.subList(1, names.size())) {
      requireNonNull(forks.remove(other)).close();
    }
    Assert.state(starter.ask("count")[0] == count + 1, "The count is wrong.");
    bursts("counted", "CPU of a change in a count over one key that all give, µs");
  }

  /**
   * All contenders get each burst at once, so that a change in the machine's speed is one for all.
   * The early bursts warm the JVMs up.
   */
  private void bursts(String awaiting, String measure) throws IOException {
    int changes = size.orFew(2_000);
    for (int burst = -3 * size.seconds(); burst <= size.seconds(); burst++) {
      int from = Math.floorMod(burst * changes, count - changes + 1);
      for (Fork fork : forks.values()) {
        fork.ask("mark " + (from + changes - 1));
      }
      slices.update(from, from + changes);
      for (Map.Entry<Contender.Name, Fork> each : forks.entrySet()) {
        long cpu = each.getValue().ask(awaiting + " " + slices.version())[0];
        if (burst >= 0) {
          add(measure, each.getKey(), cpu / 1e3 / changes);
        }
      }
    }
  }

  private void footprint(Fork fork, String command, String what, int howMany) throws IOException {
    long[] added = fork.ask(command + " " + howMany);
    String measure = what.formatted(howMany);
    add(measure + ": most threads added", Contender.Name.STARTER, (double) added[0]);
    add(measure + ": heap, MB", Contender.Name.STARTER, added[1] / 1e6);
    add(measure + ": heap left when they have gone, MB", Contender.Name.STARTER, added[2] / 1e6);
  }

  /** Times are comparable between processes, since both read the system's monotonic clock. */
  private void delays() throws IOException {
    long[] sent = new long[size.orFew(2_000)];
    for (Fork fork : forks.values()) {
      fork.ask("follow " + count);
    }
    long began = System.nanoTime();
    for (int i = 0; i < sent.length; i++) {
      LockSupport.parkNanos(began + i * BETWEEN_EVENTS.toNanos() - System.nanoTime());
      sent[i] = System.nanoTime();
      slices.update(i % count, i % count + 1);
    }
    for (Contender.Name name : forks.keySet()) {
      long[] seen = requireNonNull(forks.get(name)).ask("arrivals " + sent.length);
      long[] delays =
          IntStream.range(0, sent.length).mapToLong(i -> seen[i] - sent[i]).sorted().toArray();
      add("event to new value at 200 a second: median, ms", name, delays[delays.length / 2] / 1e6);
      add("the same: p99, ms", name, delays[delays.length * 99 / 100] / 1e6);
    }
  }

  private void renewals(Contender.Name name) throws IOException {
    Fork fork = start(name, true);
    fork.ask("follow " + count);
    fork.ask("mark");
    long began = System.nanoTime();
    long created = 0;
    for (int i = 0; i < RENEWALS; i++) {
      LockSupport.parkNanos(began + TimeUnit.SECONDS.toNanos(i) / RENEWALS - System.nanoTime());
      secrets.update(0, 1);
      if (i == RENEWALS / 2) {
        created = System.nanoTime();
        routes.add(newRoute);
      }
    }
    long[] answer = fork.ask("renewed " + secrets.version());
    String measure = "a Secret that all read changes 100 times in a second: ";
    add(measure + "passes", name, (double) answer[0] / count);
    add(measure + "a new route's wait, ms", name, (answer[1] - created) / 1e6);
  }

  @Override
  public void close() throws IOException {
    try (server) {
      for (Fork fork : forks.values()) {
        fork.close();
      }
    }
  }
}
