package io.github.kubeinformer.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.autoconfigure.handler.AnnotatedMethods;
import io.github.kubeinformer.test.AutoConfigureEmbeddedCluster;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.Mockito;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.util.ClassUtils;

/**
 * Starts the beans of each block of Java in the manual, on an embedded cluster, with the settings
 * that last stand above it. An informer that those lack is declared as a reader would, under its
 * resource's name. The first projects are left to the build that follows their pages.
 */
class ManualExamplesTest {
  @AutoConfigureEmbeddedCluster
  static class Cluster {}

  @AutoClose private URLClassLoader examples;

  @TestFactory
  List<DynamicTest> exampleStarts(@TempDir Path folder) throws IOException {
    List<Path> pages =
        ManualTest.pages().stream()
            .filter(page -> !page.getFileName().toString().startsWith("first-"))
            .toList();
    ManualTest.compile(pages, folder);
    examples = new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
    List<DynamicTest> tests = new ArrayList<>();
    int blocks = 0;
    for (Path page : pages) {
      String yaml = "";
      for (MatchResult block : ManualTest.find("(?s)```(java|yaml)\n(.*?)```", page)) {
        if (block.group(1).equals("yaml")) {
          yaml = block.group(2).contains("informers:") ? block.group(2) : yaml;
          continue;
        }
        String name = ManualTest.packageOf(page, ++blocks);
        String settings = yaml.replace("com.acme.", name + ".");
        List<Class<?>> beans = componentsIn(name);
        assertThat(beans.isEmpty())
            .as("%s has no bean", name)
            .isEqualTo(!block.group(2).matches("(?sm).*^@(Component|Configuration|Rest).*"));
        if (!beans.isEmpty()) {
          String title = page.getFileName() + ": " + beans.get(0).getSimpleName();
          tests.add(DynamicTest.dynamicTest(title, () -> start(beans, settings)));
        }
      }
    }
    assertThat(tests).hasSizeGreaterThan(15);
    return tests;
  }

  private List<Class<?>> componentsIn(String name) {
    var scanner = new ClassPathScanningCandidateComponentProvider(true);
    scanner.setResourceLoader(new DefaultResourceLoader(examples));
    return scanner.findCandidateComponents(name).stream()
        .<Class<?>>map(bean -> ClassUtils.resolveClassName(bean.getBeanClassName(), examples))
        .filter(bean -> !bean.isAnnotationPresent(SpringBootApplication.class))
        .toList();
  }

  private void start(List<Class<?>> beans, String yaml) throws IOException {
    ClassLoader usual = ClassUtils.overrideThreadContextClassLoader(examples);
    try (var app = new AnnotationConfigApplicationContext()) {
      app.setClassLoader(examples);
      app.setAllowBeanDefinitionOverriding(false);
      Map<String, Object> settings = new HashMap<>();
      settings.put("spring.application.name", "example");
      settings.put("informer-test.real-server", "false");
      for (Executable user : beans.stream().flatMap(ManualExamplesTest::injected).toList()) {
        for (var parameter : user.getGenericParameterTypes()) {
          resourcesIn(ResolvableType.forType(parameter))
              .filter(type -> !yaml.contains(HasMetadata.getPlural(type)))
              .forEach(type -> settings.put(keyOf(user, type) + ".type", type.getName()));
        }
        Stream.of(user.getParameterTypes())
            .filter(type -> type.getClassLoader() == examples || type == ResourceEventHandler.class)
            .filter(Class::isInterface)
            .forEach(
                type -> app.getBeanFactory().registerSingleton(type.getName(), Mockito.mock(type)));
      }
      var sources = app.getEnvironment().getPropertySources();
      sources.addFirst(new MapPropertySource("assumed", settings));
      new YamlPropertySourceLoader()
          .load("page", new ByteArrayResource(yaml.getBytes(UTF_8)))
          .forEach(sources::addFirst);
      beans.forEach(app::register);
      app.register(SimpleMeterRegistry.class, Cluster.class);

      app.refresh();

      app.getBean(EmbeddedCluster.class).assertNothingFailing();
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  private static Stream<Executable> injected(Class<?> bean) {
    return Stream.of(
            Stream.of(bean.getDeclaredConstructors()),
            Stream.of(bean.getDeclaredMethods()).filter(it -> it.isAnnotationPresent(Bean.class)),
            AnnotatedMethods.in(bean))
        .flatMap(members -> members);
  }

  private static Stream<Class<?>> resourcesIn(ResolvableType type) {
    return HasMetadata.class.isAssignableFrom(type.toClass())
        ? Stream.of(type.toClass())
        : Stream.of(type.getGenerics()).flatMap(ManualExamplesTest::resourcesIn);
  }

  private static String keyOf(Executable user, Class<?> type) {
    InformerHandler handler = user.getAnnotation(InformerHandler.class);
    return "informers.watch."
        + (handler == null || handler.value().isEmpty()
            ? HasMetadata.getPlural(type)
            : handler.value());
  }
}
