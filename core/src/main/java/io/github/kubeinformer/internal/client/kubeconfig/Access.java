package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.Config;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Which server to reach and how: fabric8's configuration, and the kubeconfig's fields that it
 * cannot hold.
 *
 * @param origin where this is from, fit for a log line
 * @param impersonates whether the kubeconfig impersonates a user, which then applies to every
 *     request
 * @param uid the UID to impersonate, or empty
 * @param soleAuthority whether its certificate authority replaces the JVM's, or adds to them
 * @param again reads the source again, for new credentials
 */
public record Access(
    Config config,
    String origin,
    @Nullable String tokenFile,
    @Nullable Issuer issuer,
    boolean impersonates,
    String uid,
    boolean soleAuthority,
    boolean compression,
    List<String> warnings,
    Supplier<Access> again) {

  /** For a configuration that is not from a kubeconfig. */
  public static Access of(String origin, boolean soleAuthority, Supplier<Config> source) {
    return new Access(
        source.get(),
        origin,
        null,
        null,
        false,
        "",
        soleAuthority,
        true,
        List.of(),
        () -> of(origin, soleAuthority, source));
  }

  /** Checks an API server's URL without quoting it, since it may hold a password. */
  public static String serverUrl(String text) {
    if (!text.matches("(?i)https?://[^\\s/{}@?#]+(/[^\\s?#]*)?")) {
      throw new ConfigurationException(
          "It is not the URL of an API server.",
          "Write it like https://host:6443, with no credentials in it.");
    }
    int colon = text.indexOf(':');
    return text.substring(0, colon).toLowerCase(Locale.ROOT) + text.substring(colon);
  }

  /** Returns a token without the white space around it. */
  public static String readToken(Path file) {
    String token = TextFile.read("token file", file).strip();
    if (token.isEmpty()) {
      throw new ConfigurationException(
          "The token file " + Text.quoted(file) + " is empty.", "Write a token to it.");
    }
    return token;
  }

  public boolean isAnonymous() {
    return tokenFile == null && issuer == null && !hasCredentials(config);
  }

  /**
   * Tells whether a client that was made for this access can switch to the other's credentials
   * without being made anew.
   */
  public boolean canTakeCredentialsOf(Access other) {
    return target().equals(other.target())
        && isAnonymous() == other.isAnonymous()
        && compression == other.compression
        && Objects.equals(config.getNamespace(), other.config.getNamespace())
        && Objects.equals(config.getHttpsProxy(), other.config.getHttpsProxy());
  }

  /** Throws unless its token, certificates and key can be used. */
  public void checkCredentials() {
    ConfigurationException.at(
        origin,
        () -> header("The token", Objects.toString(config.getAutoOAuthToken(), "").strip()));
    ConfigurationException.at(origin, () -> Tls.read(config).checked(this));
  }

  /** Returns a copy that reads new credentials from the given source. */
  public Access renewedFrom(Supplier<Access> source) {
    return new Access(
        config,
        origin,
        tokenFile,
        issuer,
        impersonates,
        uid,
        soleAuthority,
        compression,
        warnings,
        () -> source.get().renewedFrom(source));
  }

  /**
   * Returns the server and identity. Credentials that are read later are used only if these are
   * unchanged.
   */
  List<@Nullable Object> target() {
    return Arrays.asList(
        config.getMasterUrl(),
        config.getTlsServerName(),
        config.isTrustCerts(),
        config.getImpersonateUsername(),
        Arrays.toString(config.getImpersonateGroups()),
        config.getImpersonateExtras(),
        uid);
  }

  static boolean hasAuthorization(Config config) {
    return config.getUsername() != null
        || config.getOauthToken() != null
        || config.getAutoOAuthToken() != null
        || config.getOauthTokenProvider() != null;
  }

  static boolean hasCredentials(Config config) {
    return hasAuthorization(config)
        || config.getClientCertFile() != null
        || config.getClientCertData() != null;
  }

  /**
   * Checks a header's value. The HTTP backends would quote an invalid value in an exception, or
   * send it garbled.
   */
  static String header(String what, String value) {
    if (!value.matches("[ -~]*")) {
      throw new ConfigurationException(
          what + " has a character that cannot be sent in a header.", "Use printable ASCII only.");
    }
    return value;
  }

  @Override
  public String toString() {
    return origin;
  }
}
