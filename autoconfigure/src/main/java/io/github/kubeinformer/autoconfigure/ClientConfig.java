package io.github.kubeinformer.autoconfigure;

import static io.fabric8.kubernetes.client.utils.Utils.convertSystemPropertyNameToEnvVar;
import static io.fabric8.kubernetes.client.utils.Utils.getSystemPropertyOrEnvVar;

import io.fabric8.kubernetes.client.Config;
import io.github.kubeinformer.internal.client.kubeconfig.Access;
import io.github.kubeinformer.internal.client.kubeconfig.KubeContext;
import io.github.kubeinformer.internal.client.kubeconfig.Kubeconfig;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the server and credentials from {@code informers.client}, or where kubectl would. */
final class ClientConfig {

  private static final Logger log = LoggerFactory.getLogger(ClientConfig.class);

  private ClientConfig() {}

  /**
   * Returns the access to the application's own cluster. {@code variables} looks up environment
   * variables.
   */
  static Access from(Section settings, UnaryOperator<@Nullable String> variables) {
    return from(settings, settings, true, variables);
  }

  /**
   * Returns the access to another cluster. If it names only a context, that is looked up in the
   * application's kubeconfig. fabric8's environment variables do not apply.
   */
  static Access ofCluster(Section cluster, Section own, UnaryOperator<@Nullable String> variables) {
    boolean inherits =
        cluster.text("kubeconfig").isEmpty()
            && cluster.text("context").isPresent()
            && own.text("kubeconfig").isPresent();
    return from(cluster, inherits ? own : cluster, false, variables);
  }

  private static Access from(
      Section settings,
      Section withFile,
      boolean isOwn,
      UnaryOperator<@Nullable String> variables) {
    Consumer<Config> overrides = overrides(settings);
    Optional<Path> named = withFile.parse("kubeconfig", ClientConfig::file);
    if (named.isPresent()) {
      return announce(
          context(List.of(named.get()), settings).access(overrides, variables),
          serverSetting(settings)
              .orElse(settings.name(settings.equals(withFile) ? "kubeconfig" : "context")));
    }
    boolean hasContext = settings.text("context").isPresent();
    if (serverSetting(settings).isPresent() && !hasContext) {
      // Credentials from the environment belong to their own server, and must never be sent to a
      // server that the settings name.
      return announce(
          Access.of(settings.prefix, true, () -> with(overrides, Config.empty())),
          settings.name("master-url"));
    }
    Optional<String> override =
        serverSetting(settings).or(() -> ifSet(Config.KUBERNETES_MASTER_SYSTEM_PROPERTY));
    List<Path> found = ambientKubeconfigs();
    if (!found.isEmpty() && !isOwn) {
      return announce(
          context(found, settings).access(overrides, variables), settings.name("context"));
    } else if (!found.isEmpty()) {
      Consumer<Config> fabric8s = Config::configFromSysPropsOrEnvVars;
      return announce(
          context(found, settings).access(fabric8s.andThen(overrides), variables),
          override.or(() -> ifSet(Config.KUBERNETES_KUBECONFIG_FILE)).orElse("the home folder"));
    } else if (hasContext) {
      throw new ConfigurationException(
          settings.name("context") + " is set, but there is no kubeconfig.",
          "Set " + settings.name("kubeconfig") + " or KUBECONFIG.");
    }
    // A pod's authority is for its own cluster's server, which a variable may have replaced.
    boolean soleAuthority =
        override.isEmpty()
            || settings.text("ca-cert-file").isPresent()
            || ifSet(Config.KUBERNETES_CA_CERTIFICATE_FILE_SYSTEM_PROPERTY).isPresent()
            || ifSet(Config.KUBERNETES_CA_CERTIFICATE_DATA_SYSTEM_PROPERTY).isPresent();
    return announce(
        Access.of(
            "the environment", soleAuthority, () -> with(overrides, Config.autoConfigure(null))),
        override
            .or(() -> ifSet(Config.KUBERNETES_SERVICE_HOST_PROPERTY))
            .orElse("fabric8's default, as there is no kubeconfig"));
  }

  private static Access announce(Access access, String source) {
    log.info(
        "Using the API server {} (from {}) with {}{}",
        Text.printable(access.config().getMasterUrl().replaceFirst("//[^/]*@", "//")),
        source,
        access.origin(),
        access.isAnonymous() ? ", which has no credentials" : "");
    access.warnings().forEach(warning -> log.warn("The {}", warning));
    return access;
  }

  private static Optional<String> serverSetting(Section settings) {
    return settings.text("master-url").map(url -> settings.name("master-url"));
  }

  /** Returns the name of the variable, if it or its system property is set. */
  private static Optional<String> ifSet(String property) {
    return Optional.ofNullable(getSystemPropertyOrEnvVar(property))
        .map(value -> convertSystemPropertyNameToEnvVar(property));
  }

  private static List<Path> ambientKubeconfigs() {
    if (!getSystemPropertyOrEnvVar(Config.KUBERNETES_AUTH_TRYKUBECONFIG_SYSTEM_PROPERTY, true)) {
      return List.of();
    }
    return Config.getKubeconfigFilenames().stream()
        .map(File::new)
        .filter(file -> file.isFile() && file.length() > 0)
        .map(File::toPath)
        .toList();
  }

  private static KubeContext context(List<Path> files, Section settings) {
    Kubeconfig kubeconfig = Kubeconfig.read(files);
    return settings.parse("context", kubeconfig::context).orElseGet(() -> kubeconfig.context(null));
  }

  private static Consumer<Config> overrides(Section settings) {
    if (settings.text("token").isPresent() && settings.text("token-file").isPresent()) {
      throw new ConfigurationException(
          settings.name("token") + " and " + settings.name("token-file") + " are both set.",
          "Keep one.");
    }
    Optional<Path> authority = settings.parse("ca-cert-file", ClientConfig::file);
    Optional<Boolean> trustsAny = settings.parse("trust-certs", StrictConversions::flag);
    if (authority.isPresent() && trustsAny.orElse(false)) {
      throw new ConfigurationException(
          settings.name("ca-cert-file")
              + " names an authority, but "
              + settings.name("trust-certs")
              + " would accept any certificate.",
          "Keep one.");
    }
    Optional<Path> tokenFile = settings.parse("token-file", ClientConfig::file);
    return config -> {
      settings.parse("master-url", Access::serverUrl).ifPresent(config::setMasterUrl);
      settings.parse("namespace", Scope::namespace).ifPresent(config::setNamespace);
      trustsAny.ifPresent(config::setTrustCerts);
      authority.ifPresent(
          file -> {
            config.setCaCertData(null);
            config.setCaCertFile(file.toString());
            config.setTrustCerts(false);
            config.setDisableHostnameVerification(false);
          });
      settings.text("token").ifPresent(config::setOauthToken);
      tokenFile.ifPresent(file -> config.setOauthTokenProvider(() -> Access.readToken(file)));
      // Over HTTP/2, the JDK's backend stops at 100 watches and reuses a connection that has
      // frozen.
      config.setHttp2Disable(true);
    };
  }

  private static Config with(Consumer<Config> overrides, Config config) {
    overrides.accept(config);
    return config;
  }

  private static Path file(String text) {
    Path file =
        Path.of(text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text)
            .toAbsolutePath();
    if (!Files.isRegularFile(file)) {
      throw new ConfigurationException(
          "There is no file " + Text.quoted(file) + ".", "Correct the path.");
    }
    return file;
  }
}
