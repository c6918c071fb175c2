package io.github.kubeinformer.test.shop;

import static io.github.kubeinformer.test.shop.Conformance.custom;
import static io.github.kubeinformer.test.shop.Conformance.map;
import static io.github.kubeinformer.test.shop.Requests.MAPS;
import static io.github.kubeinformer.test.shop.Requests.RACKS;
import static io.github.kubeinformer.test.shop.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.shop.Requests.Answer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Deletions, and what a whole cluster does after them. */
interface DeletionConformance {
  String HELD = "finalizers: [acme.test/hold]";
  String RELEASE = "{metadata: {finalizers: null}}";

  Requests server();

  /** Returns a reference to it. */
  private String create(String name, String more, String... owners) {
    String metadata = "ownerReferences: [" + String.join(",", owners) + "], " + more;
    String uid = server().post(MAPS, map(name, metadata, "")).at("/metadata/uid").asString();
    return "{apiVersion: v1, kind: ConfigMap, name: %s, uid: %s, blockOwnerDeletion: true}"
        .formatted(name, uid);
  }

  private List<String> namesAtRest() {
    server().cluster().awaitIdle();
    return server()
        .get(MAPS)
        .at("/items")
        .valueStream()
        .map(item -> item.at("/metadata/name").asString())
        .toList();
  }

  @Test
  default void finalizerHoldsAnObjectAndNoneCanBeAdded() {
    server().post(RACKS, custom("Rack", HELD, "spec: {}")).at("");
    assertThat(server().delete(RACKS + "/a", "{preconditions: {uid: other}}").code())
        .isEqualTo(409);
    Answer marked = server().delete(RACKS + "/a", "{}");
    assertThat(marked.at("/metadata/generation").asInt()).isEqualTo(2);
    assertThat(server().delete(RACKS + "/a", "{}").version()).isEqualTo(marked.version());
    assertThat(server().merge(RACKS + "/a", "{metadata: {finalizers: [acme.test/late]}}").code())
        .isEqualTo(422);
    assertThat(server().merge(RACKS + "/a", RELEASE).version()).isEqualTo(marked.version());
    assertThat(server().get(RACKS + "/a").code()).isEqualTo(404);
  }

  @Test
  default void childrenGoWithTheirLastOwner() {
    String first = create("first", "");
    String second = create("second", "");
    create("grandchild", "", create("child", "", first));
    create("shared", "", first, second);
    server().delete(MAPS + "/first", "{}").at("");
    assertThat(namesAtRest()).containsExactly("second", "shared");
    assertThat(server().get(MAPS + "/shared").at("/metadata/ownerReferences"))
        .containsExactly(json(second));
    server().delete(MAPS + "/second", "{}").at("");
    create("second", "");
    assertThat(namesAtRest()).containsExactly("second");
  }

  @Test
  default void orphansStay() {
    create("child", "", create("owner", ""));
    server().delete(MAPS + "/owner", "{propagationPolicy: Orphan}").at("");
    assertThat(namesAtRest()).containsExactly("child");
    assertThat(server().get(MAPS + "/child").at("/metadata").has("ownerReferences")).isFalse();
  }

  @Test
  default void foregroundDeletionWaitsForDescendants() {
    create("grandchild", HELD, create("child", "", create("owner", "")));
    server().delete(MAPS + "/owner", "{propagationPolicy: Foreground}").at("");
    assertThat(namesAtRest()).containsExactly("child", "grandchild", "owner");
    server().merge(MAPS + "/grandchild", RELEASE).at("");
    assertThat(namesAtRest()).isEmpty();
  }

  @Test
  default void onlyTheTestMayInventAnOwner() {
    String owner = "{apiVersion: apps/v1, kind: ReplicaSet, name: a, uid: %s}";
    server()
        .cluster()
        .applyManifest(map("staged", "ownerReferences: [" + owner.formatted("a") + "]", ""));
    create("written", "", owner.formatted("b"));
    assertThat(namesAtRest()).containsExactly("staged");
  }

  @Test
  default void namespaceWaitsForItsObjects() {
    EmbeddedCluster cluster = server().cluster();
    HasMetadata namespace =
        cluster.applyManifest("{apiVersion: v1, kind: Namespace, metadata: {name: t}}").get(0);
    cluster.applyManifest(map("a", "namespace: t, " + HELD, ""));
    cluster.delete(namespace);
    assertThat(server().get("/api/v1/namespaces/t").at("/status/phase").asString())
        .isEqualTo("Terminating");
    server().merge("/api/v1/namespaces/t/configmaps/a", RELEASE).at("");
    cluster.awaitIdle();
    assertThat(server().get("/api/v1/namespaces/t").code()).isEqualTo(404);
  }

  @Test
  default void crdWaitsForItsObjects() {
    String crd = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/racks.acme.test";
    server().post(RACKS, custom("Rack", HELD, "spec: {}")).at("");
    server().delete(crd, "{}").at("");
    server().cluster().awaitIdle();
    assertThat(server().get(RACKS + "/a").at("/metadata").has("deletionTimestamp")).isTrue();
    server().merge(RACKS + "/a", RELEASE).at("");
    server().cluster().awaitIdle();
    assertThat(server().get(crd).code()).isEqualTo(404);
  }

  @Test
  default void podOnANodeGoesWithoutAKubelet() {
    String pods = "/api/v1/namespaces/shop/pods";
    server()
        .post(pods, "{metadata: {name: a}, spec: {nodeName: a, containers: [{name: a, image: a}]}}")
        .at("");
    server().delete(pods + "/a", "{}").at("");
    server().cluster().awaitIdle();
    assertThat(server().get(pods + "/a").code()).isEqualTo(404);
  }
}
