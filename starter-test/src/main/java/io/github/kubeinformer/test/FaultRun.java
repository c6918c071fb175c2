package io.github.kubeinformer.test;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.faults.Baseline;
import io.github.kubeinformer.internal.faults.Differences;
import io.github.kubeinformer.internal.faults.Fault;
import io.github.kubeinformer.internal.faults.Recording;
import io.github.kubeinformer.internal.faults.Report;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.aopalliance.intercept.Invocation;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.jupiter.api.function.Executable;
import org.opentest4j.TestAbortedException;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.junit.jupiter.SpringExtension;
import org.springframework.util.ClassUtils;

/**
 * One invocation of a {@link FaultTest}: it puts a {@link Trial} around the test's methods, and
 * words the failure.
 */
final class FaultRun
    implements TestTemplateInvocationContext,
        BeforeEachCallback,
        InvocationInterceptor,
        AfterEachCallback,
        TestWatcher {
  private final Fault fault;
  private final @Nullable Baseline baseline;
  private final Recording recording = new Recording();
  private @Nullable Harness harness;
  private @Nullable Trial trial;
  private boolean passed;

  /** A run with no fault has no baseline. */
  FaultRun(Fault fault, @Nullable Baseline baseline) {
    this.fault = fault;
    this.baseline = baseline;
  }

  boolean hasPassed() {
    return passed;
  }

  Recording recording() {
    return recording;
  }

  @Override
  public String getDisplayName(int index) {
    return fault.toString();
  }

  @Override
  public List<Extension> getAdditionalExtensions() {
    return List.of(this);
  }

  @Override
  public void beforeEach(ExtensionContext test) {
    if (!TestContextAnnotationUtils.hasAnnotation(
        test.getRequiredTestClass(), AutoConfigureEmbeddedCluster.class)) {
      throw new ConfigurationException(
          "@FaultTest needs an embedded cluster.",
          "Put @InformerTest on the class, or @AutoConfigureEmbeddedCluster beside"
              + " @SpringBootTest.");
    }
    harness = SpringExtension.getApplicationContext(test).getBean(Harness.class);
    trial = new Trial(harness, fault, baseline, recording);
    harness.drive(trial::begin);
  }

  @Override
  public void interceptBeforeEachMethod(
      Invocation<@Nullable Void> method,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext test)
      throws Throwable {
    explaining(method::proceed, test);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<@Nullable Void> method,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext test)
      throws Throwable {
    Trial running = requireNonNull(trial);
    explaining(
        () -> {
          method.proceed();
          requireNonNull(harness).drive(running::finish);
        },
        test);
    if (baseline == null) {
      return;
    }
    List<HandlerFailures.Failing> failing = running.newlyFailing();
    List<String> findings =
        Stream.of(
                failing.stream().map(HandlerFailures.Failing::sentence).toList(),
                running.writesAtRest(),
                Differences.of(baseline, recording, true),
                takeMissingRules())
            .flatMap(List::stream)
            .toList();
    if (!findings.isEmpty()) {
      throw HandlerFailures.withCauses(new AssertionError(report(findings, test)), failing);
    }
    Optional<String> why = running.whyNotStruck();
    if (why.isPresent()) {
      throw new TestAbortedException("The fault did not strike, since " + why.get() + ": " + fault);
    }
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<@Nullable Void> method,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext test)
      throws Throwable {
    // What tidies up after the test is no part of it.
    afterEach(test);
    explaining(method::proceed, test);
  }

  @Override
  public void afterEach(ExtensionContext test) {
    if (harness != null && trial != null) {
      harness.drive(trial::end);
    }
  }

  @Override
  public void testSuccessful(ExtensionContext test) {
    passed = true;
  }

  private void explaining(Executable method, ExtensionContext test) throws Throwable {
    try {
      method.execute();
    } catch (TestAbortedException assumption) {
      throw assumption;
    } catch (Exception | AssertionError thrown) {
      if (baseline != null) {
        String own = "The test has thrown " + describe(thrown, baseline);
        throw new AssertionError(
            report(
                Stream.of(
                        List.of(own),
                        requireNonNull(trial).writesAtRest(),
                        Differences.of(baseline, recording, false))
                    .flatMap(List::stream)
                    .toList(),
                test),
            thrown);
      } else if (fault.equals(new Fault.None(true))) {
        throw new AssertionError(
            "The test passes once, and fails when it is repeated with no fault. It must be"
                + " repeatable, so reset its fakes in @BeforeEach.",
            thrown);
      }
      throw thrown;
    }
  }

  /**
   * An assertion may print a Secret in any form, so its message is quoted only if there is none.
   */
  private String describe(Throwable thrown, Baseline clean) {
    String message = Objects.toString(thrown.getMessage(), "").strip();
    return thrown.getClass().getSimpleName()
        + (!message.isEmpty() && !Differences.hasSecrets(clean, recording)
            ? ": " + Text.printable(message.replaceAll("\\s+", " "))
            : ", which is the cause of this error.");
  }

  /** A request that only a fault causes is reported with that fault. */
  private List<String> takeMissingRules() {
    List<String> message = requireNonNull(harness).missingRules().stream().toList();
    harness.requests.roles().forget();
    return message;
  }

  private String report(List<String> findings, ExtensionContext test) {
    String method =
        ClassUtils.getShortName(test.getRequiredTestClass()).replace('.', '$')
            + "#"
            + test.getRequiredTestMethod().getName();
    return Report.of(
        fault,
        findings,
        recording,
        requireNonNull(baseline),
        "-Dtest='%s' -D%s='%s'".formatted(method, FaultRuns.SETTING, fault));
  }
}
