package io.github.kubeinformer.testing;

import static io.github.kubeinformer.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import tools.jackson.databind.JsonNode;

/** A mutating webhook on loopback, for the new objects of one resource in one namespace. */
public final class Webhook implements AutoCloseable {

  public static final String ALLOWED = "'allowed':true";

  /** The names of the objects that have reached it. */
  public final List<String> held = new CopyOnWriteArrayList<>();

  private final CompletableFuture<Void> letGo = new CompletableFuture<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpsServer server =
      HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10);
  private final Resource<HasMetadata> configuration;

  private final Function<String, String> answer;

  /** Holds each new ConfigMap until it is let go. */
  public Webhook(RealCluster cluster, String namespace) throws IOException {
    this(cluster, Samples.configMap(namespace, "probe", ""), null);
  }

  /**
   * Reviews the objects of the probe's kind and namespace.
   *
   * @param answer takes an object's name, and gives {@link #ALLOWED}, {@link #patching} or other
   *     members of the response
   */
  public Webhook(RealCluster cluster, HasMetadata probe, Function<String, String> answer)
      throws IOException {
    this.answer = answer;
    String namespace = probe.getMetadata().getNamespace();
    Certificate authority = Certificate.authority("webhooks");
    Certificate own = authority.issue("webhook", Certificate.P256, "127.0.0.1");
    PemSslStoreDetails keys =
        PemSslStoreDetails.forCertificate(own.pem()).withPrivateKey(own.pkcs8());
    server.setHttpsConfigurator(
        new HttpsConfigurator(SslBundle.of(new PemSslStoreBundle(keys, null)).createSslContext()));
    server.setExecutor(threads);
    server.createContext("/", this::review);
    server.start();
    configuration =
        cluster.admin.resource(
            """
            apiVersion: admissionregistration.k8s.io/v1
            kind: MutatingWebhookConfiguration
            metadata: {name: %1$s}
            webhooks:
              - name: slow.acme.test
                admissionReviewVersions: [v1]
                sideEffects: None
                timeoutSeconds: 30
                clientConfig: {url: "https://127.0.0.1:%2$d/", caBundle: %3$s}
                namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}
                rules: [{operations: [CREATE], apiGroups: ["*"], apiVersions: [v1], resources: [%4$s]}]
            """
                .formatted(
                    namespace,
                    server.getAddress().getPort(),
                    Base64.getEncoder().encodeToString(authority.pem().getBytes(UTF_8)),
                    probe.getPlural()));
    configuration.create();
    eventually(
        () -> {
          cluster.admin.resource(probe).dryRun().create();
          assertThat(held).isNotEmpty();
        });
    held.clear();
  }

  /** Returns the answer that applies a JSON patch. */
  public static String patching(String patch) {
    return ALLOWED
        + ",'patchType':'JSONPatch','patch':'"
        + Base64.getEncoder().encodeToString(Wire.json(patch).getBytes(UTF_8))
        + "'";
  }

  public void letGo() {
    letGo.complete(null);
  }

  private void review(HttpExchange exchange) throws IOException {
    JsonNode request = Wire.MAPPER.readTree(exchange.getRequestBody()).path("request");
    held.add(request.path("name").asString());
    if (answer == null && !request.path("dryRun").asBoolean()) {
      letGo.join();
    }
    exchange.getResponseHeaders().add("Content-Type", "application/json");
    exchange.sendResponseHeaders(200, 0);
    exchange
        .getResponseBody()
        .write(
            Wire.json(
                    "{'apiVersion':'admission.k8s.io/v1','kind':'AdmissionReview','response':{'uid':'%s',%s}}",
                    request.path("uid").asString(),
                    Wire.json(
                        answer == null ? ALLOWED : answer.apply(request.path("name").asString())))
                .getBytes(UTF_8));
    exchange.close();
  }

  @Override
  public void close() {
    configuration.delete();
    letGo();
    server.stop(0);
    threads.shutdownNow();
  }
}
