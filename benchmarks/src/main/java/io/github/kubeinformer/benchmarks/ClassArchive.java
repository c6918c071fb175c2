package io.github.kubeinformer.benchmarks;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.springframework.util.Assert;
import org.springframework.util.FileSystemUtils;

/** Makes the sample's class archive by the steps that the buildpack takes for its image. */
final class ClassArchive {
  static final String JAR = "sample-app/target/sample-app.jar";

  private static final Path FOLDER = Path.of("benchmarks/target/class-archive");
  private static final Path ARCHIVE = FOLDER.resolve("application.jsa");
  private static final String EXTRACTED = FOLDER.resolve("sample-app.jar").toString();
  private static final Path LOG = Path.of("benchmarks/target/class-archive.log");

  private static boolean made;

  private ClassArchive() {}

  /**
   * Returns the arguments with which Java runs the sample, and fails if it cannot use the archive.
   */
  static List<String> ofSample() throws IOException, InterruptedException {
    if (!made) {
      FileSystemUtils.deleteRecursively(FOLDER);
      run("-Djarmode=tools", "-jar", JAR, "extract", "--destination", FOLDER.toString());
      train();
      made = true;
    }
    return List.of("-Xshare:on", "-XX:SharedArchiveFile=" + ARCHIVE, "-jar", EXTRACTED);
  }

  /** An image is built where there is no cluster, so the training run must not ask for one. */
  private static void train() throws IOException, InterruptedException {
    try (ServerSocketChannel unused = ServerSocketChannel.open()) {
      unused
          .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
          .configureBlocking(false);
      run(
          "-XX:ArchiveClassesAtExit=" + ARCHIVE,
          "-Dspring.context.exit=onRefresh",
          "-Dinformers.client.master-url=https://127.0.0.1:" + unused.socket().getLocalPort(),
          "-jar",
          EXTRACTED);
      Assert.state(unused.accept() == null, "The training run has connected to the server.");
      Assert.state(Files.exists(ARCHIVE), "The training run has left no archive.");
    }
  }

  private static void run(String... arguments) throws IOException, InterruptedException {
    List<String> command = Fork.java(Fork.smallFlags("256m"));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(LOG.toFile());
    builder.environment().clear();
    Process process = builder.start();
    try {
      Assert.state(
          process.waitFor(Fork.LONGEST.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0,
          "No class archive was made. See " + LOG + ".");
    } finally {
      process.destroyForcibly();
    }
  }
}
