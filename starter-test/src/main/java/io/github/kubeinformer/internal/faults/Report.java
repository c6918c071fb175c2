package io.github.kubeinformer.internal.faults;

import java.util.List;
import java.util.stream.IntStream;

/** Words the failure of a run with a fault. */
public final class Report {
  private static final int MOST_FINDINGS = 20;
  private static final int WRITES_BEFORE = 10;
  private static final int MOST_WRITES = 30;

  private Report() {}

  /** The options are those of Maven that replay the fault. */
  public static String of(
      Fault fault, List<String> findings, Recording run, Baseline baseline, String options) {
    List<Recording.Line> lines = run.lines();
    int struck =
        IntStream.range(0, lines.size())
            .filter(i -> lines.get(i).write() == null)
            .findFirst()
            .orElse(0);
    int step = lines.isEmpty() ? 0 : lines.get(struck).step();
    List<Recording.Line> clean = baseline.first().lines();
    int sameStep = (int) clean.stream().filter(line -> line.step() < step).count();
    return """
    The test passes with no fault, and fails with this one: %s

    %s

    The application's writes:
    %s

    With no fault:
    %s

    To replay this fault alone: mvn test %s\
    """
        .formatted(
            fault,
            excerpt(findings.stream().map(it -> "- " + it).toList(), 0, MOST_FINDINGS),
            writes(lines, struck),
            writes(clean, sameStep),
            options);
  }

  private static String writes(List<Recording.Line> lines, int around) {
    return lines.isEmpty()
        ? "  none"
        : excerpt(
            lines.stream()
                .map(
                    line ->
                        line.write() == null
                            ? "> " + line.words()
                            : ("  " + line.write() + " " + line.words()).stripTrailing())
                .toList(),
            Math.max(0, around - WRITES_BEFORE),
            MOST_WRITES);
  }

  private static String excerpt(List<String> lines, int from, int most) {
    int to = Math.min(lines.size(), from + most);
    return (from == 0 ? "" : "  (" + from + " before these)\n")
        + String.join("\n", lines.subList(from, to))
        + (to == lines.size() ? "" : "\n  (" + (lines.size() - to) + " more)");
  }
}
