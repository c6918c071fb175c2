package io.github.kubeinformer.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The cases that run against a real API server. */
final class RealCases implements AutoCloseable {
  static final String HEAP = "4g";
  private static final String SYNC_TIME = "Time to synced, s";
  private static final String SYNC_CPU = "CPU to synced, s";

  private final Size size;
  private final Results results;
  private @Nullable RealServer running;

  RealCases(Size size, Results results) {
    this.size = size;
    this.results = results;
  }

  RealServer server() throws IOException, GeneralSecurityException {
    if (running == null) {
      running = new RealServer();
    }
    return running;
  }

  /** Returns a server that no earlier case has used. */
  RealServer fresh() throws IOException, GeneralSecurityException {
    close();
    return server();
  }

  /** Stops the server. A later case starts another. */
  @Override
  public void close() throws IOException {
    if (running != null) {
      running.close();
      running = null;
    }
  }

  void pods() throws IOException, GeneralSecurityException {
    RealServer server = server();
    server.load(Kind.PODS, size.pods());
    Set<Long> inNamespace = new HashSet<>();
    for (int round = 0; round < size.rounds(); round++) {
      for (Contender.Name name : Contender.Name.inRound(round)) {
        inNamespace.add(podsTurn(name, server.kubeconfig()));
      }
      floorTurn(server.kubeconfig());
    }
    Assert.state(inNamespace.size() == 1, "The namespace indexes differ.");
  }

  /** Returns how many pods the index has for one namespace. */
  private long podsTurn(Contender.Name name, Path kubeconfig) throws IOException {
    try (Fork fork = InformerTrial.fork(name, Kind.PODS, kubeconfig, HEAP)) {
      long[] sync = fork.ask("sync");
      fork.ask("idle " + size.seconds() * 2 / 5);
      long read = fork.ask("read")[0];
      long[] indexes = fork.ask("indexes");
      long[] heap = fork.ask("heap");
      results.add("Live heap per pod, bytes", name, (double) heap[0] / size.pods());
      results.add("Resident outside the heap, MB", name, heap[1] / 1e6);
      results.add(SYNC_TIME, name, sync[0] / 1e9);
      results.add(SYNC_CPU, name, sync[1] / 1e9);
      results.add("First read, 4 s later, ms", name, read / 1e6);
      results.add("Then first use of both indexes, s", name, indexes[1] / 1e9);
      results.checkSame("pods", fork, size.pods());
      return indexes[0];
    }
  }

  private void floorTurn(Path kubeconfig) throws IOException {
    try (Fork fork = Fork.trying(FloorTrial.class, HEAP, kubeconfig)) {
      long[] floor = fork.ask("sync");
      results.add(SYNC_TIME, Contender.Name.FLOOR, floor[0] / 1e9);
      results.add(SYNC_CPU, Contender.Name.FLOOR, floor[1] / 1e9);
    }
  }

  void delayed() throws IOException, GeneralSecurityException {
    String measure = "Time to synced with 50 ms added to each round trip, s";
    RealServer server = server();
    server.load(Kind.PODS, size.pods());
    try (DelayedLink link = new DelayedLink(server.port(), Duration.ofMillis(50))) {
      Path kubeconfig = server.kubeconfig(link.port());
      for (int round = 0; round < size.rounds(); round++) {
        for (Contender.Name name : List.of(Contender.Name.STARTER, Contender.Name.FABRIC8)) {
          try (Fork fork = InformerTrial.fork(name, Kind.PODS, kubeconfig, HEAP)) {
            results.add(measure, name, fork.ask("sync")[0] / 1e9);
            results.checkSame("pods", fork, size.pods());
          }
        }
      }
    }
  }

  void others() throws IOException, GeneralSecurityException {
    RealServer server = server();
    for (Kind kind : List.of(Kind.CONFIG_MAPS, Kind.WIDGETS)) {
      server.load(kind, size.others());
      for (Contender.Name name : Contender.Name.INFORMERS) {
        try (Fork fork = InformerTrial.fork(name, kind, server.kubeconfig(), HEAP)) {
          fork.ask("sync");
          long heap = fork.ask("heap")[0];
          // The server keeps a few ConfigMaps of its own.
          int count = Math.max(size.others(), (int) fork.ask("digest")[0]);
          results.add(
              "Live heap per "
                  + (kind == Kind.WIDGETS ? "custom resource" : "ConfigMap of random data")
                  + ", bytes",
              name,
              (double) heap / count);
          results.checkSame(kind.plural, fork, count);
        }
      }
    }
  }

  /** Long enough for each watch to have been renewed. */
  void watches() throws IOException, GeneralSecurityException {
    RealServer server = server();
    server.load(Kind.CONFIG_MAPS, size.watches());
    for (int round = 0; round < size.rounds(); round++) {
      long[] one = footprint(server, 1);
      long[] many = footprint(server, size.watches());
      results.add(
          "%,d watches: peak threads beyond one watch's".formatted(size.watches()),
          (double) (many[0] - one[0]));
      results.add(
          "%,d watches: resident memory beyond one watch's, MB".formatted(size.watches()),
          (many[1] - one[1]) / 1e6);
    }
  }

  /** The larger number comes first, so that a warmer JVM can only count against it. */
  void churn() throws IOException, GeneralSecurityException {
    RealServer server = server();
    int most = size.watches() * 2;
    server.load(Kind.CONFIG_MAPS, most + 1);
    String cycles = "churn " + (1 + size.seconds() * 20);
    try (Fork fork =
        InformerTrial.fork(Contender.Name.STARTER, Kind.CONFIG_MAPS, server.kubeconfig(), HEAP)) {
      for (int round = 0; round < size.rounds(); round++) {
        for (int open : List.of(most, most / 10)) {
          fork.ask("watches " + open);
          long[] times = fork.ask(cycles);
          results.add(
              "Opening an informer, until handled, with %,d open, ms".formatted(open),
              times[0] / 1e6);
          results.add("Closing an informer with %,d open, µs".formatted(open), times[1] / 1e3);
        }
      }
    }
  }

  private long[] footprint(RealServer server, int watches) throws IOException {
    try (Fork fork =
        InformerTrial.fork(Contender.Name.STARTER, Kind.CONFIG_MAPS, server.kubeconfig(), "64m")) {
      fork.ask("watches " + watches);
      return fork.ask("footprint " + size.seconds() * 5 / 2);
    }
  }
}
