package io.github.kubeinformer.internal.client.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.Config;
import io.github.kubeinformer.internal.client.kubeconfig.Issuer.Grant;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * What an exec plugin is told, and what it prints.
 *
 * @param cluster what it is told about the cluster, or empty if it did not ask
 */
record ExecCredential(String apiVersion, Map<String, Object> cluster) {

  private static final String GROUP = "client.authentication.k8s.io/";

  static ExecCredential of(Fields exec, Fields cluster, Config config) {
    String apiVersion = exec.text("apiVersion");
    if (!List.of(GROUP + "v1", GROUP + "v1beta1", GROUP + "v1alpha1").contains(apiVersion)) {
      throw exec.mistake("apiVersion", "is missing or unknown.", "Write " + GROUP + "v1.");
    }
    return new ExecCredential(
        apiVersion, exec.flag("provideClusterInfo") ? describe(cluster, config) : Map.of());
  }

  private static Map<String, Object> describe(Fields cluster, Config config) {
    Map<String, @Nullable Object> info = new HashMap<>();
    String server = cluster.text("server");
    // fabric8 adds a slash, and plugins look their cache up by the URL as it was written.
    info.put("server", config.getMasterUrl().equals(server + "/") ? server : config.getMasterUrl());
    info.put("tls-server-name", config.getTlsServerName());
    info.put("insecure-skip-tls-verify", config.isTrustCerts());
    info.put("proxy-url", cluster.text("proxy-url"));
    info.put("disable-compression", cluster.flag("disable-compression"));
    for (Fields extension : cluster.children("extensions")) {
      if (extension.text("name").equals(GROUP + "exec")) {
        info.put("config", extension.tree("extension"));
      }
    }
    info.values().removeIf(value -> value == null || value.equals(false) || value.equals(""));
    return Map.copyOf(info);
  }

  String request(String authority) {
    Map<String, Object> spec = new HashMap<>(Map.of("interactive", false));
    if (!cluster.isEmpty()) {
      Map<String, @Nullable Object> info = new HashMap<>(cluster);
      info.putIfAbsent("config", null);
      if (!authority.isEmpty()) {
        info.put(
            "certificate-authority-data",
            Base64.getEncoder().encodeToString(authority.getBytes(UTF_8)));
      }
      spec.put("cluster", info);
    }
    return JsonMapper.shared()
        .writeValueAsString(
            Map.of("kind", "ExecCredential", "apiVersion", apiVersion, "spec", spec));
  }

  /**
   * Parses the plugin's output. {@code failed} turns a phrase such as "printed nothing" into the
   * exception to throw.
   */
  Grant grant(String place, String output, Function<String, ConfigurationException> failed) {
    try {
      Fields credential = Fields.parse(place, output);
      if (!credential.text("apiVersion").equals(apiVersion)
          || !List.of("", "ExecCredential").contains(credential.text("kind"))) {
        throw failed.apply("printed no ExecCredential of apiVersion " + apiVersion);
      }
      Fields status = credential.child("status");
      if (status.has("clientCertificateData") != status.has("clientKeyData")) {
        throw failed.apply("printed only one of clientCertificateData and clientKeyData");
      } else if (!status.has("token") && !status.has("clientKeyData")) {
        throw failed.apply("printed neither a token nor a certificate");
      }
      Grant grant =
          new Grant(
              Access.header(status.name("token"), status.text("token").strip()),
              status.text("clientCertificateData"),
              status.text("clientKeyData"),
              expiry(status.text("expirationTimestamp")));
      if (status.has("clientKeyData")) {
        ConfigurationException.at(
            status.place(), () -> ClientCertificate.of(grant.certificate(), grant.key()));
      }
      return grant;
    } catch (DateTimeParseException malformed) {
      throw failed.apply("printed an expirationTimestamp that is not in the form of RFC 3339");
    }
  }

  /** A plugin in Go may print its zero time where it means none. */
  private static Instant expiry(String text) {
    OffsetDateTime time = text.isEmpty() ? null : OffsetDateTime.parse(text);
    return time == null || time.getYear() <= 1 ? Instant.MAX : time.toInstant();
  }
}
