package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Secret;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.YamlPropertiesFactoryBean;
import org.springframework.core.io.ByteArrayResource;

/** The manual's Secret copier, compiled and configured from the page itself. */
@SideBySide
class CopierIT extends FleetCase {

  CopierIT() throws IOException {}

  private static String block(String language, String containing) throws IOException {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(Files.readString(Path.of("../docs/operator-recipes.md")))
        .results()
        .map(block -> block.group(1))
        .filter(text -> text.contains(containing))
        .findFirst()
        .orElseThrow();
  }

  private App start() throws IOException, ClassNotFoundException {
    String imports =
        Stream.of(
                "io.fabric8.kubernetes.api.model",
                "io.github.kubeinformer",
                "java.util",
                "org.springframework.stereotype")
            .map(name -> "import " + name + ".*;")
            .collect(Collectors.joining());
    Path source =
        Files.writeString(
            folder.resolve("Copier.java"),
            imports + "import java.time.Duration;" + block("java", "Copier"));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-cp",
                    System.getProperty("java.class.path"),
                    source.toString()))
        .isZero();
    YamlPropertiesFactoryBean yaml = new YamlPropertiesFactoryBean();
    yaml.setResources(new ByteArrayResource(block("yaml", "originals").getBytes(UTF_8)));
    List<String> settings = settings(east("admin"));
    yaml.getObject().forEach((key, value) -> settings.add(key + "=" + value));
    return new App(settings)
        .with(
            new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())
                .loadClass("Copier"));
  }

  private String namespace(RealCluster cluster, String suffix) {
    cluster.label(ns + suffix, Map.of("team", ns));
    return ns + suffix;
  }

  private void putOriginal(String value, Map<String, String> labels) {
    Secret original =
        Samples.labelled(Samples.secret(ns, "tls", "key", value), labels)
            .edit()
            .withType("acme.com/key")
            .build();
    LOCAL.admin.resource(original).serverSideApply();
  }

  private static void awaitSecret(RealCluster cluster, String namespace, String expected) {
    eventually(
        () ->
            assertThat(
                    Optional.ofNullable(
                            cluster.admin.secrets().inNamespace(namespace).withName("tls").get())
                        .map(
                            secret ->
                                secret.getType()
                                    + " "
                                    + new String(
                                        Base64.getDecoder().decode(secret.getData().get("key")),
                                        UTF_8))
                        .orElse("none"))
                .isEqualTo(expected));
  }

  @Test
  void oneBadNamespaceOrClusterKeepsNoOtherFromItsCopy() throws Exception {
    Map<String, String> copied = Map.of("acme.com/copy-to", ns);
    namespace(LOCAL, "");
    LOCAL.admin.namespaces().withName(namespace(LOCAL, "-a-stuck")).delete();
    String taken = namespace(LOCAL, "-b-taken");
    LOCAL.put(Samples.secret(taken, "tls", "key", "theirs"));
    String near = namespace(LOCAL, "-c");
    String leaving = namespace(LOCAL, "-d");
    String far = namespace(EAST, "-far");
    try (App app = start()) {
      putOriginal("1", copied);
      awaitSecret(LOCAL, leaving, "acme.com/key 1");
      awaitSecret(EAST, far, "acme.com/key 1");

      relay.setDown(true);
      eventually(() -> assertThat(app.states("namespaces")).contains(InformerState.STALE));
      putOriginal("2", copied);
      LOCAL.label(leaving, Map.of());
      awaitSecret(LOCAL, near, "acme.com/key 2");
      awaitSecret(LOCAL, leaving, "none");
      relay.setDown(false);
      awaitSecret(EAST, far, "acme.com/key 2");

      putOriginal("2", Map.of());
      awaitSecret(LOCAL, near, "none");
      awaitSecret(EAST, far, "none");
      eventually(
          () ->
              assertThat(
                      LOCAL.admin.secrets().inNamespace(ns).withName("tls").get().getFinalizers())
                  .isEmpty());
      awaitSecret(LOCAL, taken, "Opaque theirs");
    }
  }
}
