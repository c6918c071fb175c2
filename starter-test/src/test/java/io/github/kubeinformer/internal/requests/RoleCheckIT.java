package io.github.kubeinformer.internal.requests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.github.kubeinformer.internal.manifest.Manifest;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import io.github.kubeinformer.test.shop.ShopApplication;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.test.context.ContextConfiguration;

/**
 * The check allows just what the real server's authorizer does. It shares the context of {@code
 * TablesIT}.
 */
@InformerTest(value = Object.class, realServer = true, properties = "informers.enabled=false")
@ContextConfiguration(classes = ShopApplication.class)
class RoleCheckIT {
  private static final String ROLES =
      """
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: wide}
      rules:
        - {apiGroups: [""], resources: [configmaps], verbs: [list, patch, delete]}
        - {apiGroups: [""], resources: [secrets], resourceNames: [mine], verbs: [get, list, create]}
        - {apiGroups: ["*"], resources: ["*/status"], verbs: [update]}
        - {apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [create]}
        - {nonResourceURLs: [/logs/*], verbs: [get]}
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: narrow}
      rules: [{apiGroups: ["", apps], resources: [namespaces, deployments, nodes], verbs: ["*"]}]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: unbound, namespace: shop}
      rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: narrow, namespace: shop}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: narrow}
      subjects: [{kind: ServiceAccount, name: app, namespace: shop}]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: wide}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wide}
      subjects: [{kind: ServiceAccount, name: app, namespace: shop}]
      """;

  /** A tilde is the path of the application's namespace. GRANT creates a Role with one rule. */
  private static final String REQUESTS =
      """
      GET ~/configmaps
      GET /api/v1/configmaps
      GET ~/configmaps?watch=true
      GET ~/configmaps/a
      PATCH ~/configmaps/a
      DELETE ~/configmaps/a
      DELETE ~/configmaps
      GET ~/secrets/mine
      GET ~/secrets/other
      GET ~/secrets
      GET ~/secrets?fieldSelector=metadata.name%3Dmine
      POST ~/secrets
      PUT ~/pods/a/status
      PUT ~/pods/a
      GET ~/pods/a
      GET ~
      GET /api/v1/namespaces/default
      GET /api/v1/namespaces
      GET /api/v1/nodes
      GET /apis/apps/v1/namespaces/shop/deployments
      GET /apis/apps/v1/namespaces/shop/deployments/a/scale
      GET /apis/apps/v1/namespaces/default/deployments
      GET /apis/apps/v1/deployments
      GET /apis/apps/v1
      GRANT {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list", "patch"]}
      GRANT {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list", "get"]}
      GRANT {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["*"]}
      GRANT {"apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["*"]}
      GRANT {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}
      GRANT {"apiGroups": [""], "resources": ["secrets"], "resourceNames": ["mine"], "verbs": ["get"]}
      GET /version
      GET /livez
      GET /metrics
      GET /logs/a
      POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews
      POST /apis/authorization.k8s.io/v1/subjectaccessreviews
      """;

  @Test
  void verdictsAreThoseOfTheServer(@Autowired EmbeddedCluster cluster) {
    cluster.applyManifest(ROLES);
    RoleCheck check =
        new RoleCheck(
            new Roles(
                Manifest.read(new ByteArrayResource(ROLES.getBytes(UTF_8))).stream()
                    .map(Manifest.Item::json)
                    .toList()));
    Config admin = cluster.client().getConfiguration();
    Config account =
        new ConfigBuilder(admin).withImpersonateUsername("system:serviceaccount:shop:app").build();
    try (KubernetesClient client =
        new ApplicationRequests(check)
            .observe("local", new KubernetesClientBuilder().withConfig(account).build())) {
      await()
          .atMost(30, TimeUnit.SECONDS)
          .until(() -> send(client, "GET ~/configmaps") == 200 && send(client, "GET ~") == 200);
      Set<Boolean> verdicts = new HashSet<>();
      for (String request : REQUESTS.lines().toList()) {
        check.forget();
        boolean forbidden = send(client, request) == 403;
        assertThat(check.verdict(any -> false).isPresent()).as(request).isEqualTo(forbidden);
        verdicts.add(forbidden);
      }
      assertThat(verdicts).hasSize(2);
    }
  }

  private static int send(KubernetesClient client, String line) {
    String[] words = line.replace("~", "/api/v1/namespaces/shop").split(" ", 2);
    String body = "{}";
    if (words[0].equals("GRANT")) {
      body = "{\"metadata\": {\"generateName\": \"r\"}, \"rules\": [" + words[1] + "]}";
      words = new String[] {"POST", "/apis/rbac.authorization.k8s.io/v1/namespaces/shop/roles"};
    }
    HttpClient http = client.getHttpClient();
    HttpRequest.Builder request =
        http.newHttpRequestBuilder().uri(client.getMasterUrl() + words[1].substring(1));
    if (!words[0].equals("GET")) {
      request.method(
          words[0],
          words[0].equals("PATCH") ? "application/merge-patch+json" : "application/json",
          body);
    }
    return http.sendAsync(request.build(), String.class).join().code();
  }
}
