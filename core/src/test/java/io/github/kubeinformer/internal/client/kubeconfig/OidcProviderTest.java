package io.github.kubeinformer.internal.client.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.testing.Certificate;
import io.github.kubeinformer.testing.SystemProperties;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/** An identity provider on loopback, whose certificate the JVM trusts. */
class OidcProviderTest {
  private final Certificate ofJvm = Certificate.authority("public");
  private final List<String> forms = new CopyOnWriteArrayList<>();
  private HttpsServer server;
  private String url;
  @AutoClose private SystemProperties trustStore;
  @TempDir Path folder;

  @BeforeEach
  void serve() throws IOException, GeneralSecurityException {
    Certificate own = ofJvm.issue("issuer", Certificate.P256, "127.0.0.1");
    PemSslStoreDetails identity =
        PemSslStoreDetails.forCertificate(own.pem()).withPrivateKey(own.pkcs8());
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(
            SslBundle.of(new PemSslStoreBundle(identity, null)).createSslContext()));
    url = "https://127.0.0.1:" + server.getAddress().getPort();
    server.createContext(
        "/",
        exchange -> {
          forms.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.sendResponseHeaders(200, 0);
          exchange
              .getResponseBody()
              .write(
                  Wire.json("{'token_endpoint':'%s','id_token':'renewed'}", url).getBytes(UTF_8));
          exchange.close();
        });
    server.start();

    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    store.setCertificateEntry("public", Pem.certificates(ofJvm.pem()).get(0));
    Path file = folder.resolve("cacerts");
    try (OutputStream out = Files.newOutputStream(file)) {
      store.store(out, "changeit".toCharArray());
    }
    trustStore =
        new SystemProperties(
            Map.of(
                "javax.net.ssl.trustStore",
                file.toString(),
                "javax.net.ssl.trustStorePassword",
                "changeit"));
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  /** The authority is PEM, or empty for none. */
  private String renew(String authority) throws InterruptedException {
    Map<String, String> written =
        new HashMap<>(Map.of("idp-issuer-url", url, "client-id", "a", "refresh-token", "lasting"));
    if (!authority.isEmpty()) {
      written.put(
          "idp-certificate-authority-data",
          Base64.getEncoder().encodeToString(authority.getBytes(UTF_8)));
    }
    return new OidcProvider(written, "u", null, name -> null).issue("").token();
  }

  @Test
  void refreshTokenGoesOnlyToAnIssuerThatTheNamedAuthoritySigned() throws InterruptedException {
    assertThatThrownBy(() -> renew(Certificate.authority("private").pem()))
        .isInstanceOf(ConfigurationException.class);
    assertThat(forms).isEmpty();

    assertThat(renew(ofJvm.pem())).isEqualTo("renewed");
  }

  @Test
  void withNoNamedAuthorityTheJvmsCount() throws InterruptedException {
    assertThat(renew("")).isEqualTo("renewed");
  }
}
