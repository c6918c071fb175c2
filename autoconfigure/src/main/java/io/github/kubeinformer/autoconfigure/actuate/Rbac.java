package io.github.kubeinformer.autoconfigure.actuate;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.authentication.SelfSubjectReview;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleRef;
import io.fabric8.kubernetes.api.model.rbac.Subject;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.github.kubeinformer.internal.engine.Inspection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes the least roles, with their bindings, that the informers, their reconcilers and the Lease
 * need.
 */
final class Rbac {

  private static final String GROUP = "rbac.authorization.k8s.io";
  private static final String WHOLE_CLUSTER = "";

  private static final Pattern ACCOUNT =
      Pattern.compile("(?:([a-z0-9-]{1,63})[:/])?([a-z0-9.-]{1,253})");

  /** The server lets a list through on a rule for one name only if it selects just that name. */
  private static final Pattern ONE_NAME =
      Pattern.compile("(?:^|(?<!\\\\),)metadata\\.name=([^,\\\\/%]+)(?:,|$)");

  /** An empty name stands for every object. */
  private record Grant(
      String namespace, String group, String resource, String name, List<String> verbs) {

    boolean covers(Grant other) {
      return List.of(WHOLE_CLUSTER, other.namespace).contains(namespace)
          && List.of("", other.name).contains(name)
          && List.of(group, resource).equals(List.of(other.group, other.resource))
          && verbs.containsAll(other.verbs);
    }

    PolicyRule rule() {
      return new PolicyRule(
          List.of(group),
          List.of(),
          name.isEmpty() ? List.of() : List.of(name),
          List.of(resource),
          verbs);
    }
  }

  private final Inspection inspection;
  private final KubernetesClient client;
  private final String application;

  Rbac(Inspection inspection, KubernetesClient client, String applicationName) {
    this.inspection = inspection;
    this.client = client;
    String plain =
        applicationName
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "-")
            .replaceAll("^-|-$", "");
    this.application = plain.isEmpty() ? "application" : plain;
  }

  /** Binds them to the named service account, or else to whoever the application is now. */
  String yaml(@Nullable String serviceAccount) {
    Subject subject =
        StringUtils.hasText(serviceAccount) ? account(serviceAccount.strip()) : self();
    List<Grant> all = grants().distinct().toList();
    Map<String, List<PolicyRule>> rules =
        all.stream()
            .filter(
                grant ->
                    all.stream().noneMatch(wider -> !wider.equals(grant) && wider.covers(grant)))
            .collect(
                Collectors.groupingBy(
                    Grant::namespace,
                    TreeMap::new,
                    Collectors.mapping(Grant::rule, Collectors.toList())));
    return rules.entrySet().stream()
        .flatMap(scope -> roleAndBinding(scope.getKey(), scope.getValue(), subject))
        .map(client.getKubernetesSerialization()::asYaml)
        .collect(Collectors.joining());
  }

  private Stream<Grant> grants() {
    Stream<Grant> reading =
        inspection.needs().stream()
            .flatMap(
                need -> {
                  Matcher one = ONE_NAME.matcher(need.fieldSelector());
                  Set<String> names =
                      need.names().isEmpty()
                          ? Set.of(one.find() ? one.group(1) : "")
                          : need.names();
                  return need.namespaces().stream()
                      .flatMap(
                          namespace ->
                              names.stream()
                                  .map(
                                      name ->
                                          new Grant(
                                              namespace,
                                              need.group(),
                                              need.plural(),
                                              name,
                                              need.verbs())));
                });
    // A creation has no name yet when it is authorized.
    Stream<Grant> leading =
        inspection.lease().stream()
            .flatMap(
                lease ->
                    Stream.of(
                        new Grant(
                            lease.namespace(),
                            "coordination.k8s.io",
                            "leases",
                            "",
                            List.of("create")),
                        new Grant(
                            lease.namespace(),
                            "coordination.k8s.io",
                            "leases",
                            lease.name(),
                            List.of("get", "patch"))));
    // The names of these are made up by each replica.
Stream<Grant> sharing = inspection.shards().stream().map(shards -> new Grant(shards.namespace(), "coordination.k8s.io", "leases", "", List.of("create", "delete", "get", "list", "patch")));
return Stream.of(reading, leading, sharing).flatMap(grants -> grants);
  }

  private Stream<HasMetadata> roleAndBinding(
      String namespace, List<PolicyRule> rules, Subject subject) {
    // The same application in another namespace must not overwrite these.
    String name =
        application
            + "."
            + Objects.requireNonNullElse(subject.getNamespace(), inspection.ownNamespace())
            + ".informers";
    if (namespace.equals(WHOLE_CLUSTER)) {
      ObjectMeta metadata = new ObjectMetaBuilder().withName(name).build();
      return Stream.of(
          new ClusterRoleBuilder().withMetadata(metadata).withRules(rules).build(),
          new ClusterRoleBindingBuilder()
              .withMetadata(metadata)
              .withRoleRef(new RoleRef(GROUP, "ClusterRole", name))
              .withSubjects(subject)
              .build());
    }
    ObjectMeta metadata = new ObjectMetaBuilder().withNamespace(namespace).withName(name).build();
    return Stream.of(
        new RoleBuilder().withMetadata(metadata).withRules(rules).build(),
        new RoleBindingBuilder()
            .withMetadata(metadata)
            .withRoleRef(new RoleRef(GROUP, "Role", name))
            .withSubjects(subject)
            .build());
  }

  private Subject account(String text) {
    Matcher parts = ACCOUNT.matcher(text);
    if (!parts.matches()) {
      throw refusal("serviceAccount must be NAME or NAMESPACE:NAME.");
    }
    return new Subject(
        null,
        "ServiceAccount",
        parts.group(2),
        Objects.requireNonNullElse(parts.group(1), inspection.ownNamespace()));
  }

  /** Every authenticated user may ask who they are, so this works while all else is refused. */
  private Subject self() {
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
    } catch (KubernetesClientException | JacksonException unanswered) {
      user = "";
    }
    if (user.isEmpty() || user.equals("system:anonymous")) {
      throw refusal(
          "The API server does not say who this application is. Add"
              + " ?serviceAccount=NAMESPACE:NAME.");
    }
    String prefix = "system:serviceaccount:";
    return user.startsWith(prefix)
        ? account(user.substring(prefix.length()))
        : new Subject(GROUP, "User", user, null);
  }

  private static InvalidEndpointRequestException refusal(String reason) {
    return new InvalidEndpointRequestException(reason, reason);
  }
}
