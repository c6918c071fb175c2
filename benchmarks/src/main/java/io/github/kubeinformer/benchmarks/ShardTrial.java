package io.github.kubeinformer.benchmarks;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.internal.delivery.HandlerLimits;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.engine.EngineSettings;
import io.github.kubeinformer.internal.engine.Inspection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.springframework.util.Assert;

/** One replica of a sharded reconciler, each of whose runs waits 50 ms. */
final class ShardTrial implements Trial {

  private static final int SHARDS = LeaseSettings.DEFAULTS.shards();

  private final RequestCount leaseRequests = new RequestCount("/leases");
  private final Semaphore runs = new Semaphore(0);
  private final Starter starter;
  private final Informer<Site> sites;

  /** Runs take no time until the shards are shared out, so that none is left over by then. */
  private volatile boolean working;

  /** Takes a kubeconfig, a namespace and the Leases' name. */
  ShardTrial(List<String> arguments) {
    LeaseSettings usual = LeaseSettings.DEFAULTS;
    LeaseSettings terms =
        new LeaseSettings(
            arguments.get(2),
            arguments.get(1),
            usual.leaseDuration(),
            usual.renewDeadline(),
            usual.retryPeriod(),
            SHARDS);
    starter =
        new Starter(
            leaseRequests.addTo(Starter.ownClient(Path.of(arguments.get(0)))),
            new EngineSettings(terms.name(), List.of(), terms, HandlerLimits.DEFAULTS));
    sites = starter.synced(InformerSpec.of(Site.class).inNamespaces(arguments.get(1)));
    sites.reconcile(
        ReconcilerOptions.defaults().sharded(),
        (site, run) -> {
          if (working) {
            TimeUnit.MILLISECONDS.sleep(50);
            runs.release();
          }
        });
  }

  static void measure(RealServer server, Size size, Results results)
      throws IOException, InterruptedException {
    int objects = size.others() * 3 / 5;
    server.fill("sharded", Kind.SITES, objects);
    try (Fork alone = replica(server, "one")) {
      results.add("Runs of 50 ms a second, by one replica", rate(List.of(alone), objects));
    }
    try (Fork first = replica(server, "three");
        Fork second = replica(server, "three");
        Fork third = replica(server, "three")) {
      List<Fork> replicas = List.of(first, second, third);
      results.add("The same by three replicas", rate(replicas, objects));
      long began = System.nanoTime();
      long before = LongStream.of(askAll(replicas, "leases")).sum();
      TimeUnit.SECONDS.sleep(3L * size.seconds());
      long requests = LongStream.of(askAll(replicas, "leases")).sum() - before;
      results.add(
          "Lease requests a minute, of all three", requests * 60e9 / (System.nanoTime() - began));
      results.add("Hand-over after one of them stops, s", handOver(first, List.of(second, third)));
    }
  }

  /** Times from the end of one replica until the others have its shards and have caught up. */
  private static double handOver(Fork leaving, List<Fork> others)
      throws IOException, InterruptedException {
    leaving.ask("stop");
    long began = System.nanoTime();
    while (LongStream.of(askAll(others, "owned")).sum() < SHARDS) {
      TimeUnit.MILLISECONDS.sleep(20);
    }
    return (System.nanoTime() - began) / 1e9;
  }

  private static Fork replica(RealServer server, String lease) throws IOException {
    return Fork.trying(ShardTrial.class, RealCases.HEAP, server.kubeconfig(), "sharded", lease);
  }

  /** Times one run of every object, so the replica with the most objects decides. */
  private static double rate(List<Fork> replicas, int objects)
      throws IOException, InterruptedException {
    while (!isBalanced(askAll(replicas, "shards"))) {
      TimeUnit.MILLISECONDS.sleep(200);
    }
    long began = System.nanoTime();
    long[] asked = askAll(replicas, "work");
    Assert.state(LongStream.of(asked).sum() == objects, "Not every object has one owner.");
    for (int i = 0; i < asked.length; i++) {
      replicas.get(i).ask("runs " + asked[i]);
    }
    return objects * 1e9 / (System.nanoTime() - began);
  }

  private static boolean isBalanced(long[] owned) {
    LongSummaryStatistics counts = LongStream.of(owned).summaryStatistics();
    return counts.getSum() == SHARDS && counts.getMax() - counts.getMin() <= 1;
  }

  private static long[] askAll(List<Fork> replicas, String command) throws IOException {
    long[] answers = new long[replicas.size()];
    for (int i = 0; i < answers.length; i++) {
      answers[i] = replicas.get(i).ask(command)[0];
    }
    return answers;
  }

  @Override
  public LongStream obey(String command, int count) throws InterruptedException {
    return LongStream.of(
        switch (command) {
          case "shards" -> isIdle() ? owned() : -1;
          case "owned" -> owned();
          case "stop" -> {
            starter.stopHandlers().toCompletableFuture().join();
            yield 0;
          }
          case "work" -> {
            working = true;
            yield sites.keys().stream().filter(sites::requestReconcile).count();
          }
          case "runs" -> {
            runs.acquire(count);
            yield count;
          }
          case "leases" -> leaseRequests.sent();
          default -> throw new IllegalArgumentException(command);
        });
  }

  private int owned() {
    return new Inspection(starter.engine).shards().map(Inspection.Shards::owned).orElse(0);
  }

  private boolean isIdle() {
    return sites.status().handlers().stream().allMatch(status -> status.backlog() == 0);
  }

  @Override
  public void close() {
    starter.close();
  }
}
