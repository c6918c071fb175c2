package io.github.kubeinformer.benchmarks;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Work whose cost could grow faster than the work does, each at one size and at a tenth of it. */
record CostCases(RealCases real, Size size, Results results) {
  /** Small enough that G1 has its smallest regions, in which large objects waste the most. */
  private static final String HEAP = "512m";

  /** How many new objects, one after the other, probe for a wait. */
  private static final int PROBES = 20;

  private interface Cost {
    void measure(int count) throws IOException, GeneralSecurityException;
  }

  static void measure(RealCases real, Size size, Results results)
      throws IOException, GeneralSecurityException {
    CostCases costs = new CostCases(real, size, results);
    costs.at(5_000, costs::unselectedChange);
    costs.at(3_000, costs::fanOut);
    costs.at(40, costs::slowCluster);
    costs.at(64 << 10, costs::backlog);
    costs.at(1_000, costs::ownKind);
    costs.at(200, costs::restart);
    costs.at(120, costs::largeChildren);
  }

  private void at(int full, Cost cost) throws IOException, GeneralSecurityException {
    for (int count : size.withTenth(full)) {
      cost.measure(count);
    }
  }

  /** The two labels take turns, so that a change in the machine's speed is one for both. */
  private void unselectedChange(int owners) throws IOException {
    int changes = size.orFew(500);
    List<String> apps = List.of("web", "other");
    Stream<ObjectNode> unselected =
        apps.stream()
            .flatMap(
                app ->
                    IntStream.range(0, changes)
                        .mapToObj(i -> configMap(app + i, Map.of("app", app), "")));
    Stream<ObjectNode> selected =
        IntStream.range(0, owners)
            .mapToObj(i -> configMap("page" + i, Map.of("app", "web", "site", "object-" + i), ""));
    try (ReplayServer server = new ReplayServer();
        Fork fork = replayed(server)) {
      server.serve(Kind.SITES, Served.of(Kind.SITES.objects(owners)));
      Replay configMaps =
          server.serve(Kind.CONFIG_MAPS, Served.of(Stream.concat(unselected, selected)));
      fork.ask("select");
      fork.ask("runs " + owners);
      // The early bursts warm the JVM up.
      for (int burst = -2 * size.seconds(); burst <= size.seconds(); burst++) {
        for (int app = 0; app < apps.size(); app++) {
          fork.ask("mark");
          configMaps.update(app * changes, (app + 1) * changes);
          // One owner selects this one, so its run shows that the burst has been dealt with.
          configMaps.update(2 * changes, 2 * changes + 1);
          long cpu = fork.ask("cpu")[0];
          if (burst >= 0) {
            results.add(
                "%,d owners select app=web,site=NAME: CPU of an unselected change with app=%s, µs"
                    .formatted(owners, apps.get(app)),
                cpu / 1e3 / changes);
          }
        }
      }
    }
  }

  private void fanOut(int owners) throws IOException {
    List<byte[]> objects = Served.of(Kind.SITES.objects(owners + 1));
    try (ReplayServer server = new ReplayServer();
        Fork fork = replayed(server)) {
      Replay sites = server.serve(Kind.SITES, objects.subList(0, owners));
      Replay shared = server.serve(Kind.CONFIG_MAPS, List.of());
      fork.ask("share " + owners);
      fork.ask("runs " + owners);
      long began = System.nanoTime();
      shared.add(Served.of(Stream.of(configMap(ReplayedCosts.SHARED, Map.of(), ""))).get(0));
      fork.ask("runs " + owners / 10);
      long created = System.nanoTime();
      sites.add(objects.get(owners));
      long started = fork.ask("started")[0];
      fork.ask("runs " + (owners - owners / 10));
      String measure =
          "One change reruns %,d owners for %d ms each: "
              .formatted(owners, ReplayedCosts.RUN_MILLIS);
      results.add(measure + "a new object's wait, ms", (started - created) / 1e6);
      results.add(measure + "time until all have run, s", (System.nanoTime() - began) / 1e9);
    }
  }

  private void slowCluster(int owners) throws IOException {
    Duration delay = Duration.ofSeconds(Math.max(1, size.seconds() / 2));
    try (ReplayServer near = new ReplayServer();
        ReplayServer slow = new ReplayServer(delay);
        Fork fork = Fork.trying(ReplayedCosts.class, HEAP, near.kubeconfig(), slow.kubeconfig())) {
      Replay nearSites = near.serve(Kind.SITES, List.of());
      Iterator<byte[]> newcomers = Served.of(Kind.SITES.objects(3 * PROBES)).iterator();
      Replay slowSites = slow.serve(Kind.SITES, List.of());
      fork.ask("fleet");
      // The first objects warm the JVM up.
      longestWait(nearSites, newcomers, fork);
      String measure =
          "%d owners whose writes take %d s: longest wait in another cluster "
              .formatted(owners, delay.toSeconds());
      results.add(measure + "before they exist, ms", longestWait(nearSites, newcomers, fork));
      Served.of(Kind.SITES.objects(owners)).forEach(slowSites::add);
      int workers = ReplayedCosts.CONCURRENCY;
      fork.ask("writing " + workers);
      results.add(measure + "while they write, ms", longestWait(nearSites, newcomers, fork));
      fork.ask("runs " + workers);
    }
  }

  /** Times are comparable between processes, since both read the system's monotonic clock. */
  private static double longestWait(Replay sites, Iterator<byte[]> newcomers, Fork fork)
      throws IOException {
    long longest = 0;
    for (int i = 0; i < PROBES; i++) {
      long created = System.nanoTime();
      sites.add(newcomers.next());
      longest = Math.max(longest, fork.ask("started")[0] - created);
    }
    return longest / 1e6;
  }

  private void backlog(int kibibytes) throws IOException {
    int bytes = 600_000;
    String noise = Base64.getEncoder().encodeToString(new Dice(5).bytes(bytes));
    try (ReplayServer server = new ReplayServer();
        Fork fork = replayed(server)) {
      Replay large =
          server.serve(
              Kind.CONFIG_MAPS,
              Served.of(Stream.of(configMap(ReplayedCosts.SHARED, Map.of(), noise))));
      fork.ask("limit " + kibibytes);
      // One change comes first, so that the buffers which any large event needs do not count.
      large.update(0, 1);
      fork.ask("heap " + large.version());
      fork.ask("block");
      long before = fork.ask("heap " + large.version())[0];
      for (int i = 0; i < kibibytes * 1024L / bytes + 4; i++) {
        large.update(0, 1);
      }
      long[] full = fork.ask("heap " + large.version());
      Assert.state(full[1] == 1, "The backlog is not full.");
      double heap = (double) (full[0] - before);
      String measure =
          "A full every-change backlog of %.1f MiB, of 600 KB objects: "
              .formatted(kibibytes / 1024.0);
      results.add(measure + "heap, MiB", heap / (1 << 20));
    }
  }

  private void ownKind(int owners) throws IOException, GeneralSecurityException {
    String namespace = "own-kind-" + owners;
    real.server().fill(namespace, Kind.SITES, owners);
    long[] answer = writing(namespace, HEAP, "list " + owners);
    String measure = "%,d owners list their own kind and write a status: ".formatted(owners);
    results.add(measure + "runs of each, on average", (double) answer[0] / owners);
    results.add(measure + "most runs of one", (double) answer[1]);
    results.add(
        measure + "time to settle (given up at %d), s".formatted(WritingCosts.PATIENCE.toSeconds()),
        answer[2] / 1e9);
  }

  private void restart(int owners) throws IOException, GeneralSecurityException {
    String namespace = "restart-" + owners;
    real.server().fill(namespace, Kind.SITES, owners);
    Assert.state(
        writing(namespace, HEAP, "children " + owners)[0] >= 2L * owners,
        "Some children are missing.");
    results.add(
        "A restart with %,d owners of a 1.0 and of one port on TCP and UDP: requests for children"
            .formatted(owners),
        (double) writing(namespace, HEAP, "children " + owners)[0]);
  }

  private void largeChildren(int children) throws IOException, GeneralSecurityException {
    String namespace = "large-" + children;
    real.server().fill(namespace, Kind.SITES, 1);
    long[] answer = writing(namespace, "96m", "large " + children);
    String measure = "One run applies %d ConfigMaps of 900 KB, in -Xmx96m: ".formatted(children);
    results.add(measure + "time, s", answer[0] / 1e9);
    results.add(measure + "live heap at its end, MB", answer[1] / 1e6);
  }

  private long[] writing(String namespace, String heap, String command)
      throws IOException, GeneralSecurityException {
    try (Fork fork = Fork.trying(WritingCosts.class, heap, real.server().kubeconfig(), namespace)) {
      return fork.ask(command);
    }
  }

  private static Fork replayed(ReplayServer server) throws IOException {
    return Fork.trying(ReplayedCosts.class, HEAP, server.kubeconfig());
  }

  private static ObjectNode configMap(String name, Map<String, String> labels, String text) {
    return JsonMapper.shared()
        .valueToTree(
            Map.of(
                "metadata",
                Map.of("namespace", ReplayedCosts.NAMESPACE, "name", name, "labels", labels),
                "data",
                Map.of("text", text)));
  }
}
