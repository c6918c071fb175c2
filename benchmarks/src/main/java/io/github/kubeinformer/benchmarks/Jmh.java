package io.github.kubeinformer.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the benchmark methods of one class, each in a JVM of its own. */
final class Jmh {
  private final Map<String, RunResult> runs = new HashMap<>();

  /** The count is for the class's parameter "objects". */
  Jmh(Class<?> methods, int count, Size size) throws RunnerException {
    TimeValue each = TimeValue.milliseconds(10 + 100L * size.seconds());
    new Runner(
            new OptionsBuilder()
                .include(Pattern.quote(methods.getName()))
                .param("objects", "" + count)
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(size.seconds() == 0 ? 0 : 1)
                .jvmArgs(
                    "-Xmx2g",
                    "-XX:+UseG1GC",
                    "-Dkubernetes.disable.autoConfig=true",
                    "-Djmh.shutdownTimeout=0")
                .warmupIterations(size.seconds() * 3 / 2)
                .warmupTime(each)
                .measurementIterations(size.rounds() * 2)
                .measurementTime(each)
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build())
        .run()
        .forEach(run -> runs.put(run.getPrimaryResult().getLabel(), run));
  }

  /** Returns the nanoseconds of one call, in each iteration. */
  DoubleStream nanos(String method) {
    return requireNonNull(runs.get(method)).getAggregatedResult().getIterationResults().stream()
        .mapToDouble(iteration -> iteration.getPrimaryResult().getScore());
  }

  double bytesAllocated(String method) {
    return requireNonNull(
            requireNonNull(runs.get(method)).getSecondaryResults().get("gc.alloc.rate.norm"))
        .getScore();
  }
}
