package io.github.kubeinformer.internal.kubeconfig;

import static io.github.kubeinformer.internal.text.Text.printable;
import static io.github.kubeinformer.internal.text.Text.quoted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.Config;
import io.github.kubeinformer.internal.kubeconfig.Kubeconfig.Entry;
import io.github.kubeinformer.internal.text.Mistake;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * A user's {@code exec} block: a program that prints an ExecCredential.
 *
 * @param cluster what the program is told about the cluster, or empty if it did not ask
 */
record ExecPlugin(
    List<String> command,
    Map<String, String> env,
    String apiVersion,
    String installHint,
    Map<String, Object> cluster)
    implements Issuer {

  private static final String GROUP = "client.authentication.k8s.io/";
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
    String apiVersion = exec.text("apiVersion");
    if (!List.of(GROUP + "v1", GROUP + "v1beta1", GROUP + "v1alpha1").contains(apiVersion)) {
      throw exec.mistake("apiVersion", "is missing or unknown.", "Write " + GROUP + "v1.");
    }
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
    return new ExecPlugin(
        command,
        env,
        apiVersion,
        exec.text("installHint"),
        exec.flag("provideClusterInfo") ? describe(cluster, config) : Map.of());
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

  private static Map<String, Object> describe(Fields cluster, Config config) {
    Map<String, @Nullable Object> info = new HashMap<>();
    String server = cluster.text("server");
    // fabric8 adds a slash, and plugins look their cache up by the URL as it was written.
    info.put("server", config.getMasterUrl().equals(server + "/") ? server : config.getMasterUrl());
    info.put("tls-server-name", config.getTlsServerName());
    info.put("insecure-skip-tls-verify", config.isTrustCerts());
    info.put("proxy-url", cluster.text("proxy-url"));
    info.put("disable-compression", cluster.flag("disable-compression"));
    for (Fields extension : cluster.children("extensions")) {
      if (extension.text("name").equals(GROUP + "exec")) {
        info.put("config", extension.tree("extension"));
      }
    }
    info.values().removeIf(value -> value == null || value.equals(false) || value.equals(""));
    return Map.copyOf(info);
  }

  @Override
  public Grant issue(String authority) throws InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().putAll(env);
    builder.environment().put("KUBERNETES_EXEC_INFO", request(authority));
    try {
      return grant(run(builder.start()));
    } catch (IOException unstartable) {
      throw new Mistake(
          "The " + this + " cannot be run: " + printable(unstartable.getMessage()) + ".",
          installHint.isEmpty()
              ? "Install it, or correct its command."
              : printable(installHint.strip().replaceAll("\\s+", " ")));
    }
  }

  private String request(String authority) {
    Map<String, Object> spec = new HashMap<>(Map.of("interactive", false));
    if (!cluster.isEmpty()) {
      Map<String, @Nullable Object> info = new HashMap<>(cluster);
      info.putIfAbsent("config", null);
      if (!authority.isEmpty()) {
        info.put(
            "certificate-authority-data",
            Base64.getEncoder().encodeToString(authority.getBytes(UTF_8)));
      }
      spec.put("cluster", info);
    }
    return JsonMapper.shared()
        .writeValueAsString(
            Map.of("kind", "ExecCredential", "apiVersion", apiVersion, "spec", spec));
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

  private Grant grant(String output) {
    try {
      Fields credential = Fields.parse("The output of the " + this, output);
      if (!credential.text("apiVersion").equals(apiVersion)
          || !List.of("", "ExecCredential").contains(credential.text("kind"))) {
        throw failed("printed no ExecCredential of apiVersion " + apiVersion);
      }
      Fields status = credential.child("status");
      if (status.has("clientCertificateData") != status.has("clientKeyData")) {
        throw failed("printed only one of clientCertificateData and clientKeyData");
      } else if (!status.has("token") && !status.has("clientKeyData")) {
        throw failed("printed neither a token nor a certificate");
      }
      Grant grant =
          new Grant(
              Access.header(status.name("token"), status.text("token").strip()),
              status.text("clientCertificateData"),
              status.text("clientKeyData"),
              expiry(status.text("expirationTimestamp")));
      if (status.has("clientKeyData")) {
        Mistake.at(status.place(), () -> ClientCertificate.of(grant.certificate(), grant.key()));
      }
      return grant;
    } catch (DateTimeParseException malformed) {
      throw failed("printed an expirationTimestamp that is not in the form of RFC 3339");
    }
  }

  /** A plugin in Go may print its zero time where it means none. */
  private static Instant expiry(String text) {
    OffsetDateTime time = text.isEmpty() ? null : OffsetDateTime.parse(text);
    return time == null || time.getYear() <= 1 ? Instant.MAX : time.toInstant();
  }

  private Mistake failed(String how) {
    return new Mistake("The " + this + " " + how + ".", CURE);
  }

  /** The arguments and variables may hold secrets. */
  @Override
  public String toString() {
    return "exec plugin " + quoted(command.get(0));
  }
}
