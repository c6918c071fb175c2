package io.github.kubeinformer.internal.client.kubeconfig;

import static io.github.kubeinformer.testing.Samples.kubeconfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.testing.Certificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubeconfigTest {

  static final String V1 = "apiVersion: client.authentication.k8s.io/v1";
  private static final String SERVER = "server: 'https://api.acme.test'";

  @TempDir Path folder;

  private static KubeContext context(String cluster, String user) {
    return Kubeconfig.parse("Secret 'east'", kubeconfig(cluster, user)).context(null);
  }

  private static Access access(String cluster, String user, Map<String, String> variables) {
    return context(cluster, user).access(config -> {}, variables::get);
  }

  @Test
  void canBeCheckedBeforeAnythingInItRunsOrIsRead() {
    Path trace = folder.resolve("trace");
    KubeContext context =
        context(
            SERVER + ", certificate-authority: /no/such/file, proxy-url: ''",
            "<<: {exec: {command: touch, args: ['%s'], %s}}".formatted(trace, V1));
    assertThat(context.fields()).containsExactly("certificate-authority", "exec", "server");
    assertThat(context.access(config -> {}, name -> null).isAnonymous()).isFalse();
    assertThat(trace).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({
    "https://api.acme.test, '', true",
    "https://api.acme.test, *, false",
    "https://api.acme.test, 'a.test, ACME.test', false",
    "https://acme.test, acme.test, false",
    "https://myacme.test, acme.test, true",
    "https://api.acme.test, *.acme.test, false",
    "https://acme.test, .acme.test, true",
    "https://api.acme.test, acme.test:443, false",
    "https://api.acme.test:6443/k8s, acme.test:443, true",
    "https://10.1.2.3:6443, 'acme.test,10.0.0.0/8', false",
    "https://10.1.2.3, '10.1.2.30,10.1.2.3/99,2.3', true",
    "https://[fd00::1]:6443, fd00::/8, false",
    "https://[fd00::1]:6443, [fd00::1]:6443, false",
    "https://[::1]:6443, '', false",
    "https://localhost:6443, '', false",
    "http://api.acme.test, '', false"
  })
  void httpsProxyIsSkippedByGosRules(String server, String exempt, boolean proxied) {
    Access access =
        access("server: '" + server + "'", "", Map.of("HTTPS_PROXY", "proxy", "NO_PROXY", exempt));
    assertThat(access.config().getHttpsProxy()).isEqualTo(proxied ? "http://proxy:80" : null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          server: 'https://me:private@a'                 |                   | server: It is not
          server: a, proxy-url: 'http://me:private word' |                   | proxy-url is not
          server: a, insecure-skip-tls-verify: private   |                   | neither true nor
          server: 'https://a'                            | token: [private]  | token holds a list
          server: 'https://a'                            | token: *private   | not valid YAML
          server: 'https://a'                            | exec: private     | exec is not a mapping
          """)
  void mistakeNamesTheFieldAndNotItsValue(String cluster, String user, String message) {
    assertThatThrownBy(() -> access(cluster, user == null ? "" : user, Map.of()))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContainingAll("Secret 'east'", message)
        .hasMessageNotContaining("private")
        .hasNoCause();
  }

  @Test
  void credentialThatSlippedIntoAKeyIsNotShown() {
    assertThat(access(SERVER, "token:private", Map.of()).warnings())
        .singleElement()
        .asString()
        .contains("unknown field")
        .doesNotContain("private");
  }

  @Test
  void aliasesThatLoopOrMultiplyAreHarmless() {
    StringBuilder user = new StringBuilder("<<: &m0 {token: t, <<: *m0}");
    for (int i = 1; i < 100; i++) {
      user.append(", <<: &m%d {<<: [*m%2$d, *m%2$d]}".formatted(i, i - 1));
    }
    assertThat(access(SERVER, user.toString(), Map.of()).config().getAutoOAuthToken())
        .isEqualTo("t");
    assertThatThrownBy(() -> Kubeconfig.parse("wide", "a: [&x {}" + ", *x".repeat(251) + "]"))
        .hasMessageContaining("more than 250 aliases");
    assertThatThrownBy(() -> Kubeconfig.parse("deep", "a: " + "[".repeat(100_000)))
        .isInstanceOf(ConfigurationException.class);
  }

  @Test
  void kubeconfigOfALargeFleetIsRead() {
    String others = ("\n- " + "a".repeat(5000)).repeat(800);
    Kubeconfig large =
        Kubeconfig.parse("large", "extensions:" + others + "\n" + kubeconfig(SERVER, ""));
    assertThat(large.context(null).fields()).containsExactly("server");
  }

  @Test
  void pluginIsFoundByTheExtensionsThatWindowsRuns() throws IOException {
    Path program = Files.createFile(folder.resolve("login.CMD"));
    Map<String, String> windows = Map.of("PATH", folder.toString(), "PATHEXT", ".EXE;.CMD");
    assertThat(access(SERVER, "exec: {command: login, " + V1 + "}", windows).issuer())
        .hasToString("exec plugin '" + program + "'");
  }

  @Test
  void authorityOfAKubeconfigOrASettingReplacesTheJvms() throws IOException {
    Path file = Files.writeString(folder.resolve("ca"), Certificate.authority("a").pem());
    KubeContext context = context(SERVER + ", certificate-authority: '" + file + "'", "");
    assertThat(trusted(context.access(config -> {}, name -> null))).isOne();
    assertThat(
            trusted(context.access(config -> config.setCaCertFile(file.toString()), name -> null)))
        .isOne();
  }

  private static int trusted(Access access) {
    X509TrustManager trust = (X509TrustManager) Tls.read(access.config()).trustManagers(access)[0];
    return trust.getAcceptedIssuers().length;
  }
}
