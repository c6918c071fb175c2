package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.github.kubeinformer.test.EmbeddedCluster;
import java.net.URI;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Bare requests to a test's cluster, with their bodies in YAML's flow style. */
record Requests(EmbeddedCluster cluster) {
  static final String MAPS = "/api/v1/namespaces/shop/configmaps";
  static final String SECRETS = "/api/v1/namespaces/shop/secrets";
  static final String DEPLOYMENTS = "/apis/apps/v1/namespaces/shop/deployments";
  static final String RACKS = "/apis/acme.test/v1/namespaces/shop/racks";
  static final String GADGETS = "/apis/acme.test/v1/namespaces/shop/gadgetry";

  record Answer(int code, JsonNode body) {
    JsonNode at(String pointer) {
      assertThat(code).as(body.toString()).isLessThan(300);
      return body.at(pointer);
    }

    String version() {
      return at("/metadata/resourceVersion").asString();
    }
  }

  static JsonNode json(String yaml) {
    return JsonMapper.shared().valueToTree(new Yaml().load(yaml));
  }

  Answer get(String path) {
    return send("GET", path, "", "");
  }

  Answer post(String path, String object) {
    return send("POST", path, "application/json", object);
  }

  Answer put(String path, String object) {
    return send("PUT", path, "application/json", object);
  }

  Answer delete(String path, String options) {
    return send("DELETE", path, "application/json", options);
  }

  Answer patch(PatchType type, String path, String patch) {
    return send("PATCH", path, type.getContentType(), patch);
  }

  Answer merge(String path, String patch) {
    return patch(PatchType.JSON_MERGE, path, patch);
  }

  Answer apply(String path, String manager, String object) {
    return patch(PatchType.SERVER_SIDE_APPLY, path + "?fieldManager=" + manager, object);
  }

  private Answer send(String method, String path, String type, String body) {
    KubernetesClient client = cluster.client();
    HttpRequest.Builder request =
        client
            .getHttpClient()
            .newHttpRequestBuilder()
            .uri(URI.create(client.getMasterUrl().toString()).resolve(path));
    if (!body.isEmpty()) {
      request.method(method, type, json(body).toString());
    }
    HttpResponse<String> response =
        client.getHttpClient().sendAsync(request.build(), String.class).join();
    String text = response.body().startsWith("{") ? response.body() : "{}";
    return new Answer(response.code(), JsonMapper.shared().readTree(text));
  }
}
