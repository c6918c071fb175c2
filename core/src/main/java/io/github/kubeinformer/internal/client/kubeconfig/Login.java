package io.github.kubeinformer.internal.client.kubeconfig;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.OAuthTokenProvider;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.github.kubeinformer.internal.client.kubeconfig.Issuer.Grant;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Provides the current credentials. Files of tokens and certificates are read at most each second,
 * the kubeconfig each minute, and an issuer is asked at expiry. All three happen after a 401 too. A
 * file that has become unusable leaves its last content in force until the server rejects that.
 *
 * <p>Apart from {@link #recent}, it may block and is confined to its connection's thread. Times are
 * from System.nanoTime.
 */
final class Login {

  private static final Logger log = LoggerFactory.getLogger(Login.class);
  private static final Duration REREAD = Duration.ofMinutes(1);
  private static final Duration REUSE = Duration.ofSeconds(1);

  /** The authorization is a header's value, or empty. */
  record Credentials(String authorization, Tls tls) {
    @Override
    public String toString() {
      return "credentials";
    }
  }

  /**
   * Credentials that need not be read again yet.
   *
   * @param setToken the token that the application had set when they were read
   */
  private record Recent(
      Credentials credentials, long readAt, Instant expiry, @Nullable String setToken) {}

  /** The client's configuration, where the application may set a token at any time. */
  private final Config live;

  private final OAuthTokenProvider ours;
  private final List<@Nullable Object> target;
  private Access access;
  private long readAt = System.nanoTime();
  private long renewedAt = readAt;
  private Tls tls;
  private @Nullable String token;
  private @Nullable Credentials last;
  private volatile @Nullable Recent recent;
  private @Nullable Grant grant;
  private @Nullable ConfigurationException refusal;
  private long answeredAt = readAt;
  private @Nullable ConfigurationException trouble;
  private final Set<String> logged = new HashSet<>();

  /** Fails if a file is unusable from the start. It does not ask the issuer. */
  Login(Access access, OAuthTokenProvider ours) {
    this.live = access.config();
    this.ours = ours;
    this.access = access;
    this.tls = Tls.read(live);
    this.target = access.target();
    if (access.tokenFile() != null && live.getAutoOAuthToken() != null) {
      this.token = checked(live.getAutoOAuthToken());
    } else if (live.getOauthTokenProvider() == null) {
      // A provider is not asked yet: a sidecar may fill its file later.
      this.token = readToken();
    }
  }

  Tls tls() {
    return tls;
  }

  /**
   * Returns what {@link #current} has just returned, or null if that must be called again. An
   * application's own provider is asked for every request. Thread-safe, and never blocks.
   */
  @Nullable Credentials recent(long rejectedAt) {
    Recent known = recent;
    OAuthTokenProvider provider = live.getOauthTokenProvider();
    return known != null
            && known.readAt() - rejectedAt > 0
            && System.nanoTime() - known.readAt() < REUSE.toNanos()
            && Instant.now().isBefore(known.expiry())
            && (provider == null || provider == ours)
            && Objects.equals(known.setToken(), live.getOauthToken())
        ? known.credentials()
        : null;
  }

  /**
   * Returns the credentials for one request.
   *
   * @param askedAt when the request was made
   * @param rejectedAt when the server last answered 401
   */
  Credentials current(long askedAt, long rejectedAt) throws InterruptedException {
    String setToken = live.getOauthToken();
    recent = null;
    trouble = null;
    boolean rejected = rejectedAt - renewedAt > 0;
    if (rejected || System.nanoTime() - readAt > REREAD.toNanos()) {
      readAt = System.nanoTime();
      access = orLast(this::reread, access);
    }
    tls = orLast(this::readTls, tls);
    String now = token == null ? readToken() : orLast(this::readToken, token);
    token = now;
    Credentials current;
    try {
      Issuer issuer = access.issuer();
      current = issuer == null || !now.isEmpty() ? fromFiles(now) : from(issuer, askedAt, rejected);
    } finally {
      renewedAt = rejected ? System.nanoTime() : renewedAt;
    }
    if (trouble != null && rejected && current.equals(last)) {
      throw trouble;
    }
    last = current;
    recent = new Recent(current, askedAt, grant == null ? Instant.MAX : grant.expiry(), setToken);
    return current;
  }

  private Credentials fromFiles(String text) {
    Config config = access.config();
    return config.getUsername() == null || (config.getPassword() == null && !text.isEmpty())
        ? new Credentials(bearer(text), tls)
        : new Credentials(
            HttpClientUtils.basicCredentials(
                config.getUsername(), requireNonNullElse(config.getPassword(), "")),
            tls);
  }

  private Credentials from(Issuer issuer, long askedAt, boolean rejected)
      throws InterruptedException {
    // Requests that were waiting while the issuer ran share its answer, even a failure or an
    // expired grant.
    if (rejected
        || (askedAt - answeredAt > 0 && (grant == null || Instant.now().isAfter(grant.expiry())))
        || (grant == null && refusal == null)) {
      grant = null;
      try {
        grant = issuer.issue(requireNonNullElse(tls.authority(), ""));
      } catch (ConfigurationException failed) {
        refusal = failed;
      }
      answeredAt = System.nanoTime();
    }
    if (grant == null) {
      throw Objects.requireNonNull(refusal);
    }
    return new Credentials(
        bearer(grant.token()),
        grant.key().isEmpty() ? tls : new Tls(tls.authority(), grant.certificate(), grant.key()));
  }

  private Access reread() {
    Access now = access.again().get();
    if (!now.target().equals(target)) {
      throw new ConfigurationException(
          "The server or impersonation of " + access + " has changed.",
          "Restart the application to follow it.");
    } else if (now.isAnonymous() && !access.isAnonymous()) {
      throw new ConfigurationException(
          "There are no credentials in " + access + " any more.", "Put them back.");
    }
    if (!Objects.equals(now.issuer(), access.issuer())) {
      grant = null;
      refusal = null;
    }
    live.setAutoOAuthToken(now.config().getAutoOAuthToken());
    return now;
  }

  private Tls readTls() {
    Tls now = Tls.read(access.config());
    return now.equals(tls) ? tls : now.checked(access);
  }

  private String readToken() {
    OAuthTokenProvider provider = live.getOauthTokenProvider();
    String text;
    if (provider != null && provider != ours) {
      text = provider.getToken();
    } else if (live.getOauthToken() != null) {
      text = live.getOauthToken();
    } else if (access.tokenFile() != null) {
      text = Access.readToken(Path.of(access.tokenFile()));
    } else {
      text = live.getAutoOAuthToken();
    }
    return checked(requireNonNullElse(text, ""));
  }

  private static String checked(String token) {
    return Access.header("The token", token.strip());
  }

  private <R> R orLast(Supplier<R> reading, R lastGood) {
    try {
      return reading.get();
    } catch (ConfigurationException unusable) {
      trouble = unusable;
      if (logged.add(unusable.description())) {
        log.warn("Keeping the credentials that were read before. {}", unusable.getMessage());
      }
      return lastGood;
    }
  }

  private static String bearer(String token) {
    return token.isEmpty() ? "" : "Bearer " + token;
  }
}
