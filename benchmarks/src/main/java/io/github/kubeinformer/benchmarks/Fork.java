package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** A JVM for measuring, and the conversation with it. */
final class Fork implements AutoCloseable {
  /** The JVM has ended, as it does when it runs out of memory. */
  static final class EndedException extends IOException {
    private static final long serialVersionUID = 1;

    EndedException(String lastWords) {
      super("The measured JVM ended: " + lastWords);
    }
  }

  /**
   * The system property that says that figures do not count. Then no fork starts the optimizing
   * compiler or G1, which would not pay for themselves, and one that has ended a trial is given the
   * next.
   */
  static final String TINY = "benchmarks.tiny";

  /** The system property with further flags for each JVM. They come last, and so they prevail. */
  private static final String MORE_FLAGS = "benchmarks.flags";

  static final String CLASS_PATH = System.getProperty("java.class.path");

  private static final Deque<Fork> IDLE = new ArrayDeque<>();

  /** A JVM that takes longer over one answer is ended. */
  static final Duration LONGEST = Duration.ofMinutes(10);

  private final Process process;
  private final BufferedReader output;
  private final String classPath;
  private boolean reusable;

  Fork(String heap, String classPath, Class<?> main, Object... arguments) throws IOException {
    this(usualFlags(heap), classPath, main, arguments);
  }

  private Fork(List<String> flags, String classPath, Class<?> main, Object... arguments)
      throws IOException {
    List<String> command = java(flags);
    command.addAll(List.of("-cp", classPath, main.getName()));
    this.classPath = classPath;
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().clear();
    process = builder.start();
    output = process.inputReader(UTF_8);
  }

  static List<String> usualFlags(String heap) {
    return Boolean.getBoolean(TINY) ? smallFlags(heap) : List.of("-Xmx" + heap, "-XX:+UseG1GC");
  }

  static List<String> smallFlags(String heap) {
    return List.of("-Xmx" + heap, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
  }

  /** Returns the start of a command, to which the caller adds what the JVM is to run. */
  static List<String> java(List<String> flags) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+ExitOnOutOfMemoryError",
                "-Dkubernetes.disable.autoConfig=true"));
    command.addAll(flags);
    command.addAll(
        List.of(StringUtils.tokenizeToStringArray(System.getProperty(MORE_FLAGS, ""), " ")));
    return command;
  }

  static Fork trying(Class<? extends Trial> trial, String heap, Object... arguments)
      throws IOException {
    return tryingOn(CLASS_PATH, trial, usualFlags(heap), arguments);
  }

  static Fork tryingOn(
      String classPath, Class<? extends Trial> trial, List<String> flags, Object... arguments)
      throws IOException {
    Fork fork =
        IDLE.stream().filter(idle -> idle.classPath.equals(classPath)).findFirst().orElse(null);
    if (fork == null) {
      fork = new Fork(flags, classPath, Measured.class);
    }
    IDLE.remove(fork);
    fork.reusable = Boolean.getBoolean(TINY);
    fork.ask(Measured.begin(trial, arguments));
    return fork;
  }

  static void endIdle() {
    IDLE.forEach(idle -> idle.process.destroyForcibly().onExit().join());
    IDLE.clear();
  }

  long[] ask(String command) throws IOException {
    process.getOutputStream().write((command + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    return answer();
  }

  long[] answer() throws IOException {
    CompletableFuture<Void> limit =
        CompletableFuture.runAsync(
            process::destroyForcibly,
            CompletableFuture.delayedExecutor(LONGEST.toSeconds(), TimeUnit.SECONDS));
    String line = output.readLine();
    limit.cancel(false);
    if (line == null || !line.matches("[-\\d ]*+")) {
      throw new EndedException(String.valueOf(line));
    }
    return Stream.of(StringUtils.tokenizeToStringArray(line, " "))
        .mapToLong(Long::parseLong)
        .toArray();
  }

  @Override
  public void close() throws IOException {
    if (reusable && process.isAlive()) {
      ask(Measured.END);
      IDLE.push(this);
    } else {
      process.destroyForcibly().onExit().join();
    }
  }
}
