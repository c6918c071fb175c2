package io.github.kubeinformer.test.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.Config;
import io.github.kubeinformer.InformerClusters;
import io.github.kubeinformer.test.RunOnEmbeddedCluster;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

class LocalRunTest {
  private static Path classes() throws Exception {
    return Path.of(Shelves.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  static Path kubeconfig() throws Exception {
    return classes().resolveSibling("kubeconfig");
  }

  @Test
  void eachClusterIsEmbeddedAndHasAContextAndTheWebServersStayOnLoopback() throws Exception {
    try (ConfigurableApplicationContext app =
        Shelves.start(
            LocalShelves.class,
            "--informer-test.real-server=false",
            "--informers.clusters.east.context=never-read",
            "--management.server.port=0")) {
      assertThat(app.getBean(Shelves.class).atStart).containsExactly("first");
      for (String cluster : new String[] {"local", "east"}) {
        assertThat(
                Config.fromKubeconfig(cluster, Files.readString(kubeconfig()), null).getMasterUrl())
            .isEqualTo(
                app.getBean(InformerClusters.class).client(cluster).getMasterUrl().toString());
      }
      assertThat(app.getEnvironment().getProperty("server.address"))
          .isEqualTo(app.getEnvironment().getProperty("management.server.address"))
          .isEqualTo("127.0.0.1");
    }
  }

  @RunOnEmbeddedCluster(manifests = {"run/*.yaml", "file:nowhere/*.yaml"})
  static class Mistyped {}

  @Test
  void patternThatFindsNothingIsNamed() {
    assertThatThrownBy(() -> Shelves.start(Mistyped.class, "--informer-test.real-server=false"))
        .hasStackTraceContaining("no manifest at 'file:nowhere/*.yaml'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"target/classes", "BOOT-INF/classes", "target/test-tools.jar"})
  void classThatCouldBeShippedIsRefused(String place, @TempDir Path project) throws Exception {
    String name = LocalShelves.class.getName();
    String file = name.replace('.', '/') + ".class";
    Path root = project.resolve(place);
    Files.createDirectories(root.getParent());
    try (FileSystem jar =
        place.endsWith(".jar") ? FileSystems.newFileSystem(root, Map.of("create", true)) : null) {
      Path copy = jar == null ? root.resolve(file) : jar.getPath(file);
      Files.createDirectories(copy.getParent());
      Files.copy(classes().resolve(file), copy);
    }
    try (URLClassLoader loader =
            new URLClassLoader(new URL[] {root.toUri().toURL()}, getClass().getClassLoader()) {
              @Override
              public Class<?> loadClass(String wanted) throws ClassNotFoundException {
                return wanted.equals(name) ? findClass(wanted) : super.loadClass(wanted);
              }
            };
        var app = new AnnotationConfigApplicationContext()) {
      app.setClassLoader(loader);
      app.register(loader.loadClass(name));
      assertThatThrownBy(app::refresh).hasMessageContaining("Move the class to src/test");
    }
  }
}
