package io.github.kubeinformer.controlplane;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server that runs until it is killed, or this JVM ends in any way. Thread-safe. */
final class ServerProcess {
  private static final Path SHELL = Path.of("/bin/sh");

  private final Path program;
  private final Path log;

  // Guarded by this.
  private @Nullable Process process;
  private @Nullable Process guard;

  ServerProcess(Path program, Path log) {
    this.program = program;
    this.log = log;
  }

  synchronized void start(List<String> arguments) throws IOException {
    process =
        new ProcessBuilder(
                Stream.concat(Stream.of(program.toString()), arguments.stream()).toList())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    if (Files.isExecutable(SHELL)) {
      // A JVM that is killed runs no hook, but its end of this pipe closes.
      guard =
          new ProcessBuilder(SHELL.toString(), "-c", "read line; kill -9 " + process.pid()).start();
    }
  }

  synchronized boolean isAlive() {
    return process != null && process.isAlive();
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  /** Returns once it has ended. */
  synchronized void kill() {
    kill(guard);
    kill(process);
  }

  private static void kill(@Nullable Process started) {
    if (started != null) {
      started.destroyForcibly().onExit().join();
    }
  }
}
