package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.github.kubeinformer.internal.resource.Scope;
import io.github.kubeinformer.internal.text.Mistake;
import io.github.kubeinformer.internal.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns {@code informers.client} into fabric8's configuration. */
final class ClientConfig {

  private ClientConfig() {}

  static Config from(Section settings) {
    Config config = base(settings);
    settings.parse("master-url", ClientConfig::url).ifPresent(config::setMasterUrl);
    settings.parse("namespace", Scope::namespace).ifPresent(config::setNamespace);
    settings.flag("trust-certs").ifPresent(config::setTrustCerts);
    settings
        .parse("ca-cert-file", ClientConfig::file)
        .ifPresent(
            file -> {
              config.setCaCertData(null);
              config.setCaCertFile(file.toString());
            });
    if (settings.text("token").isPresent() && settings.text("token-file").isPresent()) {
      throw new Mistake(
          settings.name("token") + " and " + settings.name("token-file") + " are both set.",
          "Keep one.");
    }
    settings.text("token").ifPresent(config::setOauthToken);
    settings
        .parse("token-file", ClientConfig::file)
        .ifPresent(file -> config.setOauthTokenProvider(() -> readToken(file)));
    // Over HTTP/2, the JDK's backend stops at 100 watches and reuses a connection that has frozen.
    config.setHttp2Disable(true);
    return config;
  }

  private static Config base(Section settings) {
    Optional<Path> kubeconfig = settings.parse("kubeconfig", ClientConfig::file);
    String context = settings.text("context").orElse(null);
    Config config;
    if (kubeconfig.isPresent()) {
      config = load(kubeconfig.get(), context, settings);
    } else {
      // Credentials that lie around are for their own server, never for one that is named here.
      config =
          settings.text("master-url").isPresent() && context == null
              ? Config.empty()
              : Config.autoConfigure(context);
    }
    // fabric8 would quietly use the current context, which may be another cluster.
    List<String> known = config.getContexts().stream().map(NamedContext::getName).toList();
    if (context != null && !known.contains(context)) {
      throw new Mistake(
          settings.name("context")
              + ": the kubeconfig has no context "
              + Text.quoted(context)
              + ".",
          Text.suggestion(context, known) + "It has " + printable(known) + ".");
    }
    return config;
  }

  private static Config load(Path kubeconfig, @Nullable String context, Section settings) {
    try {
      return Config.fromKubeconfig(context, kubeconfig.toFile());
    } catch (RuntimeException unreadable) {
      // A parser's message quotes the file, which holds credentials.
      throw new Mistake(
          settings.name("kubeconfig")
              + ": "
              + Text.quoted(kubeconfig)
              + " cannot be read as a kubeconfig ("
              + unreadable.getClass().getSimpleName()
              + ").",
          "Check it with: kubectl config view --kubeconfig <file>");
    }
  }

  private static String url(String text) {
    if (!text.matches("(?i)https?://[^\\s/{}@]+(/\\S*)?")) {
      throw new Mistake(
          "It is not the URL of an API server.",
          "Write it like https://host:6443, with no credentials in it.");
    }
    return text.endsWith("/") ? text : text + "/";
  }

  private static Path file(String text) {
    Path file =
        Path.of(text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text)
            .toAbsolutePath();
    if (!Files.isRegularFile(file)) {
      throw new Mistake("There is no file " + Text.quoted(file) + ".", "Correct the path.");
    }
    return file;
  }

  /** Read for each request, so that a rotated token is used at once. */
  private static String readToken(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }
}
