package io.github.kubeinformer.autoconfigure.actuate;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleRef;
import io.fabric8.kubernetes.api.model.rbac.Subject;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.watch.Clusters;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.util.StringUtils;

/**
 * Writes the least roles, with their bindings, that the informers, their reconcilers and the Lease
 * need.
 */
final class Rbac {

  private static final String WHOLE_CLUSTER = "";

  /** The server lets a list through on a rule for one name only if it selects just that name. */
  private static final Pattern ONE_NAME =
      Pattern.compile("(?:^|(?<!\\\\),)metadata\\.name=([^,\\\\/%]+)(?:,|$)");

  /** An empty name stands for every object. */
  private record Grant(
      String namespace, String group, String resource, String name, List<String> verbs) {

    Grant {
      // Two grants that differ only in this order would each be left out, as covered by the other.
      verbs = verbs.stream().sorted().toList();
    }

    boolean covers(Grant other) {
      return List.of(WHOLE_CLUSTER, other.namespace).contains(namespace)
          && List.of("", other.name).contains(name)
          && List.of(group, resource).equals(List.of(other.group, other.resource))
          && verbs.containsAll(other.verbs);
    }

    Grant within(HeldRights held) {
      return new Grant(
          namespace,
          group,
          resource,
          name,
          verbs.stream().filter(verb -> held.has(namespace, group, resource, name, verb)).toList());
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
  private final Clusters clusters;
  private final String application;

  Rbac(Inspection inspection, Clusters clusters, String applicationName) {
    this.inspection = inspection;
    this.clusters = clusters;
    String plain =
        applicationName
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "-")
            .replaceAll("^-|-$", "");
    this.application = plain.isEmpty() ? "application" : plain;
  }

  /**
   * Returns the roles as YAML, bound to the named service account or else to the application's
   * present identity.
   */
  String yaml(@Nullable String serviceAccount, String cluster) {
    Set<String> names = clusters.names();
    if (!names.contains(cluster)) {
      throw refusal("cluster must be one of " + Text.printable(names) + ".");
    }
    KubernetesClient client = clusters.client(cluster);
    String namespace = clusters.get(cluster).ownNamespace();
    Optional<Subject> self = RoleSubjects.self(client, namespace);
    Subject subject =
        StringUtils.hasText(serviceAccount)
            ? RoleSubjects.account(serviceAccount.strip(), namespace)
            : self.orElseThrow(
                () ->
                    refusal(
                        "The API server does not say who this application is. Add"
                            + " ?serviceAccount=NAMESPACE:NAME."));
    String heading =
        names.size() > 1
            ? "# For cluster " + Text.quoted(cluster) + ". Add ?cluster=NAME for another.\n"
            : "";
    Stream<Grant> kept =
        self.equals(Optional.of(subject)) ? stillHeld(cluster, client) : Stream.empty();
    List<Grant> all = Stream.concat(grants(cluster), kept).distinct().toList();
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
        .collect(Collectors.joining("", heading, ""));
  }

  /**
   * Returns the rights that runs may need and that the application holds already. A replica that
   * has just started, or does not lead, has not learnt what its runs need, and must not drop those
   * rights.
   */
  private Stream<Grant> stillHeld(String cluster, KubernetesClient client) {
    HeldRights held = new HeldRights(client);
    try {
      return inspection.possibleNeeds(cluster).stream()
          .flatMap(Rbac::grantsFor)
          .map(grant -> grant.within(held))
          .filter(grant -> !grant.verbs().isEmpty())
          .toList()
          .stream();
    } catch (KubernetesClientException unanswered) {
      throw refusal(
          "The API server does not say which rights this application has, so these roles might"
              + " revoke some. Try again.");
    }
  }

  private static Stream<Grant> grantsFor(Inspection.Need need) {
    Matcher one = ONE_NAME.matcher(need.fieldSelector());
    Set<String> names =
        need.names().isEmpty() ? Set.of(one.find() ? one.group(1) : "") : need.names();
    return need.namespaces().stream()
        .flatMap(
            namespace ->
                names.stream()
                    .map(
                        name ->
                            new Grant(namespace, need.group(), need.plural(), name, need.verbs())));
  }

  private Stream<Grant> grants(String cluster) {
    Stream<Grant> reading = inspection.needs(cluster).stream().flatMap(Rbac::grantsFor);
    if (!cluster.equals(ObjectId.LOCAL)) {
      return reading;
    }
    // A request to create has no name yet when it is authorized, so that rule cannot name the
    // Lease.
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
    // Each replica makes up the name of its own Lease, so the rule cannot name them.
    Stream<Grant> sharing =
        inspection.shards().stream()
            .map(
                shards ->
                    new Grant(
                        shards.namespace(),
                        "coordination.k8s.io",
                        "leases",
                        "",
                        List.of("create", "delete", "get", "list", "patch")));
    return Stream.of(reading, leading, sharing).flatMap(grants -> grants);
  }

  private Stream<HasMetadata> roleAndBinding(
      String namespace, List<PolicyRule> rules, Subject subject) {
    // The same application in another namespace must not overwrite these.
    String name =
        application
            + "."
            + Objects.requireNonNullElse(subject.getNamespace(), clusters.own().ownNamespace())
            + ".informers";
    if (namespace.equals(WHOLE_CLUSTER)) {
      ObjectMeta metadata = new ObjectMetaBuilder().withName(name).build();
      return Stream.of(
          new ClusterRoleBuilder().withMetadata(metadata).withRules(rules).build(),
          new ClusterRoleBindingBuilder()
              .withMetadata(metadata)
              .withRoleRef(new RoleRef(RoleSubjects.RBAC_GROUP, "ClusterRole", name))
              .withSubjects(subject)
              .build());
    }
    ObjectMeta metadata = new ObjectMetaBuilder().withNamespace(namespace).withName(name).build();
    return Stream.of(
        new RoleBuilder().withMetadata(metadata).withRules(rules).build(),
        new RoleBindingBuilder()
            .withMetadata(metadata)
            .withRoleRef(new RoleRef(RoleSubjects.RBAC_GROUP, "Role", name))
            .withSubjects(subject)
            .build());
  }

  private static InvalidEndpointRequestException refusal(String reason) {
    return new InvalidEndpointRequestException(reason, reason);
  }
}
