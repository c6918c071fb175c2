package io.github.kubeinformer.benchmarks;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/** Samples by measure and contender, printed as a Markdown table. */
final class Results {
  private final Map<String, Map<Contender.Name, List<Double>>> rows = new LinkedHashMap<>();
  private final Map<String, String> digests = new HashMap<>();

  void add(String measure, Contender.Name contender, double value) {
    rows.computeIfAbsent(measure, none -> new EnumMap<>(Contender.Name.class))
        .computeIfAbsent(contender, none -> new ArrayList<>())
        .add(value);
  }

  void add(String measure, double value) {
    add(measure, Contender.Name.STARTER, value);
  }

  /** Fails unless the JVM holds so many objects, and the same ones as every other in this case. */
  void checkSame(String name, Fork fork, int count) throws IOException {
    long[] digest = fork.ask("digest");
    String text = Arrays.toString(digest);
    String first = digests.computeIfAbsent(name, none -> text);
    Assert.state(
        digest[0] == count && text.equals(first),
        () ->
            "The caches differ in "
                + name
                + ": "
                + text
                + " after "
                + first
                + ", with "
                + count
                + " objects expected.");
  }

  @Override
  public String toString() {
    StringBuilder table = new StringBuilder("| Measure | ");
    Stream.of(Contender.Name.values()).forEach(name -> table.append(name.heading).append(" | "));
    table
        .append("Starter ÷ others |\n")
        .append("|---".repeat(Contender.Name.values().length + 2))
        .append("|\n");
    rows.forEach(
        (measure, samples) -> {
          table.append("| ").append(measure).append(" | ");
          Stream.of(Contender.Name.values())
              .forEach(
                  name -> table.append(cell(samples.getOrDefault(name, List.of()))).append(" | "));
          table.append(ratios(samples)).append(" |\n");
        });
    return table.toString();
  }

  private static String ratios(Map<Contender.Name, List<Double>> samples) {
    List<Double> ours = samples.get(Contender.Name.STARTER);
    StringJoiner ratios = new StringJoiner(", ");
    for (Contender.Name name :
        List.of(Contender.Name.FABRIC8, Contender.Name.FLOOR, Contender.Name.SDK)) {
      List<Double> theirs = samples.get(name);
      if (ours != null && theirs != null && median(theirs) != 0) {
        ratios.add(rounded(median(ours) / median(theirs)) + " × " + name.heading);
      }
    }
    return ratios.toString();
  }

  static double median(List<Double> samples) {
    List<Double> sorted = samples.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  private static String cell(List<Double> samples) {
    if (samples.isEmpty()) {
      return "";
    }
    String least = rounded(Collections.min(samples));
    String most = rounded(Collections.max(samples));
    return rounded(median(samples)) + (least.equals(most) ? "" : " (" + least + "–" + most + ")");
  }

  private static String rounded(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
