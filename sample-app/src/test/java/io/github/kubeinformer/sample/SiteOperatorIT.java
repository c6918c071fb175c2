package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.springframework.test.context.TestPropertySource;

@TestPropertySource(properties = "informer-test.real-server=true")
class SiteOperatorIT extends SiteOperatorTest {
  @Test
  void serverIsARealOne() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cluster.applyManifest(SITE.replace("host: shop.example, ", "")))
        .withMessageContaining("spec.host");
  }

  @Test
  void kubectlGetShowsWhetherASiteIsReady() {
    cluster.applyManifest(SITE);
    var http = cluster.client().getHttpClient();

    String table =
        http.sendAsync(
                http.newHttpRequestBuilder()
                    .uri(
                        cluster.client().getMasterUrl()
                            + "apis/sample.kubeinformer.github.io/v1/sites")
                    .header("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io")
                    .build(),
                String.class)
            .join()
            .body();

    assertThat(table)
        .contains("\"name\":\"Ready\"", "\"shop.example\",\"WaitingForSecret\",\"False\"");
  }

  /** Helm and Flux wait while the observed generation differs from the object's. */
  @Test
  void siteThatHasHadNoRunIsNotCurrent() {
    Site site = cluster.client().getKubernetesSerialization().unmarshal(SITE, Site.class);

    assertThat(cluster.client().resource(site).create().getStatus().observedGeneration())
        .isEqualTo(-1);
  }
}
