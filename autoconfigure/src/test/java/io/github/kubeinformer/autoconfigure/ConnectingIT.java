package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.autoconfigure.KubeconfigFolder.answer;
import static io.github.kubeinformer.testing.Certificate.P256;
import static io.github.kubeinformer.testing.Samples.kubeconfig;
import static io.github.kubeinformer.testing.Waits.awaitProblem;
import static io.github.kubeinformer.testing.Waits.awaitState;
import static io.github.kubeinformer.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.controlplane.ControlPlane;
import io.github.kubeinformer.internal.client.kubeconfig.Access;
import io.github.kubeinformer.internal.client.kubeconfig.Connection;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Certificate;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.SystemProperties;
import io.github.kubeinformer.testing.Tunnel;
import io.github.kubeinformer.testing.Wire;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/** The starter's client beside kubectl, and under informers while its credentials change. */
@Execution(CONCURRENT)
@Patient
class ConnectingIT {

  private static final KubeconfigFolder FOLDER = new KubeconfigFolder();
  private static final HttpClient.Factory VERTX = new Vertx5HttpClientFactory();
  private static final HttpClient.Factory JDK = new JdkHttpClientFactory();

  @RegisterExtension static final RealCluster CLUSTER = new RealCluster(FOLDER.serverFlags());

  private static Tunnel proxy;

  /** An identity provider, and an API server that turns everybody away. */
  private static HttpServer plain;

  /** What a client left behind. Who is null if it was refused. */
  private record Outcome(JsonNode who, String message, Set<String> proxied, List<Object> plugin) {}

  @BeforeAll
  static void writeFiles() throws IOException {
    proxy = new Tunnel(CLUSTER.port());
    plain = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    String url = "http://127.0.0.1:" + plain.getAddress().getPort();
    String jwt = serviceAccountToken();
    plain.createContext(
        "/",
        exchange -> {
          boolean provider = exchange.getRequestURI().getPath().startsWith("/idp");
          boolean bare = !exchange.getRequestHeaders().containsKey("Authorization");
          String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          exchange.getResponseHeaders().add("Content-Type", "application/json");
          exchange.sendResponseHeaders(provider && !form.contains("=revoked") ? 200 : 403, 0);
          String body =
              provider
                  ? Wire.json(
                      "{'token_endpoint':'%s/idp','access_token':'a','id_token':'%s'%s}",
                      url, jwt, form.contains("=lasting") ? "" : ",\"refresh_token\":\"renewed\"")
                  : Wire.json("{'kind':'Status','message':'%s'}", bare ? "no header" : "header");
          exchange.getResponseBody().write(body.getBytes(UTF_8));
          exchange.close();
        });
    plain.start();
    Stream.of("admin", "user-1", "user-2")
        .forEach(user -> FOLDER.placeholders.put(user, CLUSTER.token(user)));
    FOLDER.placeholders.putAll(
        Map.of(
            "server", RealCluster.url(CLUSTER.port()),
            "unlisted", "https://localhost:" + CLUSTER.port(),
            "remote", "https://api.localhost:" + CLUSTER.port(),
            "proxy", "127.0.0.1:" + proxy.port(),
            "plain", url,
            "idp", url + "/idp",
            "proxied idp", "http://api.localhost:" + proxy.port() + "/idp",
            "jwt", jwt));
    FOLDER.writeCredentials();
  }

  private static String serviceAccountToken() {
    CLUSTER.post(
        "/api/v1/namespaces/default/serviceaccounts", Wire.json("{'metadata':{'name':'robot'}}"));
    return CLUSTER
        .admin
        .serviceAccounts()
        .inNamespace("default")
        .withName("robot")
        .tokenRequest()
        .getStatus()
        .getToken();
  }

  @AfterAll
  static void removeFiles() throws IOException {
    proxy.close();
    plain.stop(0);
    FileSystemUtils.deleteRecursively(FOLDER.path);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("io.github.kubeinformer.autoconfigure.KubeconfigRow#all")
  @Execution(SAME_THREAD)
  void seesTheSameUserAsKubectlOrBothRefuse(KubeconfigRow row) throws Exception {
    Outcome kubectl = kubectl(row);
    assertThat(kubectl.who() == null).as(kubectl.message()).isEqualTo(row.kubectlRefuses);
    for (HttpClient.Factory backend : List.of(VERTX, JDK)) {
      try (Logs logs = new Logs()) {
        Outcome product = product(row, backend);
        String refusal = backend == JDK && row.jdkRefusal != null ? row.jdkRefusal : row.refusal;
        String as = backend.getClass().getSimpleName() + ": " + product.message();
        if (refusal != null) {
          assertThat(product.message()).as(as).contains(refusal);
        } else {
          assertThat(product.who()).as(as).isNotNull();
          assertThat(product.who().path("username").asString()).isEqualTo(row.user);
          assertThat(product.proxied()).isEqualTo(row.proxy == null ? Set.of() : Set.of(row.proxy));
          if (!row.kubectlRefuses) {
            assertThat(product).as(as).isEqualTo(kubectl);
          }
        }
        if (row.warning != null) {
          assertThat(logs.with(row.warning)).isNotEmpty();
        }
        assertThat(product.message() + logs.with(""))
            .doesNotContain(CLUSTER.token(""), "PRIVATE KEY", "p%40ss", "p@ss");
      }
    }
  }

  /** The certificate does not list the server "unlisted". An empty refusal is a success. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          server   | ca-cert-file: ${folder}/ca.crt       |                          |
          server   | ca-cert-file: ${folder}/stranger.crt |                          | PKIX
          unlisted | ca-cert-file: ${folder}/ca.crt       |                          | localhost
          server   | ca-cert-file: ${folder}/stranger.crt | kubernetes.trust.certificates=true | PKIX
          server   |                                      | kubernetes.certs.ca.file=${folder}/stranger.crt | PKIX
          server   |                                      | kubernetes.certs.ca.data=${ca.crt} |
          unlisted |                                      | kubernetes.certs.ca.data=${ca.crt} | localhost
          server   | trust-certs: false                   |                          | PKIX
          unlisted | trust-certs: false, ca-cert-file: ${folder}/ca.crt |            | localhost
          unlisted |                                      |                          |
          """)
  @Execution(SAME_THREAD)
  void namedAuthorityIsCheckedThoughTheKubeconfigSkipsTheCheck(
      String server, String keys, String property, String refusal) throws IOException {
    Path file =
        FOLDER.write(
            "insecure",
            kubeconfig(
                "server: '${" + server + "}', insecure-skip-tls-verify: true", "token: ${user-1}"));
    String[] named = property == null ? null : FOLDER.fill(property).split("=", 2);
    for (HttpClient.Factory backend : List.of(VERTX, JDK)) {
      Access access =
          ClientConfigTest.ambient(
              file.toString(),
              named == null ? Map.of() : Map.of(named[0], named[1]),
              keys == null ? "" : FOLDER.fill(keys));
      try (KubernetesClient client = open(access, backend)) {
        if (refusal == null) {
          assertThat(nameOf(client)).isEqualTo("user-1");
        } else {
          assertThatThrownBy(() -> nameOf(client)).hasStackTraceContaining(refusal);
        }
      }
    }
  }

  private static Outcome kubectl(KubeconfigRow row) throws Exception {
    Path output = FOLDER.path.resolve("stdout");
    Path errors = FOLDER.path.resolve("stderr");
    ProcessBuilder command =
        new ProcessBuilder(ControlPlane.ASSETS + "/kubectl", "auth", "whoami", "--output=json")
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile());
    Map<String, String> environment = command.environment();
    environment.keySet().retainAll(Set.of("PATH"));
    environment.putAll(variables(row));
    environment.put("HOME", FOLDER.path.toString());
    environment.put("KUBECONFIG", prepare(row));
    // Without a context it would try localhost:8080.
    environment.put("KUBERNETES_MASTER", FOLDER.fill("${plain}"));
    Process kubectl = command.start();
    try {
      kubectl.getOutputStream().close();
      assertThat(kubectl.waitFor(1, TimeUnit.MINUTES)).isTrue();
    } finally {
      kubectl.destroyForcibly();
    }
    return kubectl.exitValue() == 0
        ? outcome(userIn(Files.readString(output)), "")
        : outcome(null, Files.readString(errors));
  }

  private static Outcome product(KubeconfigRow row, HttpClient.Factory backend) throws IOException {
    String files = prepare(row);
    JsonNode[] who = {null};
    Throwable refusal =
        catchThrowable(
            () -> {
              Access access =
                  row.files.size() == 1
                      ? ClientConfigTest.read("kubeconfig: '" + files + "'", variables(row))
                      : ClientConfigTest.ambient(files, Map.of(), "");
              try (KubernetesClient client = open(access, backend)) {
                who[0] = whoIs(client);
              }
            });
    return outcome(who[0], refusal == null ? "" : Throwables.getStackTrace(refusal));
  }

  private static String prepare(KubeconfigRow row) throws IOException {
    proxy.uses.clear();
    Files.deleteIfExists(FOLDER.path.resolve("seen"));
    for (Map.Entry<String, String> file : row.files.entrySet()) {
      if (file.getValue() != null) {
        FOLDER.write(file.getKey(), file.getValue());
      }
    }
    return row.files.keySet().stream()
        .map(name -> FOLDER.path.resolve(name).toString())
        .collect(Collectors.joining(File.pathSeparator));
  }

  private static Map<String, String> variables(KubeconfigRow row) {
    Map<String, String> variables = new HashMap<>(row.variables);
    variables.replaceAll((name, value) -> FOLDER.fill(value));
    return variables;
  }

  private static Outcome outcome(JsonNode who, String message) throws IOException {
    List<Object> plugin = new ArrayList<>();
    if (Files.exists(FOLDER.path.resolve("seen"))) {
      for (String line : Files.readAllLines(FOLDER.path.resolve("seen"))) {
        // kubectl ends KUBERNETES_EXEC_INFO with a line break.
        if (plugin.size() != 1 || !line.isEmpty()) {
          plugin.add(plugin.isEmpty() ? Wire.MAPPER.readTree(line) : line);
        }
      }
    }
    return new Outcome(who, message, Set.copyOf(proxy.uses), plugin);
  }

  private static KubernetesClient open(Access access, HttpClient.Factory backend) {
    access.config().setRequestRetryBackoffLimit(0);
    access.config().setRequestTimeout(60_000);
    return Connection.open(access, backend);
  }

  private static JsonNode whoIs(KubernetesClient client) {
    return userIn(
        client.raw(
            "/apis/authentication.k8s.io/v1/selfsubjectreviews",
            "POST",
            Wire.json("{'apiVersion':'authentication.k8s.io/v1','kind':'SelfSubjectReview'}")));
  }

  private static JsonNode userIn(String review) {
    return Wire.MAPPER.readTree(review).path("status").path("userInfo");
  }

  private static String nameOf(KubernetesClient client) {
    return whoIs(client).path("username").asString();
  }

  private static KubernetesClient client(String name, String user, HttpClient.Factory backend)
      throws IOException {
    Path file = FOLDER.write(name, kubeconfig(KubeconfigRow.CLUSTER, user));
    return open(ClientConfigTest.read("kubeconfig: '" + file + "'", Map.of()), backend);
  }

  /** An informer behind a relay, with a handler that notes what it is told. */
  private static final class Watcher implements AutoCloseable {
    final String namespace = CLUSTER.namespace();
    final Relay relay = new Relay(CLUSTER.port());
    final Recorder<ConfigMap> handler = new Recorder<>();
    final List<String> written = new ArrayList<>();
    App app;
    Informer<ConfigMap> informer;

    Watcher() throws IOException {}

    Runnable allow(String user) {
      return CLUSTER.grant(user, namespace, "configmaps", "list", "watch");
    }

    Path configure(String cluster, String user) throws IOException {
      String server = "server: '" + RealCluster.url(relay.port()) + "', ";
      return FOLDER.write(namespace, kubeconfig(server + cluster, user));
    }

    void start(String user) throws IOException {
      start("certificate-authority: ca.crt", user);
    }

    void start(String cluster, String user) throws IOException {
      app =
          App.start(
              List.of(
                  "informers.client.kubeconfig=" + configure(cluster, user),
                  "informers.client.namespace=" + namespace),
              "informers.watch.maps.resource=configmaps");
      informer = app.informer("maps");
      informer.subscribe(handler);
    }

    String user() {
      return nameOf(app.getBean(KubernetesClient.class));
    }

    void change() {
      written.add("map-" + written.size());
      CLUSTER.put(namespace, written.get(written.size() - 1), "1");
    }

    void awaitEveryChange() {
      change();
      CLUSTER.awaitEqual(namespace, informer, handler);
      assertThat(handler.events)
          .extracting(event -> event.key().name())
          .containsExactlyInAnyOrderElementsOf(written);
    }

    /** Makes the informer connect anew, and changes something meanwhile. */
    void reconnect() {
      relay.cut();
      change();
    }

    @Override
    public void close() throws IOException {
      app.close();
      relay.close();
    }
  }

  @Test
  void rotatedTokenLosesNoChange() throws IOException {
    try (Watcher watcher = new Watcher()) {
      Runnable revoke = watcher.allow("user-3");
      watcher.allow("user-4");
      FOLDER.write("rotating-token", CLUSTER.token("user-3"));
      watcher.start("tokenFile: rotating-token");
      watcher.awaitEveryChange();

      FOLDER.write("rotating-token", CLUSTER.token("user-4"));
      revoke.run();
      watcher.reconnect();
      watcher.awaitEveryChange();
      assertThat(watcher.user()).isEqualTo("user-4");
    }
  }

  @Test
  void rotatedCertificateLosesNoChange() throws IOException {
    try (Watcher watcher = new Watcher()) {
      Runnable revoke = watcher.allow("before");
      watcher.allow("after");
      Certificate before = FOLDER.authority.issue("before", P256);
      Certificate after = FOLDER.authority.issue("after", P256);
      FOLDER.write("tls.crt", before.pem());
      FOLDER.write("tls.key", before.pkcs8());
      watcher.start("client-certificate: tls.crt, client-key: tls.key");
      watcher.awaitEveryChange();

      FOLDER.write("tls.crt", after.pem());
      try (Logs logs = new Logs()) {
        eventually(
            () -> {
              assertThat(watcher.user()).as("until the key is there too").isEqualTo("before");
              assertThat(logs.with("Keeping the credentials")).isNotEmpty();
            });
      }
      FOLDER.write("tls.key", after.pkcs8());
      eventually(
          () ->
              assertThat(watcher.user()).as("although a connection is pooled").isEqualTo("after"));
      watcher.awaitEveryChange();
      assertThat(watcher.informer.status().problem()).as("the open watch goes on").isEmpty();

      revoke.run();
      watcher.reconnect();
      watcher.awaitEveryChange();
    }
  }

  @Test
  void rotatedAuthorityLosesNoChange() throws IOException {
    try (Watcher watcher = new Watcher()) {
      FOLDER.write("rotating-ca.crt", FOLDER.authority.pem());
      watcher.start(
          "certificate-authority: rotating-ca.crt, tls-server-name: rotating.test",
          "token: ${admin}");
      watcher.awaitEveryChange();

      // The file goes first: a resumed session would hide a server that had changed first.
      Certificate next = Certificate.authority("next");
      FOLDER.write("rotating-ca.crt", next.pem());
      eventually(
          () -> assertThatThrownBy(watcher::user).hasStackTraceContaining("certification path"));
      watcher.reconnect();
      awaitProblem(watcher.informer, "certification path");
      FOLDER.write(next.issue("rotating", P256, "rotating.test"));
      watcher.awaitEveryChange();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void hangingPluginIsNamedKilledAndRunAgain(boolean atRefresh) throws IOException {
    try (Watcher watcher = new Watcher()) {
      String name = watcher.namespace + "-plugin";
      String user =
          FOLDER.script(
              name,
              """
              if [ -e "$0.hang" ]; then rm "$0.hang"; sleep 300 & echo $$ $! > "$0.pids"; wait; fi
              cat "$0.json"
              """);
      FOLDER.write(name + ".json", answer("${admin}", Instant.now()));
      if (atRefresh) {
        watcher.start(user);
        watcher.awaitEveryChange();
        FOLDER.write(name + ".hang", "");
        watcher.reconnect();
      } else {
        FOLDER.write(name + ".hang", "");
        watcher.start(user);
      }
      awaitProblem(watcher.informer, "exec plugin '" + FOLDER.path.resolve(name) + "'");
      awaitState(watcher.informer, atRefresh ? InformerState.STALE : InformerState.SYNCING);
      watcher.awaitEveryChange();
      for (String pid : Files.readString(FOLDER.path.resolve(name + ".pids")).strip().split(" ")) {
        // An orphan that nobody has reaped is still listed, without a command.
        assertThat(ProcessHandle.of(Long.parseLong(pid)).flatMap(left -> left.info().command()))
            .isEmpty();
      }
    }
  }

  @Test
  void requestThatOutwaitsAHangingPluginIsToldOfItsEnd() throws IOException {
    String user = FOLDER.script("hanging", "exec sleep 300");
    try (KubernetesClient client = client("hanging.yaml", user, JDK)) {
      assertThatThrownBy(() -> nameOf(client))
          .hasMessageContaining("hanging' did not end within 20 s, and was killed");
    }
  }

  @Test
  void pluginThatFailsIsTheInformersProblemUntilItWorks() throws IOException {
    try (Watcher watcher = new Watcher()) {
      watcher.start(FOLDER.script("failing", "cat failing.json"));
      assertThat(awaitProblem(watcher.informer, "ended with exit code 1").message())
          .doesNotContain("Grant");
      FOLDER.write("failing.json", answer(Map.of("token", "${admin}")));
      watcher.awaitEveryChange();
    }
  }

  @Test
  void anonymousIsNotBlamedOnARole() throws IOException {
    try (Watcher watcher = new Watcher()) {
      watcher.start("");
      assertThat(awaitProblem(watcher.informer, "as anonymous").message()).doesNotContain("Grant");
    }
  }

  static Stream<HttpClient.Factory> backends() {
    return Stream.of(VERTX, JDK);
  }

  @ParameterizedTest
  @MethodSource("backends")
  void pluginRunsOnceForEachCertificate(HttpClient.Factory backend) throws IOException {
    String name = "counted-" + backend.getClass().getSimpleName();
    String user =
        FOLDER.script(name, "echo run >> \"$0.runs\"; mv \"$0.json\" \"$0.out\"; cat \"$0.out\"");
    Certificate first = FOLDER.authority.issue("first", P256);
    FOLDER.write(name + ".json", answer(first, Instant.now().plusSeconds(5)));
    try (KubernetesClient client = client(name + ".yaml", user, backend)) {
      assertThat(nameOf(client)).isEqualTo("first");
      Certificate second = FOLDER.authority.issue("second", P256);
      FOLDER.write(name + ".json", answer(second, Instant.now().plusSeconds(3600)));
      eventually(() -> assertThat(nameOf(client)).isEqualTo("second"));
      Stream.generate(() -> client).limit(10).parallel().forEach(ConnectingIT::nameOf);
    }
    assertThat(FOLDER.path.resolve(name + ".runs")).hasContent("run\nrun");
  }

  @Test
  void rejectedTokenIsReplacedWithinTheRequest() throws IOException {
    FOLDER.write("revoked.json", answer(Map.of("token", "revoked")));
    FOLDER.write("valid.json", answer(Map.of("token", "${user-1}")));
    String user = FOLDER.script("renewing", "cat revoked.json; cp valid.json revoked.json");
    try (KubernetesClient client = client("renewing.yaml", user, VERTX)) {
      assertThat(nameOf(client)).isEqualTo("user-1");
    }
  }

  @Test
  void credentialsForAnotherServerAreNeverSentToThisOne() throws IOException {
    try (KubernetesClient client = client("moving.yaml", "token: expired", VERTX)) {
      FOLDER.write("moving.yaml", kubeconfig("server: '${unlisted}'", "token: ${user-1}"));
      assertThatThrownBy(() -> nameOf(client)).hasMessageContaining("has changed");
    }
  }

  @Test
  void serviceAccountOfAPodIsFoundAndFollowed() throws IOException {
    Map<String, String> pod =
        Map.of(
            "kubernetes.master",
            "",
            "KUBERNETES_SERVICE_HOST",
            "127.0.0.1",
            "KUBERNETES_SERVICE_PORT",
            String.valueOf(CLUSTER.port()),
            "kubernetes.auth.tryServiceAccount",
            "true",
            "kubernetes.auth.serviceAccount.token",
            FOLDER.write("pod", "${jwt}").toString(),
            "kubernetes.certs.ca.file",
            FOLDER.path.resolve("ca.crt").toString());
    try (SystemProperties set = new SystemProperties(pod)) {
      Access found = ClientConfigTest.read("context: ''", Map.of());
      try (KubernetesClient client = open(found, VERTX)) {
        assertThat(nameOf(client)).isEqualTo("system:serviceaccount:default:robot");
      }
      FOLDER.write("pod", "expired");
      try (KubernetesClient client = open(found.again().get(), VERTX)) {
        FOLDER.write("pod", "${user-1}");
        assertThat(nameOf(client)).isEqualTo("user-1");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"first, renewed", "lasting, lasting"})
  void refreshTokenIsLeftForKubectlWhetherOrNotItIsRenewed(String before, String after)
      throws IOException {
    String user =
        "auth-provider: {name: oidc, config: {client-id: a, idp-issuer-url: '${idp}',"
            + " refresh-token: %s}}".formatted(before);
    try (KubernetesClient client = client("oidc-" + before, user, VERTX)) {
      nameOf(client);
    }
    assertThat(FOLDER.path.resolve("oidc-" + before))
        .content()
        .contains(after, FOLDER.fill("${jwt}"));
  }

  @Test
  void impersonationHoldsUnderAnApplicationsOwnRequestConfig() throws IOException {
    try (KubernetesClient client = client("as.yaml", "token: ${admin}, as: ann", VERTX)) {
      KubernetesClient derived =
          client.newClient(new RequestConfigBuilder().build()).adapt(KubernetesClient.class);
      assertThat(nameOf(derived)).isEqualTo("ann");
    }
  }

  @ParameterizedTest
  @MethodSource("backends")
  void applicationsOwnWatchOutlivesACertificate(HttpClient.Factory backend) throws IOException {
    String namespace = CLUSTER.namespace();
    CLUSTER.grant(namespace, namespace, "configmaps", "list", "watch");
    Certificate old = FOLDER.authority.issue(namespace, P256);
    Certificate next = FOLDER.authority.issue("next", P256);
    FOLDER.write(namespace + ".pem", old.pem() + old.pkcs8());
    String user = "client-certificate: %1$s.pem, client-key: %1$s.pem".formatted(namespace);
    try (KubernetesClient client = client(namespace, user, backend)) {
      var maps = client.configMaps().inNamespace(namespace);
      eventually(() -> assertThat(catchThrowable(maps::list)).isNull());
      try (var informer = maps.inform()) {
        FOLDER.write(namespace + ".pem", next.pem() + next.pkcs8());
        eventually(() -> assertThat(nameOf(client)).isEqualTo("next"));
        CLUSTER.put(namespace, "a", "1");
        eventually(() -> assertThat(informer.getStore().list()).hasSize(1));
      }
    }
  }
}
