package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.faults.Baseline;
import io.github.kubeinformer.internal.faults.Fault;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/**
 * Gives JUnit the runs of a {@link FaultTest}. It takes them one by one, so each can depend on how
 * the earlier ones went.
 */
final class FaultRuns implements TestTemplateInvocationContextProvider {
  static final String SETTING = ClusterFactory.SETTINGS + ".fault";

  /** A line in the reports for faults that are not tried. */
  private record Skipped(String name, String reason)
      implements TestTemplateInvocationContext, ExecutionCondition {
    @Override
    public String getDisplayName(int index) {
      return name;
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return List.of(this);
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      return ConditionEvaluationResult.disabled(reason);
    }
  }

  @Override
  public boolean supportsTestTemplate(ExtensionContext test) {
    return annotationOf(test).isPresent();
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext test) {
    int most = annotationOf(test).orElseThrow().maxFaults();
    if (most < 1) {
      throw new ConfigurationException(
          "@FaultTest has maxFaults = " + most + ".", "Make it at least 1, or use @Test.");
    }
    FaultRun first = new FaultRun(new Fault.None(false), null);
    FaultRun second = new FaultRun(new Fault.None(true), null);
    return Stream.<Supplier<Stream<? extends TestTemplateInvocationContext>>>of(
            () -> Stream.of(first),
            () -> first.hasPassed() ? Stream.of(second) : Stream.empty(),
            () ->
                second.hasPassed()
                    ? faulty(
                        new Baseline(first.recording(), second.recording()), most, chosen(test))
                    : Stream.empty())
        .flatMap(Supplier::get);
  }

  private static Stream<? extends TestTemplateInvocationContext> faulty(
      Baseline baseline, int most, String chosen) {
    List<Fault> all = baseline.faults();
    List<Fault> tried =
        chosen.isEmpty()
            ? baseline.spread(most)
            : all.stream()
                .filter(fault -> loosely(fault.toString()).equals(loosely(chosen)))
                .toList();
    Stream<FaultRun> runs = tried.stream().map(fault -> new FaultRun(fault, baseline));
    if (tried.isEmpty()) {
      return Stream.of(absent(chosen, all.stream().map(Fault::toString).toList()));
    } else if (chosen.isEmpty() && tried.size() < all.size()) {
      String leftOut = "%d of %d faults left out".formatted(all.size() - tried.size(), all.size());
      return Stream.concat(
          runs,
          Stream.of(
              new Skipped(
                  leftOut,
                  leftOut + ". Raise maxFaults on @FaultTest to try more than " + most + ".")));
    }
    return runs;
  }

  /** A well-formed name may be meant for another test of the same build. */
  private static Skipped absent(String chosen, List<String> names) {
    String lack =
        "This test has no fault " + Text.quoted(chosen) + ", which " + SETTING + " names.";
    String known = "Its faults are:\n" + String.join("\n", names);
    if (Fault.beginnings().stream()
        .map(FaultRuns::loosely)
        .noneMatch(loosely(chosen)::startsWith)) {
      throw new ConfigurationException(lack, Text.suggestion(chosen, names) + known);
    }
    return new Skipped("no such fault: " + Text.printable(chosen), lack + " " + known);
  }

  private static String chosen(ExtensionContext test) {
    return Binder.get(SpringExtension.getApplicationContext(test).getEnvironment())
        .bind(SETTING, String.class)
        .orElseGet(() -> test.getConfigurationParameter(SETTING).orElse(""))
        .strip();
  }

  /** An IDE passes on the quotes that a shell would take off. */
  private static String loosely(String name) {
    return name.replaceAll("[\\s'\"]|(?<=^[^:]{0,20}):", "").toLowerCase(Locale.ROOT);
  }

  private static Optional<FaultTest> annotationOf(ExtensionContext test) {
    return test.getTestMethod()
        .map(method -> AnnotatedElementUtils.findMergedAnnotation(method, FaultTest.class));
  }
}
