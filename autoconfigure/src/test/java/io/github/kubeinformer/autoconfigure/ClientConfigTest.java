package io.github.kubeinformer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientConfigTest {

  @TempDir Path folder;

  private static Config read(String keys) {
    return ClientConfig.from(
        SettingsParser.parse(SettingsTest.environment("informers.client: {" + keys + "}", Map.of()))
            .section("client"));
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
  void mistakesNeverQuoteCredentials() {
    assertThatThrownBy(() -> read(kubeconfig("users: [{token: private")))
        .hasMessageContaining("cannot be read as a kubeconfig")
        .hasMessageNotContaining("private")
        .hasNoCause();
    assertThatThrownBy(() -> read("master-url: 'https://me:private@127.0.0.1'"))
        .hasMessageContaining("informers.client.master-url")
        .hasMessageNotContaining("private");
    assertThatThrownBy(() -> read("master-url: 'https://127.0.0.1:1', token-file: /no/such/file"))
        .hasMessageContaining("informers.client.token-file: There is no file");
  }
}
