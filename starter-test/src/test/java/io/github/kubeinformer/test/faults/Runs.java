package io.github.kubeinformer.test.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** What JUnit reports for one method of a scenario. */
final class Runs implements TestExecutionListener {
  final List<String> names = new ArrayList<>();
  final Map<String, Throwable> failed = new LinkedHashMap<>();
  final Map<String, String> skipped = new LinkedHashMap<>();

  static Runs of(Class<? extends Scenario> scenario) {
    return of(scenario, "withFaults", Map.of());
  }

  static Runs ofFault(Class<? extends Scenario> scenario, String fault) {
    return of(scenario, "withFaults", Map.of("informer-test.fault", fault));
  }

  static Runs of(Class<? extends Scenario> scenario, String method, Map<String, String> settings) {
    Runs runs = new Runs();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectMethod(scenario, method))
                .enableImplicitConfigurationParameters(false)
                .configurationParameters(settings)
                .build(),
            runs);
    return runs;
  }

  void assertAllPassed() {
    failed.forEach(
        (name, thrown) -> {
          throw new AssertionError("These have failed: " + failed.keySet(), thrown);
        });
    assertThat(skipped).isEmpty();
    assertThat(names).isNotEmpty();
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    skipped.put(test.getDisplayName(), reason);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (test.isTest()) {
      names.add(test.getDisplayName());
    }
    result
        .getThrowable()
        .ifPresent(
            thrown -> {
              if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                skipped.put(test.getDisplayName(), thrown.getMessage());
              } else {
                failed.put(test.getDisplayName(), thrown);
              }
            });
  }
}
