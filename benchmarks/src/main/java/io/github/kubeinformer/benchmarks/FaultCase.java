package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.FaultTest;
import io.github.kubeinformer.test.InformerTest;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.util.Assert;

/** How long all faults of a test with ten writes take in memory, in a JVM that has just started. */
final class FaultCase {
  /**
   * Two runs with no fault, three for each write, one for each of three informers, and a restart.
   */
  private static final int RUNS = 2 + 3 * 10 + 3 + 1;

  private FaultCase() {}

  /** The operator of the other cases, with a finalizer. */
  @SpringBootConfiguration(proxyBeanMethods = false)
  static class Operator {
    @InformerReconciler
    void reconcile(Site site, Reconciliation run) {
      run.apply(site.page());
      site.setStatus(site.statusWith(run.apply(site.server())));
      run.updateStatus(site);
    }

    @InformerFinalizer("acme.test/page")
    void cleanUp(Site site) {
      LoggerFactory.getLogger(Operator.class).debug("{} goes.", ResourceKey.of(site));
    }
  }

  @InformerTest(
      properties = {
        "spring.application.name=sites",
        "spring.main.banner-mode=off",
        "logging.level.root=error",
        "informers.watch.sites.type=io.github.kubeinformer.benchmarks.Site",
        "informers.watch.configmaps.resource=configmaps",
        "informers.watch.deployments.resource=deployments"
      })
  @ContextConfiguration(classes = Operator.class)
  static class Life {
    @FaultTest
    void isCreatedChangedTwiceAndDeleted(@Autowired EmbeddedCluster cluster) {
      Site site = new Site();
      site.setMetadata(new ObjectMetaBuilder().withName("front").build());
      for (Site.Spec spec :
          List.of(
              new Site.Spec("nginx:1", 1, "hello"),
              new Site.Spec("nginx:1", 1, "welcome"),
              new Site.Spec("nginx:2", 1, "good day"))) {
        site.setSpec(spec);
        site = cluster.apply(site);
        site = cluster.client().resource(site).require();
      }
      cluster.delete(site);
    }

    public static void main(String[] arguments) {
      SummaryGeneratingListener listener = new SummaryGeneratingListener();
      LauncherFactory.create()
          .execute(
              LauncherDiscoveryRequestBuilder.request()
                  .selectors(DiscoverySelectors.selectClass(Life.class))
                  .build(),
              listener);
      TestExecutionSummary summary = listener.getSummary();
      summary.printFailuresTo(new PrintWriter(System.err, true, UTF_8));
      System.out.println(
          summary.getTestsSucceededCount()
              + " "
              + (summary.getTimeFinished() - summary.getTimeStarted())
              + " "
              + ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis());
    }
  }

  static void measure(Size size, Results results) throws IOException {
    for (int round = 0; round < size.rounds(); round++) {
      try (Fork fork = new Fork(RealCases.HEAP, Fork.CLASS_PATH, Life.class)) {
        long[] answer = fork.answer();
        Assert.state(
            answer[0] == RUNS, () -> answer[0] + " runs have passed, and not " + RUNS + ".");
        results.add(
            "All faults of a test with ten writes, with the start of its context, s",
            answer[1] / 1e3);
        results.add("CPU time of that JVM, s", answer[2] / 1e3);
      }
    }
  }
}
