package io.github.kubeinformer.test.shop;

import static io.github.kubeinformer.test.shop.Conformance.custom;
import static io.github.kubeinformer.test.shop.Conformance.deployment;
import static io.github.kubeinformer.test.shop.Conformance.map;
import static io.github.kubeinformer.test.shop.Requests.DEPLOYMENTS;
import static io.github.kubeinformer.test.shop.Requests.MAPS;
import static io.github.kubeinformer.test.shop.Requests.RACKS;
import static io.github.kubeinformer.test.shop.Requests.SECRETS;
import static io.github.kubeinformer.test.shop.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.test.shop.Requests.Answer;
import org.junit.jupiter.api.Test;

/** Server-side apply, and the other patches. */
interface PatchConformance {
  String APP = "/spec/template/spec/containers/0";

  Requests server();

  @Test
  default void applyRemovesWhatItsManagerLeavesOutAndKeepsOthersFields() {
    String path = MAPS + "/a";
    server()
        .apply(path, "one", map("a", "finalizers: [a.test/one], labels: {a: b}", "x: a, both: a"))
        .at("");
    server().apply(path, "two", map("a", "finalizers: [a.test/two]", "z: a, both: a")).at("");
    server().merge(path, "{data: {by: hand}}").at("");
    Answer last = server().apply(path, "one", map("a", "", "w: a"));
    assertThat(last.at("/data")).isEqualTo(json("{w: a, z: a, both: a, by: hand}"));
    assertThat(last.at("/metadata/finalizers")).isEqualTo(json("[a.test/two]"));
    assertThat(last.at("/metadata").has("labels")).isFalse();
    assertThat(server().apply(path, "one", map("a", "", "w: a")).version())
        .isEqualTo(last.version());
  }

  @Test
  default void applyToAnothersFieldIsAConflictUnlessForced() {
    String path = MAPS + "/a";
    server().apply(path, "one", map("a", "", "v: a")).at("");
    server().merge(path, "{data: {v: edited}}").at("");
    assertThat(server().apply(path, "one", map("a", "", "v: a")).code()).isEqualTo(409);
    server().apply(path, "one&force=true", map("a", "", "v: a")).at("");
    assertThat(server().apply(path, "one", map("a", "", "")).body().has("data")).isFalse();
  }

  @Test
  default void applyThatCreatesSaysSo() {
    assertThat(server().apply(MAPS + "/a", "one", map("a", "", "v: a")).code()).isEqualTo(201);
    assertThat(server().apply(MAPS + "/a", "one", map("a", "", "v: b")).code()).isEqualTo(200);
  }

  @Test
  default void applyOwnsStringDataAndNotTheDataThatItBecomes() {
    String path = SECRETS + "/a";
    String secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {%s}}";
    String both = secret.formatted("a: a, b: a");
    String made = server().apply(path, "one", both).version();
    assertThat(server().apply(path, "one", both).version()).isEqualTo(made);
    String labelled = server().merge(path, "{metadata: {labels: {a: b}}}").version();
    assertThat(server().apply(path, "one", both).version()).isEqualTo(labelled);

    assertThat(server().apply(path, "one", secret.formatted("a: a")).at("/data"))
        .isEqualTo(json("{a: YQ==, b: YQ==}"));
  }

  @Test
  default void fieldThatWasRemovedHasNoOwner() {
    String path = DEPLOYMENTS + "/a";
    server().apply(path, "one", deployment("", "env: [{name: A, value: a}]")).at("");
    server().patch(PatchType.JSON, path, "[{op: remove, path: " + APP + "/env}]").at("");

    assertThat(server().apply(path, "two", deployment("", "env: [{name: A, value: b}]")).code())
        .isEqualTo(200);
    assertThat(server().apply(path, "two", deployment("", "")).at(APP).has("env")).isFalse();
  }

  @Test
  default void applyHeedsAUidAndAVersion() {
    String path = MAPS + "/a";
    String uid = "uid: 0b9f1c7e-0000-4000-8000-000000000000";
    assertThat(server().apply(path, "one", map("a", uid, "")).code()).isEqualTo(409);
    server().apply(path, "one", map("a", "resourceVersion: '1'", "")).at("");
    assertThat(server().apply(path, "one", map("a", "resourceVersion: '1'", "")).code())
        .isEqualTo(409);
    assertThat(server().apply(path, "one", map("a", uid, "")).code()).isEqualTo(422);
  }

  @Test
  default void applyMergesAPodsListsByTheirKeys() {
    String path = DEPLOYMENTS + "/a";
    server()
        .apply(
            path,
            "one",
            deployment(
                "", "args: [a, b], env: [{name: A}, {name: B}], ports: [{containerPort: 1}]"))
        .at("");
    server()
        .apply(
            path,
            "two",
            deployment("", "env: [{name: C}], ports: [{containerPort: 1, protocol: UDP}]"))
        .at("");
    Answer last =
        server().apply(path, "one", deployment("", "args: [c], env: [{name: D}, {name: B}]"));
    assertThat(last.at(APP + "/args")).isEqualTo(json("[c]"));
    assertThat(last.at(APP + "/env")).isEqualTo(json("[{name: D}, {name: B}, {name: C}]"));
    assertThat(last.at(APP + "/ports")).isEqualTo(json("[{containerPort: 1, protocol: UDP}]"));
  }

  @Test
  default void applyFollowsTheSchemaOfACrd() {
    String path = RACKS + "/a";
    String first =
        "spec: {tags: [a], slots: [{id: 1, use: a}], place: {row: a}, free: [a], gone: {}}";
    String second = "spec: {tags: [b], slots: [{id: 2}], place: {seat: b}, free: [b]}";
    server().apply(path, "one", custom("Rack", "", first)).at("");
    assertThat(server().apply(path, "two&force=true", custom("Rack", "", second)).at("/spec"))
        .isEqualTo(
            json(
                "{tags: [a, b], slots: [{id: 1, use: a}, {id: 2}], place: {seat: b}, free: [b],"
                    + " gone: {}}"));
    server().apply(path + "/status", "one", custom("Rack", "", "status: {size: 1}")).at("");
    Answer last = server().apply(path, "one", custom("Rack", "", "spec: {slots: [{id: 1}]}"));
    assertThat(last.at("/spec"))
        .isEqualTo(json("{tags: [b], slots: [{id: 1}, {id: 2}], place: {seat: b}, free: [b]}"));
    assertThat(last.at("/status/size").asInt()).isEqualTo(1);
  }

  @Test
  default void strategicPatchMergesListsOfBuiltInKindsOnly() {
    server()
        .post(DEPLOYMENTS, deployment("", "args: [a], env: [{name: A}, {name: B}, {name: C}]"))
        .at("");
    String patch =
        """
        {spec: {template: {spec: {containers: [{name: app, args: [b],
          env: [{name: D}, {name: A, $patch: delete}, {name: C, value: c}]}]}}}}
        """;
    Answer patched = server().patch(PatchType.STRATEGIC_MERGE, DEPLOYMENTS + "/a", patch);
    assertThat(patched.at(APP + "/image").asString()).isEqualTo("one");
    assertThat(patched.at(APP + "/args")).isEqualTo(json("[b]"));
    assertThat(patched.at(APP + "/env"))
        .isEqualTo(json("[{name: D}, {name: B}, {name: C, value: c}]"));

    server().post(RACKS, custom("Rack", "", "spec: {}")).at("");
    assertThat(server().patch(PatchType.STRATEGIC_MERGE, RACKS + "/a", "{}").code()).isEqualTo(415);
  }

  @Test
  default void strategicPatchTakesTheDirectivesOfKubectl() {
    String path = DEPLOYMENTS + "/a";
    server()
        .post(
            DEPLOYMENTS,
            deployment(
                "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}",
                "env: [{name: A}, {name: B}, {name: Theirs}, {name: C, value: c}]"))
        .at("");
    server().merge(path, "{metadata: {finalizers: [a.test/one, a.test/two]}}").at("");
    String patch =
        """
        {metadata: {$deleteFromPrimitiveList/finalizers: [a.test/one], $setElementOrder/finalizers: [a.test/two]},
         spec: {strategy: {$retainKeys: [type], type: Recreate},
          template: {spec: {$setElementOrder/containers: [{name: app}], containers: [{name: app,
            $setElementOrder/env: [{name: C}, {name: D}, {name: B}],
            env: [{name: D, value: d}, {name: A, $patch: delete}]}]}}}}
        """;
    Answer patched = server().patch(PatchType.STRATEGIC_MERGE, path, patch);
    assertThat(patched.at("/metadata/finalizers")).isEqualTo(json("[a.test/two]"));
    assertThat(patched.at("/spec/strategy")).isEqualTo(json("{type: Recreate}"));
    assertThat(patched.at(APP + "/env"))
        .isEqualTo(json("[{name: Theirs}, {name: C, value: c}, {name: D, value: d}, {name: B}]"));
  }

  @Test
  default void jsonPatchIsAllOrNothing() {
    server().post(MAPS, map("a", "", "v: a")).at("");
    String patch = "[{op: add, path: /data/w, value: %s}, {op: test, path: /data/v, value: %1$s}]";
    assertThat(server().patch(PatchType.JSON, MAPS + "/a", patch.formatted("b")).code())
        .isEqualTo(422);
    assertThat(server().get(MAPS + "/a").at("/data")).isEqualTo(json("{v: a}"));
    assertThat(server().patch(PatchType.JSON, MAPS + "/a", patch.formatted("a")).at("/data"))
        .isEqualTo(json("{v: a, w: a}"));
  }
}
