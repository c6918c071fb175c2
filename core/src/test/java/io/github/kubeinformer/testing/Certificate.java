package io.github.kubeinformer.testing;

import static io.github.kubeinformer.testing.Certificate.P256;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.stream.Stream;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** A new certificate with its key. The algorithm is RSA, Ed25519 or the name of a curve. */
public record Certificate(String name, KeyPair keys, String pem) {

  public static final String P256 = "secp256r1";

  public static Certificate authority(String name) {
    return make(null, name, P256, true);
  }

  public Certificate intermediate(String subject) {
    return make(this, subject, P256, true);
  }

  public Certificate issue(String subject, String algorithm, String... hosts) {
    return make(this, subject, algorithm, false, hosts);
  }

  public String pkcs8() throws IOException {
    return pem("PRIVATE KEY", keys.getPrivate().getEncoded());
  }

  /** Returns the key as PKCS#1 or SEC 1. */
  public String traditional() throws IOException {
    PrivateKeyInfo info = PrivateKeyInfo.getInstance(keys.getPrivate().getEncoded());
    if (keys.getPrivate() instanceof java.security.interfaces.ECPrivateKey ec) {
      int bits = ec.getParams().getOrder().bitLength();
      return pem(
          "EC PRIVATE KEY",
          new ECPrivateKey(bits, ec.getS(), info.getPrivateKeyAlgorithm().getParameters())
              .getEncoded());
    }
    return pem("RSA PRIVATE KEY", info.parsePrivateKey().toASN1Primitive().getEncoded());
  }

  /** Returns the block that "openssl ecparam -genkey" writes before the key. */
  public String curve() throws IOException {
    PrivateKeyInfo info = PrivateKeyInfo.getInstance(keys.getPrivate().getEncoded());
    return pem(
        "EC PARAMETERS",
        info.getPrivateKeyAlgorithm().getParameters().toASN1Primitive().getEncoded());
  }

  private static Certificate make(
      Certificate issuer, String name, String algorithm, boolean authority, String... hosts) {
    try {
      boolean curve = algorithm.startsWith("sec");
      KeyPairGenerator generator = KeyPairGenerator.getInstance(curve ? "EC" : algorithm);
      if (curve) {
        generator.initialize(new ECGenParameterSpec(algorithm));
      }
      KeyPair keys = generator.generateKeyPair();
      Certificate signer = issuer == null ? new Certificate(name, keys, "") : issuer;
      var builder =
          new JcaX509v3CertificateBuilder(
                  new X500Name("CN=" + signer.name),
                  BigInteger.valueOf(System.nanoTime()).abs(),
                  Date.from(Instant.now().minus(Duration.ofHours(1))),
                  Date.from(Instant.now().plus(Duration.ofHours(1))),
                  new X500Name("CN=" + name),
                  keys.getPublic())
              .addExtension(Extension.basicConstraints, true, new BasicConstraints(authority));
      if (hosts.length > 0) {
        builder.addExtension(
            Extension.subjectAlternativeName,
            false,
            new GeneralNames(
                Stream.of(hosts).map(Certificate::alternative).toArray(GeneralName[]::new)));
      }
      var signature =
          new JcaContentSignerBuilder("SHA256withECDSA").build(signer.keys.getPrivate());
      return new Certificate(name, keys, pem("CERTIFICATE", builder.build(signature).getEncoded()));
    } catch (GeneralSecurityException | IOException | OperatorCreationException failure) {
      throw new IllegalStateException(failure);
    }
  }

  private static GeneralName alternative(String host) {
    return new GeneralName(
        host.matches("[\\d.]+") ? GeneralName.iPAddress : GeneralName.dNSName, host);
  }

  private static String pem(String type, byte[] content) throws IOException {
    StringWriter text = new StringWriter();
    try (PemWriter writer = new PemWriter(text)) {
      writer.writeObject(new PemObject(type, content));
    }
    return text.toString();
  }
}
