package io.github.kubeinformer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.MockCluster;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.event.EventListener;
import org.springframework.core.OverridingClassLoader;

/** Methods that look like handlers and cannot be are named at start, which goes on. */
class SilentMethodsTest {

  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  @AutoClose private final Logs logs = new Logs();
  @AutoClose private final App app = new App(CLUSTER.connection(), "informers.watch.configmaps=");

  static class Listener {
    @EventListener
    void byParameter(InformerEvent<ConfigMap> event) {}

    @EventListener(InformerEvent.class)
    void byAttribute() {}

    @EventListener
    void proper(InformerStateChangedEvent event) {}
  }

  @Test
  void eventListenerForInformerEventIsNamedWithTheCure() {
    app.with(Listener.class);

    assertThat(logs.with("@EventListener"))
        .hasSize(2)
        .allMatch(line -> line.matches("WARN .*Listener\\.by.*@InformerHandler instead\\."));
  }

  public static class Missing {}

  public static class Library {
    void integrate(Missing optional) {}
  }

  public static class Broken extends Library {
    @InformerHandler
    void changed(InformerEvent<ConfigMap> event) {}
  }

  @Test
  void handlerThatCannotBeInspectedIsNamedWithTheMissingClass() throws Exception {
    ClassLoader without =
        new OverridingClassLoader(getClass().getClassLoader()) {
          @Override
          protected boolean isEligibleForOverriding(String name) {
            return name.startsWith(SilentMethodsTest.class.getName());
          }

          @Override
          protected Class<?> loadClassForOverriding(String name) throws ClassNotFoundException {
            if (name.endsWith("$Missing")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClassForOverriding(name);
          }
        };
    for (Class<?> type : List.of(Library.class, Broken.class)) {
      app.getBeanFactory()
          .registerSingleton(
              type.getName(), without.loadClass(type.getName()).getConstructor().newInstance());
    }

    app.with().synced("configmaps");

    assertThat(logs.with("cannot be inspected"))
        .singleElement()
        .asString()
        .contains("ERROR @InformerHandler", "Broken.changed", "SilentMethodsTest$Missing");
  }
}
