package io.github.kubeinformer.internal.kubeconfig;

import static io.github.kubeinformer.internal.text.Text.quoted;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.AuthProviderConfig;
import io.fabric8.kubernetes.api.model.Context;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.utils.OpenIDConnectionUtils;
import io.github.kubeinformer.internal.kubeconfig.Kubeconfig.Entry;
import io.github.kubeinformer.internal.text.Mistake;
import java.io.File;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** A user's {@code auth-provider}. fabric8 renews the token, and saves it to the kubeconfig. */
final class OidcProvider implements Issuer {

  private static final String AUTHORITY = "idp-certificate-authority";

  private final Map<String, String> written;
  private final Config session;

  private OidcProvider(Map<String, String> written, String user, @Nullable Path file) {
    this.written = written;
    this.session =
        new Config(false) {
          @Override
          public @Nullable File getFileWithAuthInfo() {
            return file == null ? null : file.toFile();
          }
        };
    session.setAuthProvider(new AuthProviderConfig(new HashMap<>(written), "oidc"));
    session.setCurrentContext(new NamedContext(new Context("", List.of(), "", user), ""));
  }

  static OidcProvider of(Entry user, String name) {
    Fields provider = user.fields().child("auth-provider");
    if (!provider.text("name").equals("oidc")) {
      throw provider.mistake(
          "name", "is not oidc, the only one that kubectl still has.", "Use an exec plugin.");
    }
    Fields config = provider.child("config");
    Map<String, String> written = new HashMap<>();
    config.keys().forEach(key -> written.put(key, config.text(key)));
    written.computeIfPresent(AUTHORITY, (key, relative) -> user.resolve(config, key));
    written.computeIfPresent(AUTHORITY + "-data", (key, text) -> KubeContext.data(config, key));
    return new OidcProvider(written, name, user.file());
  }

  @Override
  public Grant issue(String authority) throws InterruptedException {
    Map<String, String> current = new HashMap<>(session.getAuthProvider().getConfig());
    String token = current.get("id-token");
    if (OpenIDConnectionUtils.idTokenExpired(session)) {
      String file = current.get(AUTHORITY);
      String trusted = file == null ? authority : TextFile.read(AUTHORITY, Path.of(file));
      current.putIfAbsent(
          AUTHORITY + "-data", Base64.getEncoder().encodeToString(trusted.getBytes(UTF_8)));
      token = renew(current);
    }
    if (token == null) {
      throw failed("has no id-token, and got none for a refresh-token");
    }
    return new Grant(Access.header("The id-token", token), "", "", Instant.MAX);
  }

  private @Nullable String renew(Map<String, String> current) throws InterruptedException {

    try {
      return OpenIDConnectionUtils.resolveOIDCTokenFromAuthConfig(
              session, current, HttpClientUtils.getHttpClientFactory().newBuilder())
          .orTimeout(LIMIT.toSeconds(), TimeUnit.SECONDS)
          .get();
    } catch (ExecutionException | RuntimeException unanswered) {
      String cause =
          NestedExceptionUtils.getMostSpecificCause(unanswered).getClass().getSimpleName();
      throw failed("could not renew its id-token (" + cause + ")");
    }
  }

  private Mistake failed(String how) {
    return new Mistake("The " + this + " " + how + ".", "Check the issuer, or log in again.");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof OidcProvider provider && written.equals(provider.written);
  }

  @Override
  public int hashCode() {
    return written.hashCode();
  }

  @Override
  public String toString() {
    return "auth-provider for " + quoted(written.get("idp-issuer-url"));
  }
}
