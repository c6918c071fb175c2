package io.github.kubeinformer.internal.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Config;
import io.github.kubeinformer.controlplane.ControlPlane;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import io.github.kubeinformer.test.shop.ShopApplication;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.test.context.ContextConfiguration;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The samples' results are those of the real kubectl. */
@InformerTest(value = Object.class, realServer = true)
@ContextConfiguration(classes = ShopApplication.class)
class KubectlIT {
  @Autowired EmbeddedCluster cluster;
  @TempDir Path folder;

  /** One call takes a folder of files, and carries on past those that it refuses. */
  private int apply(Path files) throws Exception {
    Config client = cluster.client().getConfiguration();
    Path kubeconfig = Files.writeString(folder.resolve("config"), "{}");
    ProcessBuilder kubectl =
        new ProcessBuilder(
            Path.of(ControlPlane.ASSETS, "kubectl").toString(),
            "apply",
            "--kubeconfig=" + kubeconfig,
            "--server=" + client.getMasterUrl(),
            "--certificate-authority=" + client.getCaCertFile(),
            "--token=" + client.getOauthToken(),
            "--namespace=shop",
            "--dry-run=server",
            "--output=json",
            "--filename=" + files);
    kubectl.environment().clear();
    kubectl.environment().put("HOME", folder.toString());
    return kubectl
        .redirectOutput(folder.resolve("out").toFile())
        .redirectError(folder.resolve("err").toFile())
        .start()
        .waitFor();
  }

  @Test
  void kubectlAndApplyManifestMakeTheSameObjects() throws Exception {
    Path files = Files.createDirectory(folder.resolve("good"));
    for (Samples.Good sample : Samples.GOOD) {
      Files.write(files.resolve(sample.name() + ".yaml"), sample.bytes());
    }
    assertThat(apply(files)).as(Files.readString(folder.resolve("err"))).isZero();
    JsonNode made = JsonMapper.shared().readTree(folder.resolve("out")).path("items");
    for (Samples.Good sample : Samples.GOOD) {
      assertThat(
              made.valueStream()
                  .filter(item -> item.at("/metadata/name").asString().startsWith(sample.name()))
                  .map(item -> item.path("spec")))
          .as(sample.name())
          .containsExactlyElementsOf(Samples.expected(sample));
      assertThat(cluster.applyManifest(new ByteArrayResource(sample.bytes())))
          .map(object -> JsonMapper.shared().valueToTree(object).path("spec"))
          .containsExactlyElementsOf(Samples.expected(sample));
    }
  }

  @Test
  void kubectlRefusesTheBadOnes() throws Exception {
    Path files = Files.createDirectory(folder.resolve("bad"));
    for (Samples.Bad sample : Samples.BAD) {
      Files.writeString(files.resolve(sample.name() + ".yaml"), sample.text());
    }
    assertThat(apply(files)).isEqualTo(1);
    assertThat(Files.readString(folder.resolve("err")))
        .contains(Samples.BAD.stream().map(sample -> sample.name() + ".yaml").toList());
  }
}
