package io.github.kubeinformer.autoconfigure.actuate;

import io.fabric8.kubernetes.api.model.authentication.SelfSubjectReview;
import io.fabric8.kubernetes.api.model.rbac.Subject;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Finds the user or service account that {@link Rbac} binds its roles to. */
final class RoleSubjects {
  static final String RBAC_GROUP = "rbac.authorization.k8s.io";

  private static final Pattern ACCOUNT =
      Pattern.compile("(?:([a-z0-9-]{1,63})[:/])?([a-z0-9.-]{1,253})");

  /** A name with a character that the server escapes does not match. */
  private static final Pattern REFUSED_USER =
      Pattern.compile("User \"([^\"\\\\&]+)\" cannot create resource");

  private RoleSubjects() {}

  /** Parses NAMESPACE:NAME, or a NAME in the given namespace. */
  static Subject account(String text, String namespace) {
    Matcher parts = ACCOUNT.matcher(text);
    if (!parts.matches()) {
      String reason = "serviceAccount must be NAME or NAMESPACE:NAME.";
      throw new InvalidEndpointRequestException(reason, reason);
    }
    return new Subject(
        null,
        "ServiceAccount",
        parts.group(2),
        Objects.requireNonNullElse(parts.group(1), namespace));
  }

  /**
   * Asks the server who the application is. Every authenticated user may ask that, so this works
   * while all else is refused.
   */
  static Optional<Subject> self(KubernetesClient client, String namespace) {
    RequestConfig once =
        new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
            .withRequestRetryBackoffLimit(0)
            .build();
    String user;
    try {
      String review =
          client
              .newClient(once)
              .raw(
                  "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                  "POST",
                  new SelfSubjectReview());
      user =
          JsonMapper.shared()
              .readTree(Objects.toString(review, ""))
              .at("/status/userInfo/username")
              .asString("");
    } catch (KubernetesClientException refused) {
      // Kubernetes has this review from 1.28 on. An older server refuses it, and names the user.
      Matcher named = REFUSED_USER.matcher(Objects.toString(refused.getMessage(), ""));
      user = named.find() ? named.group(1) : "";
    } catch (JacksonException unreadable) {
      user = "";
    }
    if (user.isEmpty() || user.equals("system:anonymous")) {
      return Optional.empty();
    }
    String prefix = "system:serviceaccount:";
    return Optional.of(
        user.startsWith(prefix)
            ? account(user.substring(prefix.length()), namespace)
            : new Subject(RBAC_GROUP, "User", user, null));
  }
}
