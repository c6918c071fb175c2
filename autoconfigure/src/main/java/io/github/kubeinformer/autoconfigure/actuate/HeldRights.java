package io.github.kubeinformer.autoconfigure.actuate;

import io.fabric8.kubernetes.api.model.authorization.v1.ResourceRule;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectRulesReview;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectRulesReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The rights that the application has been granted by name, as the server lists them to any user.
 * They are the record of what its runs needed before a restart. Not thread-safe.
 */
final class HeldRights {

  /** No namespace can have this name, so a review of it has only the cluster-wide rules. */
  private static final String NO_NAMESPACE = "-";

  private final KubernetesClient client;
  private final Map<String, List<ResourceRule>> byNamespace = new HashMap<>();

  HeldRights(KubernetesClient client) {
    this.client = client;
  }

  /**
   * Tells whether a right is held. An empty namespace is the whole cluster, and an empty name is
   * every object. A rule with a wildcard does not count.
   */
  boolean has(String namespace, String group, String resource, String name, String verb) {
    return byNamespace
        .computeIfAbsent(namespace.isEmpty() ? NO_NAMESPACE : namespace, this::review)
        .stream()
        .anyMatch(
            rule ->
                rule.getApiGroups().contains(group)
                    && rule.getResources().contains(resource)
                    && rule.getVerbs().contains(verb)
                    && (rule.getResourceNames().isEmpty()
                        || rule.getResourceNames().contains(name)));
  }

  private List<ResourceRule> review(String namespace) {
    SelfSubjectRulesReview review =
        new SelfSubjectRulesReviewBuilder().withNewSpec(namespace).build();
    return client
        .authorization()
        .v1()
        .selfSubjectRulesReview()
        .create(review)
        .getStatus()
        .getResourceRules();
  }
}
