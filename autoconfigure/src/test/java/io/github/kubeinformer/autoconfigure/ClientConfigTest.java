package io.github.kubeinformer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.internal.client.kubeconfig.Access;
import io.github.kubeinformer.internal.client.kubeconfig.Connection;
import io.github.kubeinformer.testing.DefaultBackend;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SystemProperties;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientConfigTest {

  @TempDir Path folder;

  static Access read(String keys, Map<String, String> variables) {
    return ClientConfig.from(
        SettingsNormalizer.normalize(
                SettingsTest.environment("informers.client: {" + keys + "}", Map.of()))
            .section("client"),
        variables::get);
  }

  private static Config read(String keys) {
    return read(keys, Map.of()).config();
  }

  /** Reads with these files as KUBECONFIG, so that no other is found. */
  static Access ambient(String files, Map<String, String> properties, String keys) {
    Map<String, String> all = new HashMap<>(properties);
    all.putIfAbsent("kubernetes.master", "");
    all.putAll(Map.of("kubeconfig", files, "kubernetes.auth.tryKubeConfig", "true"));
    try (SystemProperties set = new SystemProperties(all)) {
      return read(keys.isEmpty() ? "context: ''" : keys, Map.of());
    }
  }

  private Access ambient(Map<String, String> properties, String keys) {
    return ambient(folder.resolve("config").toString(), properties, keys);
  }

  private String kubeconfig(String text) throws IOException {
    return "kubeconfig: '" + Files.writeString(folder.resolve("config"), text) + "'";
  }

  private String twoContexts() throws IOException {
    return kubeconfig(
        """
        current-context: first
        clusters: [{name: a, cluster: {server: "https://127.0.0.1:1"}}, {name: b, cluster: {server: "https://127.0.0.1:2"}}]
        users: [{name: u, user: {token: private}}]
        contexts:
        - {name: first, context: {cluster: a, user: u}}
        - {name: second, context: {cluster: b, user: u, namespace: shop}}
        """);
  }

  @Test
  void kubeconfigAndContextChooseTheServer() throws IOException {
    Config config = read(twoContexts() + ", context: second");
    assertThat(config.getMasterUrl()).isEqualTo("https://127.0.0.1:2/");
    assertThat(config.getNamespace()).isEqualTo("shop");
  }

  @Test
  void unknownContextNeverFallsBackToAnotherCluster() {
    assertThatThrownBy(() -> read(twoContexts() + ", context: secnod"))
        .hasMessageContainingAll("informers.client.context", "Did you mean 'second'?");
  }

  @Test
  void oneLineSaysWhichServerAndContextAndFromWhere() throws IOException {
    String named = twoContexts();
    try (Logs logs = new Logs()) {
      read(named + ", context: second");
      ambient(Map.of(), "");
      read("master-url: 'https://127.0.0.1:3'");
      String line = "INFO Using the API server https://127.0.0.1:%d/ (from %s) with %s";
      String file = " of kubeconfig '" + folder.resolve("config") + "'";
      assertThat(logs.with(""))
          .containsExactly(
              line.formatted(2, "informers.client.kubeconfig", "context 'second'" + file),
              line.formatted(1, "KUBECONFIG", "context 'first'" + file),
              line.formatted(
                  3, "informers.client.master-url", "informers.client, which has no credentials"));
    }
  }

  @Test
  void fabric8sVariablesOverrideOnlyAKubeconfigThatWasFound() throws IOException {
    String named = twoContexts();
    Map<String, String> variables =
        Map.of(
            "kubernetes.master", "https://api.acme.test",
            "kubernetes.namespace", "theirs",
            "kubernetes.auth.token", "other",
            "kubernetes.request.timeout", "1234",
            "all.proxy", "https://127.0.0.1:3");
    Config found = ambient(variables, "").config();
    assertThat(found.getMasterUrl()).isEqualTo("https://api.acme.test/");
    assertThat(found.getNamespace()).isEqualTo("theirs");
    assertThat(found.getAutoOAuthToken()).isEqualTo("other");
    assertThat(found.getRequestTimeout()).isEqualTo(1234);
    assertThat(found.getHttpsProxy()).isEqualTo("http://127.0.0.1:3");
    assertThat(ambient(variables, "namespace: ours").config().getNamespace()).isEqualTo("ours");

    Config chosen = ambient(variables, named).config();
    assertThat(chosen.getMasterUrl()).isEqualTo("https://127.0.0.1:1/");
    assertThat(chosen.getAutoOAuthToken()).isEqualTo("private");
  }

  @Test
  void kubeconfigNeedsNoContextOrUserThatSettingsReplace() throws IOException {
    assertThat(read(kubeconfig("kind: Config") + ", master-url: 'https://127.0.0.1:3'"))
        .returns("https://127.0.0.1:3/", Config::getMasterUrl);
    String userless =
        kubeconfig(Samples.kubeconfig("server: 'https://a'", "").replace("name: u", "name: v"));
    assertThat(read(userless + ", token: t")).returns("t", Config::getOauthToken);
  }

  @Test
  void tokenFileThatIsStillEmptyFailsRequestsAndNotTheStart() throws IOException {
    Path token = Files.createFile(folder.resolve("token"));
    Access access =
        read("master-url: 'https://127.0.0.1:1', token-file: '" + token + "'", Map.of());
    try (KubernetesClient client = Connection.open(access, new DefaultBackend())) {
      assertThatThrownBy(client::getKubernetesVersion).rootCause().hasMessageContaining("is empty");
    }
  }

  @Test
  void authorityBesideTrustInAnyCertificateIsAMistake() throws IOException {
    Path authority = Files.createFile(folder.resolve("ca.crt"));
    assertThatThrownBy(
            () ->
                read(
                    "master-url: 'https://127.0.0.1:1', trust-certs: ' TRUE', ca-cert-file: "
                        + authority))
        .hasMessageContainingAll("informers.client.ca-cert-file", "informers.client.trust-certs");
  }

  @Test
  void authorityOfAPodOrASettingIsTheOnlyOneForItsOwnServer() throws IOException {
    String named = "ca-cert-file: " + Files.createFile(folder.resolve("ca.crt"));
    assertThat(read("master-url: 'https://127.0.0.1:1', " + named, Map.of()).soleAuthority())
        .isTrue();
    // The tests' kubernetes.master stands for a server that is not the pod's.
    assertThat(read(named, Map.of()).soleAuthority()).isTrue();
    assertThat(read("context: ''", Map.of()).soleAuthority()).isFalse();
    try (SystemProperties inPod =
        new SystemProperties(
            Map.of(
                "kubernetes.master",
                "",
                "KUBERNETES_SERVICE_HOST",
                "127.0.0.1",
                "KUBERNETES_SERVICE_PORT",
                "1"))) {
      assertThat(read("context: ''", Map.of()).soleAuthority()).isTrue();
    }
  }

  @Test
  void authorityInFabric8sVariableReplacesTheKubeconfigs() throws IOException {
    kubeconfig(Samples.kubeconfig("server: 'https://a', certificate-authority-data: b2xk", ""));
    assertThat(ambient(Map.of("kubernetes.certs.ca.file", "named.crt"), "").config())
        .returns("named.crt", Config::getCaCertFile)
        .returns(null, Config::getCaCertData);
  }

  @Test
  void namedAuthorityWinsOverFabric8sVariablesWithNoKubeconfig() throws IOException {
    Path authority = Files.createFile(folder.resolve("ca.crt"));
    Map<String, String> variables =
        Map.of(
            "kubernetes.disable.autoConfig", "false",
            "kubernetes.trust.certificates", "true",
            "kubernetes.disable.hostname.verification", "true");
    try (SystemProperties set = new SystemProperties(variables)) {
      assertThat(read("ca-cert-file: " + authority))
          .returns(false, Config::isTrustCerts)
          .returns(false, Config::isDisableHostnameVerification);
    }
  }

  @Test
  void contextWithoutAKubeconfigIsAMistake() {
    assertThatThrownBy(() -> read("context: first"))
        .hasMessageContaining("informers.client.context is set, but there is no kubeconfig");
  }

  @Test
  void mistakesNeverQuoteCredentials() {
    assertThatThrownBy(() -> read(kubeconfig("users: [{token: private")))
        .hasMessageContaining("is not valid YAML or JSON at line 1")
        .hasMessageNotContaining("private")
        .hasNoCause();
    assertThatThrownBy(() -> read("master-url: 'https://me:private@127.0.0.1'"))
        .hasMessageContaining("informers.client.master-url")
        .hasMessageNotContaining("private");
    assertThatThrownBy(() -> read("master-url: 'https://127.0.0.1:1', token-file: /no/such/file"))
        .hasMessageContaining("informers.client.token-file: There is no file");
  }
}
