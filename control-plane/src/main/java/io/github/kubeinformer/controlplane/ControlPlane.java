package io.github.kubeinformer.controlplane;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.FileSystemUtils;

/** A real etcd and kube-apiserver on free loopback ports, from the folder in KUBEBUILDER_ASSETS. */
public final class ControlPlane implements AutoCloseable {

  public static final String ASSETS = System.getenv().getOrDefault("KUBEBUILDER_ASSETS", "");

  /** Each has no rights until a test grants some, and a token that only {@link #token} knows. */
  private static final int USERS = 256;

  public final int port = Ports.free();
  public final Path folder = Files.createTempDirectory("control-plane");
  public final KubernetesClient admin;
  private final int etcdPort = Ports.free();
  private final int peerPort = Ports.free();
  private final String secret = UUID.randomUUID().toString();
  private final List<String> flags;
  private final Thread cleanUp = new Thread(this::stop);
  private volatile @Nullable Process etcd;
  private volatile @Nullable Process api;

  public ControlPlane(List<String> flags) throws IOException, GeneralSecurityException {
    Assert.state(
        !ASSETS.isBlank(), "Set KUBEBUILDER_ASSETS to a folder with etcd and kube-apiserver.");
    this.flags = flags;
    this.admin =
        new KubernetesClientBuilder()
            .withConfig(
                new ConfigBuilder(Config.empty())
                    .withMasterUrl(url(port))
                    .withTrustCerts(true)
                    .withOauthToken(token("admin"))
                    .withRequestRetryBackoffLimit(0)
                    .withRequestTimeout(60_000)
                    .build())
            .build();
    byte[] key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
    Files.writeString(
        folder.resolve("sa.key"),
        "-----BEGIN PRIVATE KEY-----\n"
            + Base64.getMimeEncoder().encodeToString(key)
            + "\n-----END PRIVATE KEY-----\n");
    Stream<String> users =
        IntStream.rangeClosed(1, USERS)
            .mapToObj(i -> "%s,user-%d,%d".formatted(token("user-" + i), i, i));
    Files.write(
        folder.resolve("tokens.csv"),
        Stream.concat(Stream.of(token("admin") + ",admin,0,system:masters"), users).toList());
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  public String token(String user) {
    return user + "-" + secret;
  }

  public static String url(int port) {
    return "https://127.0.0.1:" + port;
  }

  public Path certificate() {
    return folder.resolve("certs/apiserver.crt");
  }

  /** Starts both servers, and returns when they are ready. */
  public void start() throws IOException {
    String client = "http://127.0.0.1:" + etcdPort;
    String peer = "http://127.0.0.1:" + peerPort;
    etcd =
        run(
            "etcd",
            List.of(
                "--data-dir=" + folder.resolve("etcd"),
                "--unsafe-no-fsync",
                "--listen-client-urls=" + client,
                "--advertise-client-urls=" + client,
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                "--initial-cluster=default=" + peer));
    startApi();
  }

  public void startApi() throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "--etcd-servers=http://127.0.0.1:" + etcdPort,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--secure-port=" + port,
                "--endpoint-reconciler-type=none",
                "--cert-dir=" + folder.resolve("certs"),
                "--token-auth-file=" + folder.resolve("tokens.csv"),
                "--authorization-mode=RBAC",
                "--disable-admission-plugins=ServiceAccount",
                "--service-account-issuer=test",
                "--service-account-key-file=" + folder.resolve("sa.key"),
                "--service-account-signing-key-file=" + folder.resolve("sa.key"),
                "--service-cluster-ip-range=10.96.0.0/16"));
    arguments.addAll(flags);
    api = run("kube-apiserver", arguments);
    long began = System.nanoTime();
    while (!isReady()) {
      boolean etcdRuns = etcd != null && etcd.isAlive();
      if (!etcdRuns
          || api == null
          || !api.isAlive()
          || System.nanoTime() - began > TimeUnit.MINUTES.toNanos(3)) {
        throw new IllegalStateException(
            Files.readString(folder.resolve(etcdRuns ? "kube-apiserver.log" : "etcd.log")));
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(250));
    }
  }

  private boolean isReady() {
    try {
      return "ok".equals(admin.raw("/readyz"));
    } catch (KubernetesClientException notYet) {
      return false;
    }
  }

  public void stopApi() {
    kill(api);
  }

  public void stop() {
    kill(api);
    kill(etcd);
  }

  /** Forgets the history before a version. */
  public void compact(String version) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + etcdPort + "/v3/kv/compaction"))
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    "{\"revision\":" + version + ",\"physical\":true}"))
            .build();
    HttpResponse<String> answer =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .build()
            .send(request, HttpResponse.BodyHandlers.ofString());
    Assert.state(answer.statusCode() == 200, answer.body());
  }

  /** Replaces one copy of etcd's data with another, while it is stopped. */
  public void copyData(String from, String to) throws IOException {
    FileSystemUtils.deleteRecursively(folder.resolve(to));
    FileSystemUtils.copyRecursively(folder.resolve(from), folder.resolve(to));
  }

  @Override
  public void close() throws IOException {
    admin.close();
    stop();
    Runtime.getRuntime().removeShutdownHook(cleanUp);
    FileSystemUtils.deleteRecursively(folder);
  }

  private Process run(String program, List<String> arguments) throws IOException {
    return new ProcessBuilder(
            Stream.concat(Stream.of(Path.of(ASSETS, program).toString()), arguments.stream())
                .toList())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve(program + ".log").toFile())
        .start();
  }

  private static void kill(@Nullable Process process) {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  /** The port may be that of a relay. */
  public String kubeconfig(int port, String token) {
    return """
    current-context: c
    clusters: [{name: c, cluster: {server: "%s", certificate-authority: "%s"}}]
    users: [{name: u, user: {token: "%s"}}]
    contexts: [{name: c, context: {cluster: c, user: u, namespace: default}}]
    """
        .formatted(url(port), certificate(), token);
  }
}
