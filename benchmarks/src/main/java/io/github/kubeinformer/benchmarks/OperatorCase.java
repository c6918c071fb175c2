package io.github.kubeinformer.benchmarks;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Has each operator converge a namespace of new sites, and then start again on it. */
record OperatorCase(
    RealServer server, int sites, String label, List<String> flags, Results results) {
  /** The SDK keeps about 125 MB alive, so all get this heap and not the 64 MB of a small pod. */
  private static final String SMALL_HEAP = "384m";

  static void withUsualFlags(RealServer server, Size size, Results results) throws IOException {
    new OperatorCase(server, size.others(), "usual", Fork.usualFlags(RealCases.HEAP), results)
        .measure(size.rounds());
  }

  static void withSmallFlags(RealServer server, Size size, Results results) throws IOException {
    new OperatorCase(server, size.others(), "small", Fork.smallFlags(SMALL_HEAP), results)
        .measure(size.rounds());
  }

  private void measure(int rounds) throws IOException {
    for (int round = 0; round < rounds; round++) {
      turn(Contender.Name.FLOOR, "floor-" + label + round);
      turn(Contender.Name.STARTER, "starter-" + label + round);
      turn(Contender.Name.SDK, "sdk-" + label + round);
    }
  }

  private void turn(Contender.Name name, String namespace) throws IOException {
    server.fill(namespace, Kind.SITES, sites);
    double serverCpu = server.cpuSeconds();
    long[] first = run(name, namespace, "converge");
    String operator = "An operator with %,d owners, %s flags: ".formatted(sites, label);
    results.add(operator + "time to converge, s", name, first[0] / 1e9);
    results.add(operator + "CPU to converge, s", name, first[1] / 1e9);
    results.add(operator + "the server's CPU meanwhile, s", name, server.cpuSeconds() - serverCpu);
    results.add(operator + "requests to converge", name, (double) first[2]);
    if (name != Contender.Name.FLOOR) {
      results.add(operator + "live heap, MB", name, first[3] / 1e6);
      long[] again = run(name, namespace, "restart");
      results.add(operator + "time after a restart, s", name, again[0] / 1e9);
      results.add(operator + "CPU after a restart, s", name, again[1] / 1e9);
      results.add(operator + "requests after a restart", name, (double) again[2]);
    }
    for (String children :
        List.of("/api/v1/namespaces/%s/configmaps", "/apis/apps/v1/namespaces/%s/deployments")) {
      JsonNode page =
          JsonMapper.shared()
              .readTree(server.admin().raw(children.formatted(namespace) + "?limit=1"));
      Assert.state(
          page.path("items").size() + page.at("/metadata/remainingItemCount").asInt(0) == sites,
          "Some children are missing.");
    }
  }

  private long[] run(Contender.Name name, String namespace, String command) throws IOException {
    try (Fork fork = fork(name, namespace)) {
      return fork.ask(command + " " + sites);
    }
  }

  private Fork fork(Contender.Name name, String namespace) throws IOException {
    Path kubeconfig = server.kubeconfig();
    return switch (name) {
      case SDK -> Fork.tryingOn(sdkClassPath(), SdkOperator.class, flags, kubeconfig, namespace);
      case FLOOR ->
          Fork.tryingOn(
              Fork.CLASS_PATH,
              FloorOperator.class,
              flags,
              kubeconfig,
              namespace,
              FloorOperator.prepare(
                  server.admin(), namespace, kubeconfig.resolveSibling("writes")));
      default ->
          Fork.tryingOn(Fork.CLASS_PATH, StarterOperator.class, flags, kubeconfig, namespace);
    };
  }

  private static String sdkClassPath() throws IOException {
    return "benchmarks/target/benchmarks.jar"
        + File.pathSeparator
        + Files.readString(Path.of("benchmarks/sdk/target/classpath")).strip();
  }
}
