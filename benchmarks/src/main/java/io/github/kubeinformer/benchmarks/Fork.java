package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** A fresh JVM, and the conversation with it. */
final class Fork implements AutoCloseable {
  /** The JVM has ended, as it does when it runs out of memory. */
  static final class EndedException extends IOException {
    private static final long serialVersionUID = 1;

    EndedException(String lastWords) {
      super("The measured JVM ended: " + lastWords);
    }
  }

  /** The system property that holds the highest tier of compiler that a fork may use. */
  static final String TOP_TIER = "benchmarks.tier";

  /**
   * The system property that names a class archive, which the first measured fork writes and later
   * ones start from. It halves their start, so it is only for runs whose figures do not count.
   */
  static final String ARCHIVE = "benchmarks.archive";

  private static final Duration LONGEST = Duration.ofMinutes(10);

  private final Process process;
  private final BufferedReader output;
  private final boolean archiving;

  /** Only the entries of the class path that pass the test are kept. */
  Fork(String heap, Predicate<String> classPath, Class<?> main, Object... arguments)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heap,
                "-XX:+UseG1GC",
                "-XX:TieredStopAtLevel=" + Integer.getInteger(TOP_TIER, 4),
                "-XX:+ExitOnOutOfMemoryError",
                "-Dkubernetes.disable.autoConfig=true",
                "-cp",
                Stream.of(
                        StringUtils.tokenizeToStringArray(
                            System.getProperty("java.class.path"), File.pathSeparator))
                    .filter(classPath)
                    .collect(Collectors.joining(File.pathSeparator)),
                main.getName()));
    String archive = main == Measured.class ? System.getProperty(ARCHIVE) : null;
    archiving = archive != null && !Files.exists(Path.of(archive));
    if (archive != null) {
      String option = archiving ? "-XX:ArchiveClassesAtExit=" : "-XX:SharedArchiveFile=";
      command.addAll(1, List.of("-Xlog:disable", option + archive));
    }
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().clear();
    process = builder.start();
    output = process.inputReader(UTF_8);
    CompletableFuture.delayedExecutor(LONGEST.toSeconds(), TimeUnit.SECONDS)
        .execute(process::destroyForcibly);
  }

  static Fork measuring(Contender.Name name, Kind kind, Path kubeconfig, String heap)
      throws IOException {
    return new Fork(heap, entry -> true, Measured.class, name, kind, kubeconfig);
  }

  long[] ask(String command) throws IOException {
    process.getOutputStream().write((command + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    return answer();
  }

  long[] answer() throws IOException {
    String line = output.readLine();
    if (line == null || !line.matches("[-\\d ]*+")) {
      throw new EndedException(String.valueOf(line));
    }
    return Stream.of(StringUtils.tokenizeToStringArray(line, " "))
        .mapToLong(Long::parseLong)
        .toArray();
  }

  @Override
  public void close() {
    if (archiving) {
      // Unlike the process's own method, this leaves its streams open while it writes.
      process.toHandle().destroy();
    } else {
      process.destroyForcibly();
    }
    process.onExit().join();
  }
}
