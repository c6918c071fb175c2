package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The JVM that is measured. It answers each line of its input with one line of numbers. */
public final class Measured {
  private static final String BEGIN = "begin\t";
  static final String END = "end";

  private @Nullable Trial trial;

  private Measured() {}

  /** Returns the line that begins a trial. */
  static String begin(Class<? extends Trial> type, Object... arguments) {
    return Stream.concat(Stream.of(type.getName()), Stream.of(arguments).map(Object::toString))
        .collect(Collectors.joining("\t", BEGIN, ""));
  }

  /** Takes no arguments. */
  public static void main(String[] arguments) {
    Measured measured = new Measured();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        System.out.println(
            measured.obey(line).mapToObj(Long::toString).collect(Collectors.joining(" ")));
      }
    } catch (Exception | LinkageError failure) {
      LoggerFactory.getLogger(Measured.class).error("The measurement failed", failure);
    }
    System.exit(0);
  }

  private LongStream obey(String line) throws Exception {
    if (line.startsWith(BEGIN)) {
      List<String> words = List.of(line.split("\t", -1));
      trial =
          Class.forName(words.get(1))
              .asSubclass(Trial.class)
              .getDeclaredConstructor(List.class)
              .newInstance(words.subList(2, words.size()));
    } else if (line.equals(END)) {
      requireNonNull(trial).close();
      trial = null;
    } else {
      String[] words = line.split(" ", 2);
      return requireNonNull(trial)
          .obey(words[0], words.length > 1 ? Integer.parseInt(words[1]) : 0);
    }
    return LongStream.empty();
  }
}
