package io.github.kubeinformer.test.shop;

import static io.github.kubeinformer.test.shop.Conformance.custom;
import static io.github.kubeinformer.test.shop.Conformance.deployment;
import static io.github.kubeinformer.test.shop.Conformance.map;
import static io.github.kubeinformer.test.shop.Requests.DEPLOYMENTS;
import static io.github.kubeinformer.test.shop.Requests.GADGETS;
import static io.github.kubeinformer.test.shop.Requests.MAPS;
import static io.github.kubeinformer.test.shop.Requests.RACKS;
import static io.github.kubeinformer.test.shop.Requests.SECRETS;
import static io.github.kubeinformer.test.shop.Requests.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.test.shop.Requests.Answer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Creating and replacing, and what the server keeps for itself. */
interface WriteConformance {
  Requests server();

  @Test
  default void writeWithAnOldVersionIsAConflict() {
    String old = server().post(RACKS, custom("Rack", "", "spec: {size: 1}")).version();
    server().merge(RACKS + "/a", "{spec: {size: 2}}").version();
    String stale = custom("Rack", "resourceVersion: '" + old + "'", "status: {size: 1}");
    assertThat(
            List.of(
                server().put(RACKS + "/a", stale),
                server().put(RACKS + "/a/status", stale),
                server().merge(RACKS + "/a/status", stale),
                server().apply(RACKS + "/a/status", "one", stale)))
        .allSatisfy(
            answer -> assertThat(answer.body().path("reason").asString()).isEqualTo("Conflict"));
    assertThat(server().put(RACKS + "/a", custom("Rack", "", "spec: {}")).code()).isEqualTo(422);
    assertThat(server().post(RACKS, custom("Rack", "", "spec: {}")).code()).isEqualTo(409);
    assertThat(server().put(MAPS + "/a", map("a", "", "")).code()).isEqualTo(404);
  }

  @ParameterizedTest
  @CsvSource({"Rack," + RACKS, "Gadget," + GADGETS})
  default void statusAndTheRestAreWrittenApartWithOrWithoutACrd(String kind, String path) {
    server().cluster().apply(Gadget.named("other"));
    Answer made = server().post(path, custom(kind, "", "spec: {v: a}, status: {v: a}"));
    assertThat(made.body().has("status")).isFalse();
    Answer status = server().merge(path + "/a/status", "{spec: {v: b}, status: {v: b}}");
    assertThat(status.at("/spec/v").asString()).isEqualTo("a");
    assertThat(status.at("/metadata/generation").asInt()).isEqualTo(1);
    String version = "resourceVersion: '" + status.version() + "'";
    Answer rest = server().put(path + "/a", custom(kind, version, "spec: {v: c}, status: {v: c}"));
    assertThat(rest.at("/status/v").asString()).isEqualTo("b");
    assertThat(rest.at("/metadata/generation").asInt()).isEqualTo(2);
  }

  @Test
  default void versionWithNoStatusSubresourceKeepsStatusWithTheRest() {
    server().post(RACKS, custom("Rack", "", "spec: {size: 1}")).version();
    String second = RACKS.replace("v1", "v2") + "/a";
    assertThat(server().merge(second + "/status", "{status: {size: 1}}").code()).isEqualTo(404);
    assertThat(server().merge(second, "{status: {size: 1}}").at("/metadata/generation").asInt())
        .isEqualTo(2);
    assertThat(server().get(RACKS + "/a").at("/status/size").asInt()).isEqualTo(1);
  }

  @Test
  default void writeThatChangesNothingKeepsTheVersion() {
    String version = server().post(MAPS, map("a", "", "v: a")).version();
    assertThat(server().put(MAPS + "/a", map("a", "labels: {}", "v: a")).version())
        .isEqualTo(version);
    assertThat(server().merge(MAPS + "/a", "{data: {v: a}}").version()).isEqualTo(version);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 | v1, kind: ConfigMap
          0 | v1, kind: Secret
          0 | v1, kind: Service, spec: {ports: [{port: 80}]}
          0 | v1, kind: ResourceQuota
          0 | v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}
          0 | rbac.authorization.k8s.io/v1, kind: Role
          0 | autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {maxReplicas: 1, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}
          1 | v1, kind: Pod, spec: {containers: [{name: a, image: a}]}
          1 | v1, kind: PodTemplate, template: {spec: {containers: [{name: a, image: a}]}}
          1 | batch/v1, kind: Job, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
          1 | discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4
          1 | networking.k8s.io/v1, kind: NetworkPolicy
          1 | networking.k8s.io/v1, kind: IngressClass, spec: {controller: acme.test/a}
          1 | policy/v1, kind: PodDisruptionBudget
          1 | scheduling.k8s.io/v1, kind: PriorityClass, value: 1
          1 | resource.k8s.io/v1, kind: DeviceClass, spec: {}
          """)
  default void onlySomeKindsHaveAGeneration(long generation, String kind) {
    HasMetadata made =
        server().cluster().applyManifest("{metadata: {name: a}, apiVersion: " + kind + "}").get(0);
    assertThat(made.getMetadata().getGeneration()).isEqualTo(generation == 0 ? null : generation);
  }

  @Test
  default void deploymentsGenerationFollowsItsSpecAndAnnotations() {
    server().post(DEPLOYMENTS, deployment("", "")).version();
    assertThat(
            Stream.of(
                    "{metadata: {labels: {a: b}}}",
                    "{metadata: {annotations: {a: b}}}",
                    "{spec: {replicas: 3}}")
                .map(
                    patch ->
                        server()
                            .merge(DEPLOYMENTS + "/a", patch)
                            .at("/metadata/generation")
                            .asInt()))
        .containsExactly(1, 2, 3);
  }

  @Test
  default void dryRunAnswersAndStoresNothing() {
    assertThat(server().post(MAPS + "?dryRun=All", map("a", "", "v: a")).code()).isEqualTo(201);
    server().apply(MAPS + "/a", "one&dryRun=All", map("a", "", "v: a")).at("");
    assertThat(server().get(MAPS + "/a").code()).isEqualTo(404);
    String version = server().post(MAPS, map("a", "", "v: a")).version();
    assertThat(server().merge(MAPS + "/a?dryRun=All", "{data: {v: b}}").at("/data"))
        .isEqualTo(json("{v: b}"));
    server().delete(MAPS + "/a", "{dryRun: [All]}").at("");
    server().cluster().client().configMaps().withName("a").dryRun().delete();
    assertThat(server().get(MAPS + "/a").version()).isEqualTo(version);
  }

  /** RECREATE deletes on a 409. A server that cannot tell whether an object is valid says 501. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          image: one               | image: two                                           | true
          image: one               | image: one, args: [-v], command: [sh]                | true
          image: one               | image: one, env: [{name: A, value: b}]               | true
          app: a                   | app: b                                               | true
          metadata: {name: a}      | metadata: {name: a, annotations: {acme.test/a: b c}} | true
          image: one               | image: ''                                            | false
          image: one               | image: one, env: [{name: A=B}]                       | false
          image: one               | image: one, env: [{name: A, valueFrom: {}}]          | false
          image: one               | image: one, livenessProbe: {}                        | false
          name: app                | name: App                                            | false
          app: a                   | app: a b                                             | false
          matchLabels: {app: a}    | matchLabels: {app: b}                                | false
          matchLabels: {app: a}    | matchLabels: {}                                      | false
          {labels: {app: a}}       | {}                                                   | false
          metadata: {name: a}      | metadata: {name: a, annotations: {a b: c}}           | false
          """)
  default void dryRunFindsANameTakenOnlyForAValidObject(String from, String to, boolean valid) {
    String stored = deployment("", "");
    server().post(DEPLOYMENTS, stored).version();
    assertThat(stored).contains(from);

    int code = server().post(DEPLOYMENTS + "?dryRun=All", stored.replace(from, to)).code();

    assertThat(code).isIn(valid ? List.of(409) : List.of(422, 501));
  }

  @Test
  default void dryRunAcceptsANewLiteralBesideAnUnchangedReference() {
    String env =
        "env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}, {name: B, value: %s}]";
    server().post(DEPLOYMENTS, deployment("", env.formatted("a"))).version();

    assertThat(
            server().post(DEPLOYMENTS + "?dryRun=All", deployment("", env.formatted("b"))).code())
        .isEqualTo(409);
  }

  @ParameterizedTest
  @CsvSource({"b: Yg==,true", "a b: Yg==,false", "..: Yg==,false", "a: Yg,false"})
  default void dryRunJudgesTheDataOfASecret(String data, boolean valid) {
    server().post(SECRETS, "{metadata: {name: a}, data: {a: YQ==}}").version();

    String changed = "{metadata: {name: a}, data: {" + data + "}}";

    assertThat(server().post(SECRETS + "?dryRun=All", changed).code())
        .isIn(valid ? List.of(409) : List.of(400, 422, 501));
  }

  @Test
  default void stringDataBecomesData() {
    Answer made =
        server()
            .post(SECRETS, "{metadata: {name: a}, data: {a: YQ==, b: YQ==}, stringData: {b: é}}");
    assertThat(made.at("/data")).isEqualTo(json("{a: YQ==, b: w6k=}"));
    assertThat(made.body().has("stringData")).isFalse();
    assertThat(server().merge(SECRETS + "/a", "{stringData: {a: b}}").at("/data/a").asString())
        .isEqualTo("Yg==");
  }

  @Test
  default void scaleReadsAndSetsReplicas() {
    server().post(DEPLOYMENTS, deployment("replicas: 2", "")).version();
    Answer scale = server().get(DEPLOYMENTS + "/a/scale");
    assertThat(scale.at("/status")).isEqualTo(json("{replicas: 0, selector: app=a}"));
    assertThat(
            server()
                .cluster()
                .client()
                .apps()
                .deployments()
                .withName("a")
                .scale(0)
                .getSpec()
                .getReplicas())
        .isZero();
    assertThat(server().put(DEPLOYMENTS + "/a/scale", scale.body().toString()).code())
        .isEqualTo(409);

    server().post(RACKS, custom("Rack", "", "spec: {size: 1}")).version();
    assertThat(server().merge(RACKS + "/a/scale", "{spec: {replicas: 4}}").at("/kind").asString())
        .isEqualTo("Scale");
    assertThat(server().get(RACKS + "/a").at("/spec/size").asInt()).isEqualTo(4);
  }

  @Test
  default void onlySomeFieldsCanBeSelectedOn() {
    server().post(SECRETS, "{metadata: {name: a}, type: acme.test/a}").version();
    assertThat(server().get(SECRETS + "?fieldSelector=type%3Dacme.test/a").at("/items")).hasSize(1);
    assertThat(server().get(MAPS + "?fieldSelector=data.v%3Da").code()).isEqualTo(400);
    assertThat(server().get(RACKS + "?fieldSelector=spec.size%3D1").code()).isEqualTo(400);
  }

  @RepeatedTest(2)
  default void crdOfTheAnnotationIsThereWhateverTheLastTestDid() {
    assertThat(server().get(RACKS).at("/items")).isEmpty();
    server()
        .cluster()
        .client()
        .apiextensions()
        .v1()
        .customResourceDefinitions()
        .withName("racks.acme.test")
        .delete();
  }
}
