package io.github.kubeinformer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Widget;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.predicate.ReflectionHintsPredicates;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.javapoet.ClassName;

class HintsTest {
  static class Handlers {
    @InformerHandler
    private void changed(InformerEvent<Widget> event) {}

    @InformerReconciler
    private void reconcile(Widget widget) {}

    @InformerFinalizer("acme.com/dns")
    private void cleanUp(Widget widget) {}
  }

  @Test
  void handlersAndModelClassesGetReflectionHints() throws Exception {
    try (App app =
        new App(
            List.of("informers.client.master-url=http://127.0.0.1:1"),
            "informers.watch.widgets.type=" + Widget.class.getName())) {
      app.register(Handlers.class, InformerClientAutoConfiguration.class);
      app.register(InformerAutoConfiguration.class);
      DefaultGenerationContext generation =
          new DefaultGenerationContext(
              new NameGenerator(ClassName.get("com.acme", "App")), new InMemoryGeneratedFiles());
      new ApplicationContextAotGenerator().processAheadOfTime(app, generation);
      ReflectionHintsPredicates reflection = RuntimeHintsPredicates.reflection();
      assertThat(generation.getRuntimeHints())
          .matches(reflection.onMethodInvocation(Handlers.class, "changed"), "the handler")
          .matches(reflection.onMethodInvocation(Handlers.class, "reconcile"), "the reconciler")
          .matches(reflection.onMethodInvocation(Handlers.class, "cleanUp"), "the finalizer")
          .matches(reflection.onType(Widget.class), "the model")
          .matches(reflection.onType(WatchProperties.class), "the settings")
          .matches(reflection.onType(Widget.Spec.class), "its spec");
    }
  }
}
