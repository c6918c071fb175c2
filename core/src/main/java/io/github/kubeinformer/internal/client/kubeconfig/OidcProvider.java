package io.github.kubeinformer.internal.client.kubeconfig;

import static io.github.kubeinformer.internal.support.Text.quoted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.AuthProviderConfig;
import io.fabric8.kubernetes.api.model.Context;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.utils.OpenIDConnectionUtils;
import io.fabric8.kubernetes.client.utils.TokenRefreshInterceptor;
import io.github.kubeinformer.internal.client.kubeconfig.Kubeconfig.Entry;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * A user's {@code auth-provider}. fabric8 renews the tokens and saves them to the kubeconfig, which
 * is read again before the next renewal.
 */
record OidcProvider(
    Map<String, String> written,
    String user,
    @Nullable Path file,
    UnaryOperator<@Nullable String> variables)
    implements Issuer {

  private static final String AUTHORITY = "idp-certificate-authority";
  private static final String ISSUER = "idp-issuer-url";
  private static final String ID_TOKEN = "id-token";
  private static final String REFRESH_TOKEN = "refresh-token";

  static OidcProvider of(Entry user, String name, UnaryOperator<@Nullable String> variables) {
    Fields provider = user.fields().child("auth-provider");
    if (!provider.text("name").equals("oidc")) {
      throw provider.mistake(
          "name", "is not oidc, the only one that kubectl still has.", "Use an exec plugin.");
    }
    Fields config = provider.child("config");
    Map<String, String> written = new HashMap<>();
    config.keys().forEach(key -> written.put(key, config.text(key)));
    written.computeIfPresent(AUTHORITY + "-data", (key, text) -> KubeContext.data(config, key));
    return new OidcProvider(written, name, user.file(), variables);
  }

  @Override
  public Grant issue(String authority) throws InterruptedException {
    String token = written.getOrDefault(ID_TOKEN, "");
    if (written.containsKey(REFRESH_TOKEN) && hasExpired(token)) {
      token = renew(authority);
    } else if (token.isEmpty()) {
      throw failed("has no id-token, and no refresh-token to get one for");
    }
    return new Grant(Access.header("The id-token", token), "", "", Instant.MAX);
  }

  /** fabric8 reads the claims as plain base64, and takes what it cannot read for expired. */
  private boolean hasExpired(String token) {
    return OpenIDConnectionUtils.idTokenExpired(
        session(Map.of(ID_TOKEN, token.replace('-', '+').replace('_', '/')), null));
  }

  /** An issuer need not send a new refresh token, and fabric8 would then erase the old one. */
  private String renew(String authority) throws InterruptedException {
    Map<String, String> issued = ask(authority);
    String token = issued.get(ID_TOKEN);
    if (token == null || token.isEmpty()) {
      throw failed("was refused a new id-token");
    }
    String refresh = requireNonNullElse(issued.get(REFRESH_TOKEN), "");
    var tokens = new OpenIDConnectionUtils.OAuthToken();
    tokens.setIdToken(token);
    tokens.setRefreshToken(refresh.isEmpty() ? written.get(REFRESH_TOKEN) : refresh);
    OpenIDConnectionUtils.persistOAuthToken(session(Map.of(), file), tokens, null);
    return token;
  }

  private Map<String, String> ask(String authority) throws InterruptedException {
    Map<String, String> request = new HashMap<>(written);
    request.computeIfAbsent(
        AUTHORITY + "-data",
        key -> {
          String named = written.get(AUTHORITY);
          String trusted = named == null ? authority : TextFile.read(AUTHORITY, Path.of(named));
          return Base64.getEncoder().encodeToString(trusted.getBytes(UTF_8));
        });
    Config answer = session(Map.of(), null);
    boolean named = written.containsKey(AUTHORITY) || written.containsKey(AUTHORITY + "-data");
    HttpClient.Builder client =
        named ? trustingOnly(requireNonNull(request.get(AUTHORITY + "-data"))) : client();
    try {
      OpenIDConnectionUtils.resolveOIDCTokenFromAuthConfig(answer, request, client)
          .orTimeout(LIMIT.toSeconds(), TimeUnit.SECONDS)
          .get();
    } catch (ExecutionException | RuntimeException unanswered) {
      String cause =
          NestedExceptionUtils.getMostSpecificCause(unanswered).getClass().getSimpleName();
      throw failed("could not renew its id-token (" + cause + ")");
    }
    return answer.getAuthProvider().getConfig();
  }

  private HttpClient.Builder trustingOnly(String base64) {
    TrustManager[] trust;
    try {
      trust = Tls.trustOnly(new String(Base64.getDecoder().decode(base64), UTF_8));
    } catch (GeneralSecurityException | IOException | IllegalArgumentException malformed) {
      throw failed("has an " + AUTHORITY + " that cannot be read as certificates");
    }
    return new FixedTrustBuilder(
        HttpClientUtils.getHttpClientFactory(), client().sslContext(new KeyManager[0], trust));
  }

  /** The issuer is reached through the environment's proxy, and never the cluster's. */
  private HttpClient.Builder client() {
    Config config = Config.empty();
    config.setMasterUrl(
        ConfigurationException.at(
            ISSUER, () -> Access.serverUrl(written.getOrDefault(ISSUER, ""))));
    config.setRequestRetryBackoffLimit(0);
    ProxyChoice.apply(config, new Fields(ISSUER, null), variables);
    return HttpClientUtils.getHttpClientFactory()
        .newBuilder(config)
        .addOrReplaceInterceptor(TokenRefreshInterceptor.NAME, null);
  }

  /** fabric8 reads tokens from such a configuration, and writes them to it and to its file. */
  private Config session(Map<String, String> tokens, @Nullable Path kubeconfig) {
    Config session =
        new Config(false) {
          @Override
          public @Nullable File getFileWithAuthInfo() {
            return kubeconfig == null ? null : kubeconfig.toFile();
          }
        };
    session.setAuthProvider(new AuthProviderConfig(new HashMap<>(tokens), "oidc"));
    session.setCurrentContext(new NamedContext(new Context("", List.of(), "", user), ""));
    return session;
  }

  private ConfigurationException failed(String how) {
    return new ConfigurationException(
        "The " + this + " " + how + ".", "Check the issuer, or log in again.");
  }

  @Override
  public String toString() {
    return "auth-provider for " + quoted(written.get(ISSUER));
  }
}
