package io.github.kubeinformer.internal.client.kubeconfig;

import static io.github.kubeinformer.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.testing.Certificate;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SystemProperties;
import io.github.kubeinformer.testing.Waits;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is sent and when, seen by a server that answers with one of the request's headers. */
class ConnectionTest {

  private static final String WAITS_FOR_A_FILE =
      """
      cd "$(dirname "$0")"
      echo $$ >> runs
      until [ -e go ]; do sleep 0.05; done
      echo '{"apiVersion":"client.authentication.k8s.io/v1","status":{"token":"issued"}}'
      """;

  @TempDir Path folder;
  private HttpServer server;
  private Relay relay;
  private KubernetesClient client;
  private volatile int clientPort;
  private volatile String rejected = "Bearer expired";
  private final List<String> asked = new CopyOnWriteArrayList<>();

  @BeforeEach
  void serve() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String name = exchange.getRequestURI().getPath().substring(1);
          asked.add(name);
          clientPort = exchange.getRemoteAddress().getPort();
          String value = String.valueOf(exchange.getRequestHeaders().getFirst(name));
          exchange.sendResponseHeaders(value.equals(rejected) ? 401 : 200, value.length());
          exchange.getResponseBody().write(value.getBytes(UTF_8));
          exchange.close();
        });
    server.start();
    relay = new Relay(server.getAddress().getPort());
  }

  @AfterEach
  void stop() throws IOException {
    client.close();
    relay.close();
    server.stop(0);
  }

  private Path write(String cluster, String user) throws IOException {
    return Files.writeString(folder.resolve("config"), Samples.kubeconfig(cluster, user));
  }

  private void open(String cluster, String user) throws IOException {
    Access access =
        Kubeconfig.read(List.of(write(cluster, user)))
            .context(null)
            .access(
                config -> config.setMasterUrl("http://127.0.0.1:" + relay.port()), name -> null);
    client = Connection.open(access, new Vertx5HttpClientFactory());
  }

  private void openWithPlugin(String script) throws IOException {
    Path plugin = Files.writeString(folder.resolve("plugin"), script);
    open("", "exec: {command: sh, args: ['%s'], %s}".formatted(plugin, KubeconfigTest.V1));
  }

  private CompletableFuture<String> sent(String header, long timeoutMillis) {
    HttpClient http = client.getHttpClient();
    return http.sendAsync(
            http.newHttpRequestBuilder()
                .uri(client.getMasterUrl() + header)
                .header("Accept-Encoding", "gzip")
                .timeout(timeoutMillis, TimeUnit.MILLISECONDS)
                .build(),
            String.class)
        .thenApply(HttpResponse::body);
  }

  private String authorization() {
    return Waits.join(sent("Authorization", 0));
  }

  @Test
  void anotherClusterIsReachedThroughItsOwnProxyButNeverTheApplications() throws IOException {
    String direct = "http://127.0.0.1:" + server.getAddress().getPort();
    Threads threads = Threads.create(null, false);
    try (SharingConnector connector =
        new SharingConnector(new KubernetesSerialization(), new JdkHttpClientFactory(), threads)) {
      ProxySelector before = ProxySelector.getDefault();
      ProxySelector.setDefault(ProxySelector.of(new InetSocketAddress("127.0.0.1", relay.port())));
      try {
        for (String proxy : List.of("", "http://127.0.0.1:" + relay.port())) {
          client =
              connector
                  .connect(
                      "east",
                      Kubeconfig.parse(
                                  "Secret",
                                  Samples.kubeconfig(
                                      "server: '%s', proxy-url: '%s'".formatted(direct, proxy), ""))
                              .context(null)
                          ::inlineAccess)
                  .client();

          assertThat(authorization()).isEqualTo("null");
          assertThat(relay.connections()).isEqualTo(proxy.isEmpty() ? 0 : 1);
        }
      } finally {
        ProxySelector.setDefault(before);
      }
    } finally {
      threads.closer().run();
    }
  }

  @Test
  void noThreadOfTheCallerWaitsForAPluginAndAllShareOneRun() throws IOException {
    openWithPlugin(WAITS_FOR_A_FILE);
    var answers = Stream.generate(() -> sent("Authorization", 0)).limit(5).toList();
    Files.createFile(folder.resolve("go"));
    assertThat(answers).extracting(Waits::join).containsOnly("Bearer issued");
    assertThat(folder.resolve("runs")).content().hasLineCount(1);
  }

  @Test
  void requestOutlastsAPluginThatIsSlowerThanItsTimeout() throws IOException {
    openWithPlugin("(sleep 1.5; touch \"$(dirname \"$0\")/go\") &\n" + WAITS_FOR_A_FILE);
    assertThat(Waits.join(sent("Authorization", 1000))).isEqualTo("Bearer issued");
    assertThat(folder.resolve("runs")).content().hasLineCount(1);
  }

  @Test
  void credentialsThatExpireAtGosZeroTimeNeverDo() throws IOException {
    Files.createFile(folder.resolve("go"));
    openWithPlugin(
        WAITS_FOR_A_FILE.replace("}}", ",\"expirationTimestamp\":\"0001-01-01T00:00:00Z\"}}"));
    assertThat(List.of(authorization(), authorization())).containsOnly("Bearer issued");
    assertThat(folder.resolve("runs")).content().hasLineCount(1);
  }

  @Test
  void validIdTokenNeedsNoIssuerWhateverLettersItsClaimsHave() throws IOException {
    String claims = "{\"exp\":2147483647,\"name\":\"???~~~\"}";
    String token =
        "a."
            + Base64.getUrlEncoder().withoutPadding().encodeToString(claims.getBytes(UTF_8))
            + ".c";
    open(
        "",
        "auth-provider: {name: oidc, config: {id-token: %s, refresh-token: r, idp-issuer-url: '%s'}}"
            .formatted(token, "http://127.0.0.1:" + relay.port()));
    assertThat(authorization()).isEqualTo("Bearer " + token).contains("-", "_");
    assertThat(asked).containsExactly("Authorization");
  }

  @Test
  void closingKillsThePluginAndFailsTheWaitingRequests() throws IOException {
    openWithPlugin(WAITS_FOR_A_FILE);
    var answers = List.of(sent("Authorization", 0), sent("Authorization", 0));
    eventually(() -> assertThat(folder.resolve("runs")).content().endsWith("\n"));
    long pid = Long.parseLong(Files.readString(folder.resolve("runs")).strip());
    ProcessHandle plugin = ProcessHandle.of(pid).orElseThrow();
    client.close();
    for (CompletableFuture<String> answer : answers) {
      assertThatThrownBy(() -> Waits.join(answer)).hasRootCauseMessage("The client is closed.");
    }
    Waits.join(plugin.onExit());
  }

  @Test
  void pluginThatNeverStopsPrintingIsStopped() throws IOException {
    openWithPlugin("yes private");
    assertThatThrownBy(this::authorization)
        .rootCause()
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContaining("printed more than 1 MiB");
  }

  @Test
  void fileThatVanishesServesUntilTheServerRejectsIt() throws IOException {
    Path token = Files.writeString(folder.resolve("token"), "\ufeffgood\r\n");
    open("", "tokenFile: token");
    Files.delete(token);
    try (Logs logs = new Logs()) {
      assertThat(List.of(authorization(), authorization())).containsOnly("Bearer good");
      assertThat(logs.with("WARN Keeping the credentials")).hasSize(1);
    }
    rejected = "Bearer good";
    assertThatThrownBy(this::authorization)
        .rootCause()
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContaining("The token file '" + token + "' cannot be read");
    Files.writeString(token, "new");
    assertThat(authorization()).isEqualTo("Bearer new");
  }

  @Test
  void newCredentialsAreNotTakenUpWithoutTheImpersonationThatCameWithThem() throws IOException {
    open("", "token: expired");
    write("", "token: stronger, as: ann");
    assertThatThrownBy(this::authorization).rootCause().hasMessageContaining("has changed");
    write("", "token: renewed");
    assertThat(authorization()).isEqualTo("Bearer renewed");
  }

  @Test
  void kubeconfigThatLosesItsCredentialsDoesNotMakeTheClientAnonymous() throws IOException {
    open("", "token: expired");
    write("", "");
    assertThatThrownBy(this::authorization).rootCause().hasMessageContaining("no credentials");
  }

  @Test
  void applicationsOwnImpersonationDoesNotStopRotation() throws IOException {
    open("", "token: expired");
    client.getConfiguration().setImpersonateUsername("ann");
    write("", "token: renewed");
    assertThat(authorization()).isEqualTo("Bearer renewed");
    assertThat(Waits.join(sent("Impersonate-User", 0))).isEqualTo("ann");
  }

  @Test
  void switchingTheCurrentContextChangesNothing() throws IOException {
    open("", "token: expired");
    Files.writeString(
        folder.resolve("config"),
        Samples.kubeconfig("", "token: renewed")
            .replace("current-context: x", "current-context: y"));
    assertThat(authorization()).isEqualTo("Bearer renewed");
  }

  @Test
  void backendOfAnOldCertificateIsClosed() throws IOException {
    Files.writeString(folder.resolve("ca"), Certificate.authority("old").pem());
    open("certificate-authority: ca", "token: t");
    authorization();
    Files.writeString(folder.resolve("ca"), Certificate.authority("new").pem());
    int oldPort = clientPort;
    eventually(
        () -> {
          authorization();
          assertThat(clientPort).isNotEqualTo(oldPort);
        });
    eventually(() -> assertThat(relay.connections()).isOne());
  }

  @Test
  void requestsInQuickSuccessionShareOneReadingOfTheCredentials() throws IOException {
    Files.writeString(folder.resolve("token"), "good");
    Access access =
        Kubeconfig.read(List.of(write("", "tokenFile: token")))
            .context(null)
            .access(
                config -> config.setMasterUrl("http://127.0.0.1:" + relay.port()), name -> null);
    AtomicInteger readings = new AtomicInteger();
    Executor counting =
        task -> {
          readings.incrementAndGet();
          task.run();
        };
    client =
        new KubernetesClientBuilder()
            .withConfig(access.config())
            .withHttpClientFactory(
                new Connection(access, new Vertx5HttpClientFactory(), counting, () -> {}))
            .build();

    long began = System.nanoTime();
    for (int i = 0; i < 20; i++) {
      assertThat(authorization()).isEqualTo("Bearer good");
    }

    assertThat(readings.get())
        .isBetween(1, 1 + (int) Duration.ofNanos(System.nanoTime() - began).toSeconds());
    Files.writeString(folder.resolve("token"), "rotated");
    eventually(() -> assertThat(authorization()).isEqualTo("Bearer rotated"));
  }

  @Test
  void applicationsOwnProviderIsAskedForEveryRequest() throws IOException {
    open("", "token: t");
    authorization();
    AtomicInteger tokens = new AtomicInteger();
    client.getConfiguration().setOauthTokenProvider(() -> "t" + tokens.incrementAndGet());

    assertThat(List.of(authorization(), authorization())).containsExactly("Bearer t1", "Bearer t2");
  }

  @Test
  void compressionAndBasicLoginReachTheHeaders() throws IOException {
    open("disable-compression: true", "username: a, password: b");
    assertThat(Waits.join(sent("Accept-Encoding", 0))).isEqualTo("identity");
    assertThat(authorization()).isEqualTo("Basic YTpi");
  }

  @Test
  void applicationMayCopyOrChangeTheConfiguration() throws IOException {
    Files.createFile(folder.resolve("go"));
    openWithPlugin(WAITS_FOR_A_FILE);
    try (KubernetesClient copy =
        new KubernetesClientBuilder().withConfig(client.getConfiguration()).build()) {
      assertThat(copy.raw("/Authorization")).isEqualTo("Bearer issued");
    }
    client.getConfiguration().setOauthToken("theirs");
    assertThat(authorization()).isEqualTo("Bearer theirs");
  }

  @ParameterizedTest
  @CsvSource({"'mixed mode, emulated-client',true", "mixed mode,false"})
  void chaChaIsPreferredOnlyWithoutTheOptimizingCompiler(String mode, boolean chaCha)
      throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var ignored = new SystemProperties(Map.of("java.vm.info", mode))) {
      Access access =
          Kubeconfig.read(List.of(write("", "token: t")))
              .context(null)
              .access(
                  config -> config.setMasterUrl("https://127.0.0.1:" + listener.getLocalPort()),
                  name -> null);
      client = Connection.open(access, new Vertx5HttpClientFactory());
      assertThat(sent("any", 30_000)).isNotCompleted();

      listener.setSoTimeout(30_000);
      try (DataInputStream hello = new DataInputStream(listener.accept().getInputStream())) {
        // The headers, the version and the random bytes; the session; the length of the list.
        hello.skipNBytes(43);
        hello.skipNBytes(hello.readUnsignedByte() + 2L);
        assertThat(hello.readUnsignedShort() == 0x1303).isEqualTo(chaCha);
      }
    }
  }
}
