package io.github.kubeinformer.sample;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import org.springframework.util.FileSystemUtils;

/** Two states of one TLS Secret, with self-signed certificates, and a client that trusts both. */
final class TlsSecrets {
  static final Secret FIRST = generate("first");
  static final Secret SECOND = generate("second");

  private TlsSecrets() {}

  /** Returns the subject of the certificate that a new connection to a local port is shown. */
  static String servedAt(int port) throws IOException {
    String both =
        Stream.of(FIRST, SECOND)
            .map(
                it -> new String(Base64.getDecoder().decode(it.getData().get("tls.crt")), US_ASCII))
            .reduce("", String::concat);
    var trust = SslBundle.of(new PemSslStoreBundle(null, PemSslStoreDetails.forCertificate(both)));
    var sockets = trust.createSslContext().getSocketFactory();
    try (var socket = (SSLSocket) sockets.createSocket(InetAddress.getLoopbackAddress(), port)) {
      return socket.getSession().getPeerPrincipal().getName();
    }
  }

  private static Secret generate(String name) {
    try {
      KeyStore store = keytool(name);
      byte[] key = store.getKey("mykey", "password".toCharArray()).getEncoded();
      return new SecretBuilder()
          .withNewMetadata()
          .withNamespace("shop")
          .withName("shop-tls")
          .endMetadata()
          .addToData("tls.crt", pem("CERTIFICATE", store.getCertificate("mykey").getEncoded()))
          .addToData("tls.key", pem("PRIVATE KEY", key))
          .build();
    } catch (IOException | GeneralSecurityException failure) {
      throw new IllegalStateException(failure);
    }
  }

  private static KeyStore keytool(String name) throws IOException, GeneralSecurityException {
    Path folder = Files.createTempDirectory("keys");
    try {
      String program = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
      String arguments =
          "-genkeypair -keyalg EC -keystore keys -storepass password -dname CN=" + name;
      var command = Stream.concat(Stream.of(program), Stream.of(arguments.split(" "))).toList();
      Process keytool = new ProcessBuilder(command).directory(folder.toFile()).start();
      assertThat(keytool.onExit().join().exitValue()).isZero();
      return KeyStore.getInstance(folder.resolve("keys").toFile(), "password".toCharArray());
    } finally {
      FileSystemUtils.deleteRecursively(folder);
    }
  }

  private static String pem(String type, byte[] content) {
    String text =
        "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
            .formatted(type, Base64.getMimeEncoder().encodeToString(content));
    return Base64.getEncoder().encodeToString(text.getBytes(US_ASCII));
  }
}
