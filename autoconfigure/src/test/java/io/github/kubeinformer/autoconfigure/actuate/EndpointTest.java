package io.github.kubeinformer.autoconfigure.actuate;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.api.model.rbac.RoleBinding;
import io.fabric8.kubernetes.api.model.rbac.Subject;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.testing.MockCluster;
import io.github.kubeinformer.testing.WebApp;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class EndpointTest {
  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  private static WebApp start(String... settings) {
    return new WebApp(
        Stream.concat(
                CLUSTER.connection().stream(),
                Stream.of("management.endpoints.web.exposure.include=informers"))
            .toList(),
        List.of(),
        settings);
  }

  @Test
  void showsWhoSharesEachWatchAndWhichKeysFailButNoContent() throws Exception {
    CLUSTER.put("test", "bad", "private");
    try (WebApp app =
        start(
            "informers.watch.one.resource=cm",
            "informers.watch.two.resource=cm",
            "spring.jackson.property-naming-strategy=SNAKE_CASE")) {
      Informer<?> one = app.context.getBean("one", Informer.class);
      one.subscribe(
          HandlerOptions.defaults().named("h"),
          event -> {
            throw new IllegalStateException(event.resource().toString());
          });
      eventually(
          () ->
              assertThat(app.get("/actuator/informers").body())
                  .contains("\"failingKeys\":[\"test/bad\"]"));
      String body = app.get("/actuator/informers").body();
      JsonNode shown = JsonMapper.shared().readTree(body);
      assertThat(shown.path("watches")).hasSize(1);
      assertThat(
              Stream.of(
                      "/watches/0/sharedBy",
                      "/watches/0/state",
                      "/watches/0/objects",
                      "/informers/0/handlers/0/backlog")
                  .map(path -> shown.at(path).toString()))
          .containsExactly("[\"one\",\"two\"]", "\"SYNCED\"", "1", "1");
      assertThat(body).doesNotContain("private");
      assertThat(app.send("POST", "local.server.port", "/actuator/informers").statusCode())
          .isEqualTo(405);
    }
  }

  @Test
  void rulesAreTheLeastThatServeAndNamesStayText() throws Exception {
    try (WebApp app =
        start(
            "spring.application.name=Cart: [Service]",
            "informers.watch.pods.all-namespaces=true",
            "informers.watch.mine.resource=pods",
            "informers.watch.secrets.field-selector=metadata.name=a: {b}",
            "informers.watch.nodes=")) {
      String yaml = app.get("/actuator/informers/rbac?serviceAccount=prod:cart").body();
      List<HasMetadata> objects = CLUSTER.client.resourceList(yaml).items();
      assertThat(objects)
          .extracting(HasMetadata::getKind)
          .containsExactly("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding");
      assertThat(objects)
          .allMatch(object -> object.getMetadata().getName().equals("cart-service.prod.informers"));
      assertThat(((ClusterRole) objects.get(0)).getRules())
          .flatMap(PolicyRule::getResources)
          .containsExactlyInAnyOrder("pods", "nodes");
      assertThat(((Role) objects.get(2)).getRules())
          .extracting(PolicyRule::getResources, PolicyRule::getResourceNames, PolicyRule::getVerbs)
          .containsExactly(tuple(List.of("secrets"), List.of("a: {b}"), List.of("list", "watch")));
      assertThat(((RoleBinding) objects.get(3)).getSubjects())
          .containsExactly(new Subject(null, "ServiceAccount", "cart", "prod"));
      assertThat(
              Stream.of("rbac?serviceAccount=a%0Akind:%20x", "rbac", "other")
                  .map(
                      path -> {
                        try {
                          return app.get("/actuator/informers/" + path).statusCode();
                        } catch (IOException | InterruptedException failure) {
                          throw new AssertionError(failure);
                        }
                      }))
          .containsExactly(400, 400, 404);
    }
  }
}
