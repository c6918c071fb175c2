package io.github.kubeinformer.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/** A class's main method in a JVM of its own, with its output in a file. */
public final class Jvm implements AutoCloseable {

  public final Process process;
  private final Path output = Files.createTempFile("jvm", ".log");

  public Jvm(Class<?> main, String heap, List<String> arguments) throws IOException {
    this(main, heap, arguments, jar -> true);
  }

  /** Only the entries of the class path whose file name passes the test are kept. */
  public Jvm(Class<?> main, String heap, List<String> arguments, Predicate<String> keep)
      throws IOException {
    // Most end before the optimizing compiler pays for itself.
    this(main, heap, arguments, entries().filter(entry -> keep.test(new File(entry).getName())), 1);
  }

  /** With the compiler that reorders, and keeps fields in registers, as in production. */
  public static Jvm optimizing(Class<?> main, String heap, List<String> arguments)
      throws IOException {
    return new Jvm(main, heap, arguments, entries(), 4);
  }

  /** The flags come last, and so they prevail. */
  public static Jvm withFlags(Class<?> main, List<String> flags, List<String> arguments)
      throws IOException {
    return new Jvm(main, flags, arguments, entries());
  }

  /** With another build of this library in place of ours. */
  public static Jvm withLibrary(String jar, Class<?> main, String heap, List<String> arguments)
      throws IOException {
    List<String> ours =
        Stream.of("Informer", "autoconfigure.InformerAutoConfiguration")
            .map(name -> ClassUtils.resolveClassName("io.github.kubeinformer." + name, null))
            .map(
                type ->
                    new File(type.getProtectionDomain().getCodeSource().getLocation().getPath())
                        .getPath())
            .toList();
    return new Jvm(
        main,
        heap,
        arguments,
        Stream.concat(Stream.of(jar), entries().filter(entry -> !ours.contains(entry))),
        1);
  }

  private static Stream<String> entries() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator));
  }

  private Jvm(Class<?> main, String heap, List<String> arguments, Stream<String> entries, int tier)
      throws IOException {
    this(main, List.of("-Xmx" + heap, "-XX:TieredStopAtLevel=" + tier), arguments, entries);
  }

  private Jvm(Class<?> main, List<String> flags, List<String> arguments, Stream<String> entries)
      throws IOException {
    String classPath = entries.collect(Collectors.joining(File.pathSeparator));
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:MetaspaceSize=256m",
                // The JVM starts cold, and the test that waits for it has a limit of its own.
                "-Dwaits.limit=180",
                "-XX:+ExitOnOutOfMemoryError"));
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("kubernetes."))
        .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
    command.addAll(flags);
    command.addAll(List.of("-cp", classPath, main.getName()));
    command.addAll(arguments);
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  public String output() throws IOException {
    return Files.readString(output);
  }

  public void awaitSuccess() throws IOException, InterruptedException {
    assertThat(process.waitFor(4, TimeUnit.MINUTES)).as("ended").isTrue();
    assertThat(process.exitValue()).as(output()).isZero();
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Files.delete(output);
  }
}
