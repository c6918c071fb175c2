package com.acme;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A packaged application, which sees no cluster but that of the kubeconfig that it is given. */
record RunningJar(Process process, Path output) implements AutoCloseable {

  static RunningJar start(
      Path jar, List<String> flags, Map<String, String> environment, Path kubeconfig)
      throws IOException {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(flags);
    words.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Dkubernetes.auth.tryServiceAccount=false",
            "-Dkubernetes.tryNamespacePath=false",
            "-jar",
            jar.toString()));
    ProcessBuilder command = new ProcessBuilder(words);
    command.environment().clear();
    command.environment().putAll(environment);
    command.environment().put("KUBECONFIG", kubeconfig.toString());
    Path output = Files.createTempFile(kubeconfig.getParent(), "output", ".log");
    return new RunningJar(
        command.redirectErrorStream(true).redirectOutput(output.toFile()).start(), output);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
