package io.github.kubeinformer.internal.requests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.manifest.Manifest;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.io.ByteArrayResource;

class RolesTest {
  private static final Access READ_PODS = new Access("get", "", "pods", "shop", "a");

  private static Roles roles(String... objects) {
    String manifest =
        Stream.of(objects)
            .map(object -> "{apiVersion: rbac.authorization.k8s.io/v1, " + object + "}")
            .collect(Collectors.joining("\n---\n"));
    return new Roles(
        Manifest.read(new ByteArrayResource(manifest.getBytes(UTF_8))).stream()
            .map(Manifest.Item::json)
            .toList());
  }

  private static String role(String kind, String metadata) {
    return "kind: %s, metadata: {name: r, %s}, rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]"
        .formatted(kind, metadata);
  }

  @Test
  void withNoBindingsARoleCountsInItsNamespaceOrElseInTheApplications() {
    assertThat(roles(role("Role", "")).allow(READ_PODS, "shop")).isTrue();
    assertThat(roles(role("Role", "")).allow(READ_PODS, "other")).isFalse();
    assertThat(roles(role("Role", "namespace: shop")).allow(READ_PODS, "other")).isTrue();
    assertThat(roles(role("Role", "namespace: other")).allow(READ_PODS, "shop")).isFalse();
    assertThat(roles(role("ClusterRole", "")).allow(READ_PODS, "other")).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          matchLabels: {part: a}                                          | true
          matchLabels: {part: b}                                          | false
          matchExpressions: [{key: part, operator: In, values: [a]}]      | true
          matchExpressions: [{key: part, operator: NotIn, values: [a]}]   | false
          matchExpressions: [{key: part, operator: Exists}]               | true
          matchExpressions: [{key: part, operator: DoesNotExist}]         | false
          """)
  void aggregatedRoleHasTheRulesOfThoseThatItSelects(String selector, boolean allowed) {
    Roles roles =
        roles(
            role("ClusterRole", "labels: {part: a}"),
            "kind: ClusterRole, metadata: {name: all}, aggregationRule: {clusterRoleSelectors: [{"
                + selector
                + "}]}",
            "kind: ClusterRoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name:"
                + " all}");
    assertThat(roles.allow(READ_PODS, "shop")).isEqualTo(allowed);
  }

  @Test
  void aggregationIsNestedAndReplacesARolesOwnRules() {
    String selects = ", aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: %s}}]}";
    String binding =
        "kind: ClusterRoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: %s}";
    assertThat(
            roles(role("ClusterRole", "") + selects.formatted("a"), binding.formatted("r"))
                .allow(READ_PODS, "shop"))
        .isFalse();
    assertThat(
            roles(
                    role("ClusterRole", "labels: {part: a}"),
                    "kind: ClusterRole, metadata: {name: middle, labels: {part: b}}"
                        + selects.formatted("a"),
                    "kind: ClusterRole, metadata: {name: top, labels: {part: b}}"
                        + selects.formatted("b"),
                    binding.formatted("top"))
                .allow(READ_PODS, "shop"))
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "GET,services/a/proxy/metrics,get,services/proxy,a",
    "GET,pods?fieldSelector=metadata.name%3Da,list,pods,a",
    "DELETE,pods?fieldSelector=metadata.name%3Da,deletecollection,pods,''"
  })
  void requestNeedsWhatTheServerAsksFor(
      String method, String path, String verb, String resource, String name) {
    StandardHttpRequest request =
        new StandardHttpRequest(
            Map.of(), URI.create("http://127.0.0.1/api/v1/namespaces/shop/" + path), method, null);
    assertThat(Access.of(ApiCall.of("local", request)))
        .isEqualTo(new Access(verb, "", resource, "shop", name));
  }

  @ParameterizedTest
  @CsvSource({
    "ServiceAccount,app,true",
    "ServiceAccount,ap,false",
    "ServiceAccount,'app, namespace: default',false",
    "Group,all,true"
  })
  void bindingToAnAccountThatTheFilesLackGrantsNothing(String kind, String name, boolean allowed) {
    Roles roles =
        roles(
            "kind: ServiceAccount, metadata: {name: app, namespace: shop}",
            role("Role", ""),
            "kind: RoleBinding, metadata: {name: b}, roleRef: {kind: Role, name: r}, subjects: [{kind: %s, name: %s}]"
                .formatted(kind, name));
    assertThat(roles.allow(READ_PODS, "shop")).isEqualTo(allowed);
  }

  @ParameterizedTest
  @CsvSource({"a,true", "b,false"})
  void createOfTheEngineNeedsGetOnlyForThatName(String name, boolean allowed) {
    RoleCheck check =
        new RoleCheck(
            roles(
                "kind: Role, metadata: {name: r}, rules: [{apiGroups: [''], resources: [pods],"
                    + " verbs: [create]}, {apiGroups: [''], resources: [pods], verbs: [get],"
                    + " resourceNames: [a]}]"));
    URI url =
        URI.create(
            "http://127.0.0.1/api/v1/namespaces/shop/pods?fieldManager=" + AppliedFields.MANAGER);
    String body = "{\"metadata\":{\"name\":\"%s\"}}".formatted(name);

    check.check(ApiCall.of("local", new StandardHttpRequest(Map.of(), url, "POST", body)), "shop");

    assertThat(check.verdict(call -> false).isEmpty()).isEqualTo(allowed);
  }

  @Test
  void ruleWithAWildcardIsValidYaml() {
    assertThat(new Access("*", "*", "*/scale", "", "").rule(List.of("*")))
        .isEqualTo("{apiGroups: [\"*\"], resources: [\"*/scale\"], verbs: [\"*\"]}");
  }
}
