package io.github.kubeinformer.internal.client.kubeconfig;

import java.io.ByteArrayInputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One block of a PEM text. fabric8 takes the first block whatever its type, and Boot's PemContent
 * refuses a whole bundle for one unreadable certificate, which kubectl accepts.
 */
record Pem(String type, String base64, String text) {

  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);

  static List<Pem> blocks(String text) {
    return BLOCK
        .matcher(text)
        .results()
        .map(block -> new Pem(block.group(1), block.group(2), block.group()))
        .toList();
  }

  /**
   * Returns the certificates, and throws if there is none. As in kubectl, an unreadable certificate
   * is skipped.
   */
  static List<X509Certificate> certificates(String text) throws CertificateException {
    List<X509Certificate> certificates =
        blocks(text).stream()
            .filter(block -> block.type().equals("CERTIFICATE"))
            .flatMap(Pem::certificate)
            .toList();
    if (certificates.isEmpty()) {
      throw new CertificateException();
    }
    return certificates;
  }

  private Stream<X509Certificate> certificate() {
    try {
      return Stream.of(
          (X509Certificate)
              CertificateFactory.getInstance("X.509")
                  .generateCertificate(new ByteArrayInputStream(bytes())));
    } catch (CertificateException | IllegalArgumentException unreadable) {
      return Stream.empty();
    }
  }

  byte[] bytes() {
    return Base64.getMimeDecoder().decode(base64);
  }

  @Override
  public String toString() {
    return type;
  }
}
