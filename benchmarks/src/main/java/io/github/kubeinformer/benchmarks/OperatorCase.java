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
record OperatorCase(RealServer server, int sites, Results results) {

  static void measure(RealServer server, Size size, Results results) throws IOException {
    OperatorCase both = new OperatorCase(server, size.others(), results);
    for (int round = 0; round < size.rounds(); round++) {
      both.turn(Contender.Name.STARTER, "starter-" + round);
      both.turn(Contender.Name.SDK, "sdk-" + round);
    }
  }

  private void turn(Contender.Name name, String namespace) throws IOException {
    server.fill(namespace, Kind.SITES, sites);
    long[] first = run(name, namespace, "converge");
    String operator = "An operator with %,d owners: ".formatted(sites);
    results.add(operator + "time to converge, s", name, first[0] / 1e9);
    results.add(operator + "CPU to converge, s", name, first[1] / 1e9);
    results.add(operator + "requests to converge", name, (double) first[2]);
    results.add(operator + "live heap, MB", name, first[3] / 1e6);
    long[] again = run(name, namespace, "restart");
    results.add(operator + "time after a restart, s", name, again[0] / 1e9);
    results.add(operator + "requests after a restart", name, (double) again[2]);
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
    try (Fork fork =
        name == Contender.Name.SDK
            ? Fork.tryingOn(
                sdkClassPath(), SdkOperator.class, RealCases.HEAP, server.kubeconfig(), namespace)
            : Fork.trying(StarterOperator.class, RealCases.HEAP, server.kubeconfig(), namespace)) {
      return fork.ask(command + " " + sites);
    }
  }

  private static String sdkClassPath() throws IOException {
    return "benchmarks/target/benchmarks.jar"
        + File.pathSeparator
        + Files.readString(Path.of("benchmarks/sdk/target/classpath")).strip();
  }
}
