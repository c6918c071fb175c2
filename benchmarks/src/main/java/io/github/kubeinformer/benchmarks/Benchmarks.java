package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** Runs the cases that the arguments name, or all, and prints one table. */
public final class Benchmarks {
  private interface Case {
    void run() throws Exception;
  }

  private Benchmarks() {}

  /** Takes {@code --tiny} or {@code --once}, and the names of cases. */
  public static void main(String[] arguments) throws IOException {
    System.setProperty("kubernetes.disable.autoConfig", "true");
    List<String> chosen = new ArrayList<>(List.of(arguments));
    boolean tiny = chosen.remove("--tiny");
    Size full = chosen.remove("--once") ? Size.FULL.once() : Size.FULL;
    Size size = tiny ? Size.TINY : full;
    System.setProperty(Fork.TINY, String.valueOf(tiny));
    Results results = new Results();
    RealCases real = new RealCases(size, results);
    ReplayCases replay = new ReplayCases(size, results);
    Map<String, Case> cases = new LinkedHashMap<>();
    cases.put("pods", real::pods);
    cases.put("lists", () -> ListWays.measure(real.server(), size, results));
    cases.put("delayed", real::delayed);
    cases.put("others", real::others);
    cases.put("replaced", replay::replaced);
    cases.put("events", replay::events);
    cases.put("reads", () -> Reads.measure(size, results));
    cases.put("selector", () -> SelectorReads.measure(size, results));
    cases.put("custom-reads", () -> CustomReads.measure(size, results));
    cases.put("views", () -> ViewsTrial.measure(size, results));
    cases.put("every-read", () -> EveryRead.measure(size, results));
    cases.put("every-write", () -> EveryWrite.measure(real.server(), size, results));
    cases.put("join", () -> JoinCases.measure(size, results));
    cases.put("join-lookups", () -> JoinLookups.measure(size, results));
    cases.put("scale", replay::scale);
    cases.put("watches", real::watches);
    cases.put("churn", real::churn);
    cases.put("dependents", () -> DependentsTrial.measure(size, results));
    cases.put("operator", () -> OperatorCase.withUsualFlags(real.server(), size, results));
    cases.put("operator-small", () -> OperatorCase.withSmallFlags(real.server(), size, results));
    cases.put("costs", () -> CostCases.measure(real, size, results));
    cases.put("small-pod", () -> SmallPod.measure(real, size, results));
    cases.put("first-start", () -> SmallPod.measureFirstStart(real.fresh(), size, results));
    cases.put("shards", () -> ShardTrial.measure(real.server(), size, results));
    cases.put("hand-over", () -> HandOverTrial.measure(real.server(), size, results));
    cases.put("clusters", () -> FleetTrial.measure(size, results));
    cases.put("start-up", () -> StartUp.measure(size, results));
    cases.put("faults", () -> FaultCase.measure(size, results));
    if (!cases.keySet().containsAll(chosen)) {
      System.err.println("Give --tiny or --once, and any of the cases " + cases.keySet() + ".");
      System.exit(2);
    }
    int status = 0;
    for (String name : chosen.isEmpty() ? cases.keySet() : chosen) {
      System.err.println("Measuring " + name);
      try {
        requireNonNull(cases.get(name)).run();
      } catch (Exception failure) {
        LoggerFactory.getLogger(Benchmarks.class).error("The case {} failed", name, failure);
        status = 1;
      }
      // Only figures that count need a fresh server, and none running beside the other cases.
      if (!tiny) {
        real.close();
      }
    }
    Fork.endIdle();
    real.close();
    new PrintStream(System.out, true, UTF_8).println(results);
    System.exit(status);
  }
}
