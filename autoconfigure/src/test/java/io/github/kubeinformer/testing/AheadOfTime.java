package io.github.kubeinformer.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jspecify.annotations.NullMarked;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.FileSystemGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.aot.AotApplicationContextInitializer;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.javapoet.ClassName;

/**
 * An {@link App} as Spring AOT generates it, compiled into this JVM. Spring's own test compiler
 * would load every class again, and with them start other servers.
 */
@NullMarked
public final class AheadOfTime {
  private static int builds;

  private final String initializer;

  private AheadOfTime(String initializer) {
    this.initializer = initializer;
  }

  /** One at a time, since Spring keeps the state of a build in static fields. */
  public static synchronized AheadOfTime build(
      Path folder, List<String> settings, Class<?>... beans) throws Exception {
    DefaultGenerationContext generation =
        new DefaultGenerationContext(
            new NameGenerator(ClassName.get(AheadOfTime.class), "Build" + ++builds),
            new FileSystemGeneratedFiles(folder));
    try (App app = new App(settings)) {
      Stream.of(beans).forEach(app::register);
      app.register(App.Informing.class);
      ClassName initializer =
          new ApplicationContextAotGenerator().processAheadOfTime(app, generation);
      generation.writeGeneratedContent();
      compile(folder.resolve("sources"));
      return new AheadOfTime(initializer.reflectionName());
    }
  }

  /** The context reads no configuration class, so it has only what was generated. */
  public ConfigurableApplicationContext start(List<String> settings) {
    GenericApplicationContext context = new GenericApplicationContext();
    TestPropertyValues.of(settings).applyTo(context);
    AotApplicationContextInitializer.forInitializerClasses(initializer).initialize(context);
    context.refresh();
    return context;
  }

  private static void compile(Path sources) throws Exception {
    String[] arguments =
        Stream.concat(Stream.of("-proc:none"), files(sources, ".java").stream().map(Path::toString))
            .toArray(String[]::new);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments))
        .as("%s", errors)
        .isZero();
    for (Path compiled : files(sources, ".class")) {
      // Each is named after the class whose package it needs access to.
      String name = sources.relativize(compiled).toString().replaceAll("[/\\\\]", ".");
      Class<?> neighbour = Class.forName(name.substring(0, name.indexOf("__")));
      MethodHandles.privateLookupIn(neighbour, MethodHandles.lookup())
          .defineClass(Files.readAllBytes(compiled));
    }
  }

  private static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }
}
