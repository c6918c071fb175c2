package io.github.kubeinformer.internal.requests;

import io.github.kubeinformer.internal.support.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The Roles and ClusterRoles of some manifests, and where the bindings among them grant each. */
public final class Roles {
  private static final String EVERYWHERE = "*";

  /** The namespace is empty for the application's own. */
  private record Grant(JsonNode role, String namespace) {}

  private final List<JsonNode> roles;
  private final List<Grant> grants;

  /** Where the manifests put the application, which need not be where the test runs it. */
  private final Set<String> homes;

  public Roles(List<? extends JsonNode> objects) {
    roles = ofKinds(objects, "Role", "ClusterRole");
    List<JsonNode> bindings = ofKinds(objects, "RoleBinding", "ClusterRoleBinding");
    List<JsonNode> accounts = ofKinds(objects, "ServiceAccount");
    grants =
        bindings.isEmpty()
            ? roles.stream().map(role -> new Grant(role, reach(role))).toList()
            : bindings.stream()
                .filter(binding -> bindsTheApplication(binding, accounts))
                .flatMap(
                    binding ->
                        roles.stream()
                            .filter(role -> binds(binding, role))
                            .map(role -> new Grant(role, reach(binding))))
                .toList();
    homes =
        Stream.concat(
                accounts.stream().map(Roles::namespace),
                bindings.stream()
                    .flatMap(binding -> binding.path("subjects").valueStream())
                    .map(subject -> subject.path("namespace").asString("")))
            .collect(Collectors.toSet());
  }

  boolean allow(Access access, String ownNamespace) {
    return access.isOpenToAll()
        || grants.stream()
            .anyMatch(
                grant ->
                    reaches(grant.namespace(), access.namespace(), ownNamespace)
                        && covers(grant.role(), access));
  }

  /** Names a role that has the rule, wherever it is granted. */
  Optional<String> withRuleFor(Access access) {
    return roles.stream()
        .filter(role -> covers(role, access))
        .findFirst()
        .map(role -> kind(role) + " " + Text.quoted(name(role)));
  }

  private boolean reaches(String granted, String asked, String own) {
    return granted.equals(EVERYWHERE)
        || (!asked.isEmpty()
            && (granted.equals(asked)
                || (asked.equals(own) && (granted.isEmpty() || homes.contains(granted)))));
  }

  private boolean covers(JsonNode role, Access access) {
    return covers(role, access, new HashSet<>());
  }

  /** Kubernetes replaces the rules of an aggregated role with those of its parts. */
  private boolean covers(JsonNode role, Access access, Set<JsonNode> visited) {
    if (!role.has("aggregationRule")) {
      return role.path("rules").valueStream().anyMatch(access::isAllowedBy);
    }
    return visited.add(role)
        && roles.stream().anyMatch(part -> aggregates(role, part) && covers(part, access, visited));
  }

  private static boolean aggregates(JsonNode role, JsonNode part) {
    JsonNode labels = part.at("/metadata/labels");
    return kind(part).equals("ClusterRole")
        && role.at("/aggregationRule/clusterRoleSelectors")
            .valueStream()
            .anyMatch(
                selector ->
                    selector
                            .path("matchLabels")
                            .propertyStream()
                            .allMatch(label -> label.getValue().equals(labels.path(label.getKey())))
                        && selector
                            .path("matchExpressions")
                            .valueStream()
                            .allMatch(term -> holds(term, labels)));
  }

  private static boolean holds(JsonNode term, JsonNode labels) {
    JsonNode value = labels.path(term.path("key").asString(""));
    boolean listed = term.path("values").valueStream().anyMatch(value::equals);
    return switch (term.path("operator").asString("")) {
      case "In" -> listed;
      case "NotIn" -> !listed;
      case "Exists" -> !value.isMissingNode();
      default -> value.isMissingNode();
    };
  }

  /** If the manifests have service accounts, the application runs as one of them. */
  private static boolean bindsTheApplication(JsonNode binding, List<JsonNode> accounts) {
    return accounts.isEmpty()
        || binding
            .path("subjects")
            .valueStream()
            .anyMatch(
                subject ->
                    !subject.path("kind").asString("").equals("ServiceAccount")
                        || accounts.stream().anyMatch(account -> refersTo(subject, account)));
  }

  /** A chart may leave either namespace to the installer. */
  private static boolean refersTo(JsonNode subject, JsonNode account) {
    String namespace = subject.path("namespace").asString("");
    return subject.path("name").asString("").equals(name(account))
        && (namespace.isEmpty() || List.of("", namespace).contains(namespace(account)));
  }

  /** A chart may leave the namespace of the Role, or of its binding, to the installer. */
  private static boolean binds(JsonNode binding, JsonNode role) {
    return binding.at("/roleRef/kind").asString("").equals(kind(role))
        && binding.at("/roleRef/name").asString("").equals(name(role))
        && (kind(role).equals("ClusterRole")
            || (kind(binding).equals("RoleBinding")
                && (namespace(binding).isEmpty()
                    || List.of("", namespace(binding)).contains(namespace(role)))));
  }

  private static String reach(JsonNode object) {
    return kind(object).startsWith("Cluster") ? EVERYWHERE : namespace(object);
  }

  private static List<JsonNode> ofKinds(List<? extends JsonNode> objects, String... kinds) {
    return objects.stream()
        .filter(object -> List.of(kinds).contains(kind(object)))
        .map(JsonNode.class::cast)
        .toList();
  }

  private static String kind(JsonNode object) {
    return object.path("kind").asString("");
  }

  private static String name(JsonNode object) {
    return object.at("/metadata/name").asString("");
  }

  private static String namespace(JsonNode object) {
    return object.at("/metadata/namespace").asString("");
  }
}
