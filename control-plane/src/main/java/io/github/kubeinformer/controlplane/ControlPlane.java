package io.github.kubeinformer.controlplane;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.Assert;
import org.springframework.util.FileSystemUtils;

/** A real etcd and kube-apiserver on free loopback ports, from the folder in KUBEBUILDER_ASSETS. */
public final class ControlPlane implements AutoCloseable {

  public static final String ASSETS = System.getenv().getOrDefault("KUBEBUILDER_ASSETS", "");

  /** Each has no rights until a test grants some, and a token that only {@link #token} knows. */
  private static final int USERS = 256;

  public final int port = Ports.free();
  public final Path folder;
  public final KubernetesClient admin;
  public final Etcd storage = new Etcd(Ports.free());
  private final int peerPort = Ports.free();
  private final String secret = UUID.randomUUID().toString();
  private final List<String> flags;
  private final Thread cleanUp = new Thread(this::discard);
  private final ServerProcess etcd;
  private final ServerProcess api;

  public ControlPlane(List<String> flags) throws IOException, GeneralSecurityException {
    requirePrograms(ASSETS);
    this.folder = Files.createTempDirectory("control-plane");
    this.flags = flags;
    this.etcd = new ServerProcess(Path.of(ASSETS, "etcd"), folder.resolve("etcd.log"));
    this.api =
        new ServerProcess(Path.of(ASSETS, "kube-apiserver"), folder.resolve("kube-apiserver.log"));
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
    // The server cannot derive the public half from this form of an EC key.
    KeyPair keys = KeyPairGenerator.getInstance("EC").generateKeyPair();
    Files.writeString(
        folder.resolve("sa.key"),
        pem("PRIVATE KEY", keys.getPrivate()) + pem("PUBLIC KEY", keys.getPublic()));
    Stream<String> users =
        IntStream.rangeClosed(1, USERS)
            .mapToObj(i -> "%s,user-%d,%d".formatted(token("user-" + i), i, i));
    Files.write(
        folder.resolve("tokens.csv"),
        Stream.concat(Stream.of(token("admin") + ",admin,0,system:masters"), users).toList());
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  static void requirePrograms(String assets) {
    for (String program : List.of("etcd", "kube-apiserver")) {
      Assert.state(
          !assets.isBlank() && Files.isExecutable(Path.of(assets, program)),
          () ->
              "A real API server needs etcd and kube-apiserver in the folder that"
                  + " KUBEBUILDER_ASSETS names, but "
                  + (assets.isBlank() ? "it is not set" : assets + " has no " + program)
                  + ". Set it to what 'setup-envtest use -p path' prints. Or run 'micromamba create"
                  + " -p DIR -c conda-forge kubernetes-server', put etcd 3.5.13 or later in"
                  + " DIR/bin, and set it to that.");
    }
  }

  private static String pem(String label, Key key) {
    return "-----BEGIN "
        + label
        + "-----\n"
        + Base64.getMimeEncoder().encodeToString(key.getEncoded())
        + "\n-----END "
        + label
        + "-----\n";
  }

  /** For a plane that is never closed, and whose users need it while the JVM shuts down. */
  public void leaveStoppingTo(Consumer<Runnable> shutdown) {
    shutdown.accept(this::discard);
    Runtime.getRuntime().removeShutdownHook(cleanUp);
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
    String client = storage.url();
    String peer = "http://127.0.0.1:" + peerPort;
    etcd.start(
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

  /**
   * Starts both servers for this project's own tests and benchmarks, which accept no shortcoming.
   */
  public void startStrictly() throws IOException {
    start();
    shortcoming()
        .ifPresent(
            why -> {
              throw new IllegalStateException(why);
            });
  }

  public void startApi() throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "--etcd-servers=" + storage.url(),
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
    api.start(arguments);
    long began = System.nanoTime();
    while (!isReady()) {
      if (!etcd.isAlive()
          || !api.isAlive()
          || System.nanoTime() - began > TimeUnit.MINUTES.toNanos(3)) {
        throw new IllegalStateException((etcd.isAlive() ? api : etcd).output());
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(250));
    }
  }

  /** Says why the server does not behave as a cluster of its version would, if that is so. */
  public Optional<String> shortcoming() throws IOException {
    return api.output().contains("RequestWatchProgress feature is not supported")
        ? Optional.of(
            "The etcd in "
                + ASSETS
                + " is too old for progress requests, so the API server does not answer lists from"
                + " its watch cache, as current clusters do. Replace it with 3.5.13 or later.")
        : Optional.empty();
  }

  private boolean isReady() {
    try {
      return "ok".equals(admin.raw("/readyz"));
    } catch (KubernetesClientException notYet) {
      return false;
    }
  }

  public void stopApi() {
    api.kill();
  }

  public void stop() {
    api.kill();
    etcd.kill();
  }

  /** Forgets the history before a version. */
  public void compact(String version) {
    storage.compact(Long.parseLong(version));
  }

  /** Replaces one copy of etcd's data with another, while it is stopped. */
  public void copyData(String from, String to) throws IOException {
    FileSystemUtils.deleteRecursively(folder.resolve(to));
    FileSystemUtils.copyRecursively(folder.resolve(from), folder.resolve(to));
  }

  @Override
  public void close() throws IOException {
    admin.close();
    Runtime.getRuntime().removeShutdownHook(cleanUp);
    discard();
  }

  private void discard() {
    stop();
    FileSystemUtils.deleteRecursively(folder.toFile());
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
