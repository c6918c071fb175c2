package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.testing.Certificate.P256;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.testing.Certificate;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.springframework.util.PropertyPlaceholderHelper;

/** The certificates, keys and plugin that the server and the kubeconfigs of a test name. */
final class KubeconfigFolder {

  final Certificate authority = Certificate.authority("authority");
  final Map<String, String> placeholders = new HashMap<>();
  final Path path;
  private final Certificate ed25519 = authority.issue("ed25519", "Ed25519");

  KubeconfigFolder() {
    try {
      path = Files.createTempDirectory("kube configs");
      write("ca.crt", authority.pem());
      write(authority.issue("server", P256, "127.0.0.1", "api.localhost", "*.wild.test"));
      write(authority.issue("gateway", P256, "gateway.test"));
      write(authority.issue("rotating", P256, "rotating.test"));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  String[] serverFlags() {
    return new String[] {
      "--client-ca-file=" + path.resolve("ca.crt"),
      "--tls-cert-file=" + path.resolve("server.crt"),
      "--tls-private-key-file=" + path.resolve("server.key"),
      "--tls-sni-cert-key=%1$s.crt,%1$s.key".formatted(path.resolve("gateway")),
      "--tls-sni-cert-key=%1$s.crt,%1$s.key".formatted(path.resolve("rotating"))
    };
  }

  /** Needs the placeholders for tokens. */
  void writeCredentials() throws IOException {
    Certificate ec = authority.issue("ec", P256);
    Certificate stranger = Certificate.authority("stranger");
    Certificate intermediate = authority.intermediate("intermediate");
    Certificate chained = intermediate.issue("chain", P256);
    for (Certificate each :
        new Certificate[] {
          ec, authority.issue("rsa", "RSA"), authority.issue("p384", "secp384r1")
        }) {
      write(each);
      write(each.name() + "-traditional.key", each.traditional());
    }
    write(ed25519);
    write(stranger);
    write(chained);
    write("chain.crt", chained.pem() + intermediate.pem());
    write("ec-parameters.key", ec.curve() + ec.traditional());
    write("both.pem", ec.pem() + ec.pkcs8());
    write("bundle.crt", "# Old\n" + stranger.pem() + "# New\n" + authority.pem() + "# End\n");
    write("flawed.crt", stranger.pem().replaceFirst("MII", "AAA") + authority.pem());
    write("token", "${user-2}\r\n");
    placeholders.put("folder", path.toString());
    placeholders.put("ec.crt", Base64.getEncoder().encodeToString(ec.pem().getBytes(UTF_8)));
    placeholders.put("ec.key", Base64.getEncoder().encodeToString(ec.pkcs8().getBytes(UTF_8)));
    String ca = Base64.getEncoder().encodeToString(authority.pem().getBytes(UTF_8));
    placeholders.put("ca.crt", ca);
    placeholders.put("ca.crt in lines", ca.replaceAll(".{64}", "$0\n      "));

    script(
        "plugin",
        """
        printf '%s\\n' "$KUBERNETES_EXEC_INFO" "$@" > seen
        echo 'A newer version is available.' >&2
        cat "$ANSWER"
        """);
    String token = answer(Map.of("token", "${user-1}"));
    write("token.json", token);
    write("beta.json", token.replace("/v1", "/v1beta1"));
    write("garbled.json", token.substring(1));
    write("empty.json", answer(Map.of()));
    write("half.json", answer(Map.of("clientKeyData", ec.pkcs8())));
    write("certificate.json", answer(ed25519, "2999-01-01T00:00:00+01:00"));
    write("expired.json", answer("${user-1}", "2001-01-01T00:00:00Z"));
    write("timeless.json", answer("${user-1}", "soon"));
  }

  static String answer(String token, Object expiry) {
    return answer(Map.of("token", token, "expirationTimestamp", expiry.toString()));
  }

  static String answer(Certificate certificate, Object expiry) throws IOException {
    return answer(
        Map.of(
            "clientCertificateData", certificate.pem(),
            "clientKeyData", certificate.pkcs8(),
            "expirationTimestamp", expiry.toString()));
  }

  static String answer(Map<String, String> status) {
    return Wire.MAPPER.writeValueAsString(
        Map.of(
            "apiVersion", "client.authentication.k8s.io/v1",
            "kind", "ExecCredential",
            "status", status));
  }

  /** Writes a shell script that runs in this folder, and returns a user who logs in with it. */
  String script(String name, String body) throws IOException {
    write(name, "#!/bin/sh\ncd \"$(dirname \"$0\")\"\n" + body).toFile().setExecutable(true);
    return "exec: {command: ./%s, apiVersion: client.authentication.k8s.io/v1}".formatted(name);
  }

  void write(Certificate certificate) throws IOException {
    write(certificate.name() + ".crt", certificate.pem());
    write(certificate.name() + ".key", certificate.pkcs8());
  }

  /** Replaces the file in one step. */
  Path write(String name, String text) throws IOException {
    Path file = path.resolve(name);
    Files.createDirectories(file.getParent());
    Path draft = Files.writeString(path.resolve(name + ".new"), fill(text));
    return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  String fill(String text) {
    return new PropertyPlaceholderHelper("${", "}").replacePlaceholders(text, placeholders::get);
  }
}
