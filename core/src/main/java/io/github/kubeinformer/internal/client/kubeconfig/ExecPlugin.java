package io.github.kubeinformer.internal.client.kubeconfig;

import static io.github.kubeinformer.internal.support.Text.printable;
import static io.github.kubeinformer.internal.support.Text.quoted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.Config;
import io.github.kubeinformer.internal.client.kubeconfig.Kubeconfig.Entry;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A user's {@code exec} block: a program that prints an ExecCredential. */
record ExecPlugin(
    List<String> command, Map<String, String> env, String installHint, ExecCredential format)
    implements Issuer {

  private static final int LONGEST_OUTPUT = 1 << 20;
  private static final String CURE =
      "Its own messages are on the application's standard error. Check that kubectl can log in"
          + " without a prompt.";

  static ExecPlugin of(
      Entry user, Fields cluster, Config config, UnaryOperator<@Nullable String> variables) {
    Fields exec = user.fields().child("exec");
    if (!exec.has("command")) {
      throw exec.mistake("command", "is missing.", "Name the plugin's program.");
    }
    ExecCredential format = ExecCredential.of(exec, cluster, config);
    if (!List.of("", "Never", "IfAvailable").contains(exec.text("interactiveMode"))) {
      throw exec.mistake(
          "interactiveMode",
          "cannot be met: the plugin gets no terminal.",
          "Write Never or IfAvailable.");
    }
    String program = exec.text("command");
    List<String> command = new ArrayList<>();
    command.add(
        new File(program).getParent() != null
            ? user.resolve(exec, "command")
            : withExtension(program, variables));
    command.addAll(exec.texts("args"));
    Map<String, String> env = new HashMap<>();
    for (Fields variable : exec.children("env")) {
      // ProcessBuilder would quote the value in its refusal.
      if (!variable.text("name").matches("[^=\0]+") || variable.text("value").contains("\0")) {
        throw exec.mistake("env", "has an entry that is no variable.", "Give it a plain name.");
      }
      env.put(variable.text("name"), variable.text("value"));
    }
    return new ExecPlugin(command, env, exec.text("installHint"), format);
  }

  /** On Windows many plugins are .cmd files, and Java looks only for an .exe. */
  private static String withExtension(String program, UnaryOperator<@Nullable String> variables) {
    String extensions = variables.apply("PATHEXT");
    if (extensions != null) {
      for (String folder :
          requireNonNullElse(variables.apply("PATH"), "").split(File.pathSeparator, -1)) {
        for (String extension : extensions.split(";", -1)) {
          File file = new File(folder, program + extension);
          if (file.isAbsolute() && file.isFile()) {
            return file.getPath();
          }
        }
      }
    }
    return program;
  }

  @Override
  public Grant issue(String authority) throws InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().putAll(env);
    builder.environment().put("KUBERNETES_EXEC_INFO", format.request(authority));
    try {
      return format.grant("The output of the " + this, run(builder.start()), this::failed);
    } catch (IOException unstartable) {
      throw new ConfigurationException(
          "The " + this + " cannot be run: " + printable(unstartable.getMessage()) + ".",
          installHint.isEmpty()
              ? "Install it, or correct its command."
              : printable(installHint.strip().replaceAll("\\s+", " ")));
    }
  }

  private String run(Process process) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    try (InputStream stdout = process.getInputStream()) {
      try {
        process.getOutputStream().close();
        // A read that blocks could not be given up while a child of the plugin holds the pipe.
        for (boolean ended = false; !ended; ) {
          ended = process.waitFor(20, TimeUnit.MILLISECONDS);
          output.writeBytes(stdout.readNBytes(stdout.available()));
          if (output.size() > LONGEST_OUTPUT) {
            throw failed("printed more than 1 MiB");
          } else if (!ended && System.nanoTime() - deadline > 0) {
            throw failed("did not end within " + LIMIT.toSeconds() + " s, and was killed");
          }
        }
      } finally {
        if (process.isAlive()) {
          List<ProcessHandle> children = process.descendants().toList();
          process.destroyForcibly();
          children.forEach(ProcessHandle::destroyForcibly);
        }
      }
    }
    if (process.exitValue() != 0) {
      throw failed("ended with exit code " + process.exitValue());
    }
    return output.toString(UTF_8);
  }

  private ConfigurationException failed(String how) {
    return new ConfigurationException("The " + this + " " + how + ".", CURE);
  }

  /** The arguments and variables may hold secrets. */
  @Override
  public String toString() {
    return "exec plugin " + quoted(command.get(0));
  }
}
