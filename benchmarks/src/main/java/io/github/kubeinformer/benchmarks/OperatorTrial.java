package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.stream.LongStream;

/** An operator that gives each {@link Site} of one namespace two children and a status. */
abstract class OperatorTrial implements Trial {
  static final int CONCURRENCY = 16;

  private final RequestCount requests = new RequestCount("");
  private final Set<String> reconciled = ConcurrentHashMap.newKeySet();
  private final Semaphore firstRuns = new Semaphore(0);
  private final KubernetesClient client;
  private final String namespace;
  private final long emptyHeap;

  /** Takes a kubeconfig and a namespace. */
  OperatorTrial(List<String> arguments, BiFunction<Path, RequestCount, KubernetesClient> clients) {
    client = clients.apply(Path.of(arguments.get(0)), requests);
    namespace = arguments.get(1);
    emptyHeap = Gauges.liveHeap();
  }

  /** Takes over the client. */
  abstract void start(KubernetesClient client, String namespace);

  /** Call once a site's children are as they should be. */
  final void noteRun(String site) {
    if (reconciled.add(site)) {
      firstRuns.release();
    }
  }

  /**
   * Starts on so many sites. Returns the time and CPU that they took, the requests and the heap.
   */
  @Override
  public final LongStream obey(String command, int sites) throws InterruptedException {
    long beganCpu = Gauges.cpuNanos();
    long began = System.nanoTime();
    start(client, namespace);
    firstRuns.acquire(sites);
    if (command.equals("converge")) {
      requests.awaitStatuses(sites);
    }
    long nanos = System.nanoTime() - began;
    long cpu = Gauges.cpuNanos() - beganCpu;
    long sent;
    do {
      sent = requests.sent();
      TimeUnit.MILLISECONDS.sleep(500);
    } while (sent != requests.sent());
    reconciled.clear();
    return LongStream.of(nanos, cpu, sent, Gauges.liveHeap() - emptyHeap);
  }
}
