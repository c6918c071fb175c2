package io.github.kubeinformer.test;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.support.ConfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.io.UrlResource;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;
import org.springframework.util.ResourceUtils;

/** Reads {@link RunOnEmbeddedCluster}, and refuses it outside the test sources. */
record RunRegistrar(Environment environment, ClassLoader loader)
    implements ImportBeanDefinitionRegistrar {

  @Override
  public void registerBeanDefinitions(
      AnnotationMetadata annotated, BeanDefinitionRegistry registry) {
    Class<?> main = ClassUtils.resolveClassName(annotated.getClassName(), loader);
    LocalRun.Plan plan =
        new LocalRun.Plan(
            List.of(
                annotated
                    .getAnnotations()
                    .get(RunOnEmbeddedCluster.class)
                    .getStringArray("manifests")),
            testFolderOf(main).resolveSibling("kubeconfig"));
    registry.registerBeanDefinition(
        "informerRunPlan", new RootBeanDefinition(LocalRun.Plan.class, () -> plan));
    listenOnLoopback();
  }

  /** Builds call it target/test-classes, build/classes/java/test, out/test/classes and the like. */
  private static Path testFolderOf(Class<?> main) {
    URL location = main.getProtectionDomain().getCodeSource().getLocation();
    if (ResourceUtils.isFileURL(location)) {
      Path folder = pathOf(location);
      String end = requireNonNull(folder.getParent()).getFileName() + "/" + folder.getFileName();
      if (Files.isDirectory(folder) && end.toLowerCase(Locale.ROOT).contains("test")) {
        return folder;
      }
    }
    throw new ConfigurationException(
        main.getName()
            + " has @RunOnEmbeddedCluster, but is not in a folder of test classes. In production it"
            + " would hide the real cluster.",
        "Move the class to src/test, and run it with 'mvn spring-boot:test-run' or 'gradle"
            + " bootTestRun'. Give informer-spring-boot-starter-test the scope test.");
  }

  private static Path pathOf(URL location) {
    try {
      return new UrlResource(location).getFile().toPath();
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  /** The application shows, and may change, what is in the cluster. */
  private void listenOnLoopback() {
    Map<String, Object> defaults = new HashMap<>(Map.of("server.address", "127.0.0.1"));
    // Boot refuses this address unless Actuator has a port of its own.
    String port = environment.getProperty("server.port", "8080");
    String actuator = environment.getProperty("management.server.port", "");
    if (!actuator.isBlank() && (actuator.equals("0") || !actuator.equals(port))) {
      defaults.put("management.server.address", "127.0.0.1");
    }
    ((ConfigurableEnvironment) environment)
        .getPropertySources()
        .addLast(new MapPropertySource("embeddedCluster", defaults));
  }
}
