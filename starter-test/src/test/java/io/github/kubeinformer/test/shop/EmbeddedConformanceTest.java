package io.github.kubeinformer.test.shop;

import static io.github.kubeinformer.test.shop.Requests.DEPLOYMENTS;
import static io.github.kubeinformer.test.shop.Requests.MAPS;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.test.AutoConfigureEmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

@InformerTest(value = Object.class, crds = "racks.crd.yaml", properties = "informers.enabled=false")
class EmbeddedConformanceTest extends Conformance {
  @Test
  void whatItCannotDoIsRefusedAndTheRealModeNamed() {
    server().post(DEPLOYMENTS, deployment("", "")).at("");
    String scalers = "/apis/autoscaling/%s/namespaces/shop/horizontalpodautoscalers";
    server().post(scalers.formatted("v1"), "{metadata: {name: a}}").at("");
    assertThat(
            List.of(
                server().get("/version"),
                server().get("/api/v1/namespaces/shop/pods/a/log"),
                server().get(scalers.formatted("v2")),
                server().get(MAPS + "?resourceVersion=1&resourceVersionMatch=Exact"),
                server().post("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", "{}"),
                server().apply(DEPLOYMENTS + "/a/scale", "one", "{metadata: {name: a}}"),
                server()
                    .apply(
                        DEPLOYMENTS + "/a", "one", deployment("", "env: [{name: A}, {name: A}]")),
                server()
                    .patch(
                        PatchType.STRATEGIC_MERGE,
                        DEPLOYMENTS + "/a",
                        "{spec: {strategy: {$patch: merge}}}")))
        .allSatisfy(
            answer -> {
              assertThat(answer.code()).isEqualTo(501);
              assertThat(answer.body().path("message").asString()).contains("realServer = true");
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"rakcs.crd.yaml", "deploy/*.yaml", "file:deploy/*.yaml"})
  void crdPatternThatMatchesNothingStopsTheTest(String pattern) {
    new ApplicationContextRunner()
        .withUserConfiguration(WithCluster.class)
        .withPropertyValues("informer-test.crds=" + pattern)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasMessageContaining("no CRD at '" + pattern + "'"));
  }

  @AutoConfigureEmbeddedCluster
  static class WithCluster {}
}
