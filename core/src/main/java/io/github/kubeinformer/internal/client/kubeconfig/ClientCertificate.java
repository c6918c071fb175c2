package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.internal.CertUtils;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Presents one certificate, whoever signed it. The JDK's key managers hold back one whose issuer
 * the server does not list, which makes the client anonymous where it should be refused.
 */
final class ClientCertificate extends X509ExtendedKeyManager {

  private static final String ALIAS = "client";

  private final List<X509Certificate> chain;
  private final PrivateKey key;

  private ClientCertificate(List<X509Certificate> chain, PrivateKey key) {
    this.chain = chain;
    this.key = key;
  }

  static ClientCertificate of(String certificates, String key) {
    List<X509Certificate> chain;
    try {
      chain = Pem.certificates(certificates);
    } catch (CertificateException malformed) {
      throw new ConfigurationException(
          "The client-certificate holds no certificate.", "Give it as PEM.");
    }
    try {
      return new ClientCertificate(chain, matching(chain.get(0), read(key, chain.get(0))));
    } catch (GeneralSecurityException
        | IOException
        | IllegalArgumentException
        | KubernetesClientException unusable) {
      throw new ConfigurationException(
          "The client-key is missing, unreadable, or not the key of the client-certificate.",
          "Give that certificate's RSA, EC or Ed25519 key as PEM, without a passphrase.");
    }
  }

  private static PrivateKey read(String text, X509Certificate certificate)
      throws GeneralSecurityException, IOException {
    String algorithm = certificate.getPublicKey().getAlgorithm();
    Pem block =
        Pem.blocks(text).stream()
            .filter(each -> each.type().endsWith("PRIVATE KEY"))
            .findFirst()
            .orElseThrow(InvalidKeySpecException::new);
    try {
      return KeyFactory.getInstance(algorithm)
          .generatePrivate(new PKCS8EncodedKeySpec(block.bytes()));
    } catch (InvalidKeySpecException notPkcs8) {
      // fabric8 reads PKCS#1 and SEC 1, but only into a key store.
      String leaf = Base64.getEncoder().encodeToString(certificate.getEncoded());
      KeyStore store =
          CertUtils.createKeyStore(leaf, null, block.text(), null, algorithm, ALIAS, null, null);
      return (PrivateKey)
          store.getKey(certificate.getIssuerX500Principal().getName(), ALIAS.toCharArray());
    }
  }

  /**
   * Checks that the key belongs to the certificate. During a rotation, one of the two files is
   * replaced before the other.
   */
  private static PrivateKey matching(X509Certificate certificate, PrivateKey key)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    signature.update((byte) 0);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    signature.update((byte) 0);
    if (!signature.verify(signed)) {
      throw new SignatureException();
    }
    return key;
  }

  @Override
  public @Nullable String chooseEngineClientAlias(
      String[] types, Principal @Nullable [] issuers, @Nullable SSLEngine engine) {
    return chooseClientAlias(types, issuers, null);
  }

  @Override
  public @Nullable String chooseClientAlias(
      String[] types, Principal @Nullable [] issuers, @Nullable Socket socket) {
    return List.of(types).contains(key.getAlgorithm()) ? ALIAS : null;
  }

  @Override
  public String[] getClientAliases(String type, Principal @Nullable [] issuers) {
    return new String[] {ALIAS};
  }

  @Override
  public X509Certificate[] getCertificateChain(String alias) {
    return chain.toArray(X509Certificate[]::new);
  }

  @Override
  public PrivateKey getPrivateKey(String alias) {
    return key;
  }

  @Override
  public String @Nullable [] getServerAliases(String type, Principal @Nullable [] issuers) {
    return null;
  }

  @Override
  public @Nullable String chooseServerAlias(
      String type, Principal @Nullable [] issuers, @Nullable Socket socket) {
    return null;
  }
}
