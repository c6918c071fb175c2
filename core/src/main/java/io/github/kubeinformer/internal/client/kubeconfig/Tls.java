package io.github.kubeinformer.internal.client.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.CertUtils;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** What a handshake needs, as PEM at one moment. A part that is not configured is null. */
record Tls(@Nullable String authority, @Nullable String certificate, @Nullable String key) {

  static Tls read(Config config) {
    String certificate =
        pem("client-certificate", config.getClientCertData(), config.getClientCertFile());
    return new Tls(
        config.isTrustCerts()
            ? null
            : pem("certificate-authority", config.getCaCertData(), config.getCaCertFile()),
        certificate,
        certificate == null
            ? null
            : pem("client-key", config.getClientKeyData(), config.getClientKeyFile()));
  }

  private static @Nullable String pem(String field, @Nullable String data, @Nullable String file) {
    try {
      if (data != null) {
        return new String(CertUtils.getInputStreamFromDataOrFile(data, null).readAllBytes(), UTF_8);
      }
      return file == null ? null : TextFile.read(field, Path.of(file));
    } catch (IOException onlyForFiles) {
      throw new UncheckedIOException(onlyForFiles);
    }
  }

  Tls checked(Access access) {
    keyManagers();
    trustManagers(access);
    return this;
  }

  KeyManager[] keyManagers() {
    return certificate == null
        ? new KeyManager[0]
        : new KeyManager[] {ClientCertificate.of(certificate, key == null ? "" : key)};
  }

  TrustManager[] trustManagers(Access access) {
    Config config = access.config();
    try {
      TrustManager[] trust =
          authority != null && access.soleAuthority() && config.getTrustStoreFile() == null
              ? trustOnly(authority)
              : SSLUtils.trustManagers(
                  authority,
                  null,
                  config.isTrustCerts(),
                  config.getTrustStoreFile(),
                  config.getTrustStorePassphrase());
      String name = config.getTlsServerName();
      return name == null || config.isTrustCerts()
          ? trust
          : new TrustManager[] {new ServerNameCheck((X509TrustManager) trust[0], name)};
    } catch (GeneralSecurityException | IOException | IllegalArgumentException malformed) {
      throw new ConfigurationException(
          "The certificate-authority or trust store cannot be read as certificates ("
              + malformed.getClass().getSimpleName()
              + ").",
          "Give the authority as PEM.");
    }
  }

  static TrustManager[] trustOnly(String authority) throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (X509Certificate each : Pem.certificates(authority)) {
      store.setCertificateEntry(String.valueOf(store.size()), each);
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }

  @Override
  public String toString() {
    return "TLS material";
  }
}
