package io.github.kubeinformer.testing;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.autoconfigure.InformerAutoConfiguration;
import io.github.kubeinformer.autoconfigure.InformerClientAutoConfiguration;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.informer.SharedInformer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** A small application context with only this library's auto-configuration. */
public final class App extends AnnotationConfigApplicationContext {

  @ImportAutoConfiguration({InformerClientAutoConfiguration.class, InformerAutoConfiguration.class})
  static class Informing {}

  public final List<InformerStateChangedEvent> stateChanges = new CopyOnWriteArrayList<>();

  /** Not started yet, so that beans can be registered first. */
  public App(List<String> connection, String... settings) {
    TestPropertyValues.of(Stream.concat(connection.stream(), Stream.of(settings))).applyTo(this);
    addApplicationListener(ApplicationListener.forPayload((Object payload) -> note(payload)));
  }

  public static App start(List<String> connection, String... settings) {
    return new App(connection, settings).with();
  }

  public App with(Class<?>... beans) {
    Stream.of(beans).forEach(this::register);
    register(Informing.class);
    refresh();
    return this;
  }

  @SuppressWarnings("unchecked")
  public <T extends HasMetadata> Informer<T> informer(String name) {
    return getBean(name, Informer.class);
  }

  public <T extends HasMetadata> Informer<T> synced(String name) {
    Informer<T> informer = informer(name);
    Waits.join(informer.whenSynced());
    return informer;
  }

  public <T extends HasMetadata> CloseableInformer<T> open(InformerSpec<T> spec) {
    return getBean(Informers.class).open(spec);
  }

  public boolean isReady() {
    return getBean(Engine.class).informers().stream().noneMatch(SharedInformer::holdsReadiness);
  }

  public List<InformerState> states(String informer) {
    return stateChanges.stream()
        .filter(change -> change.informer().equals(informer))
        .map(InformerStateChangedEvent::state)
        .toList();
  }

  private void note(Object payload) {
    if (payload instanceof InformerStateChangedEvent change) {
      stateChanges.add(change);
    }
  }
}
