package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.MockCluster;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import io.github.kubeinformer.testing.Widget;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.scheduling.annotation.Async;

class HandlerMethodsTest {

  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  private static App start(Class<?> bean, String... settings) {
    List<String> common = new ArrayList<>(CLUSTER.connection());
    common.add("informers.watch.configmaps=");
    return new App(common, settings).with(bean);
  }

  static class Noting {
    final List<String> calls = new CopyOnWriteArrayList<>();

    List<String> calls() {
      return calls;
    }

    void await(String... expected) {
      eventually(() -> assertThat(calls()).contains(expected));
    }
  }

  static class ThreeForms extends Noting {
    @InformerHandler
    void event(InformerEvent<ConfigMap> event) {
      calls.add(
          event.type()
              + " "
              + event.key()
              + event.previous().map(ConfigMap::getData).orElse(Map.of()));
    }

    @InformerHandler(value = "configmaps", on = EventType.DELETED)
    private void gone(ConfigMap last) {
      calls.add("gone " + last.getData());
    }

    @InformerHandler
    void all(List<ConfigMap> all) {
      calls.add("all " + all.stream().map(one -> one.getMetadata().getName()).toList());
    }
  }

  @Test
  void eachParameterFormIsCalled() {
    CLUSTER.put("test", "b", "1");
    try (App app = start(ThreeForms.class)) {
      ThreeForms bean = app.getBean(ThreeForms.class);
      bean.await("ADDED test/b{}", "all [b]");
      CLUSTER.put("test", "a", "1");
      CLUSTER.put("test", "b", "2");
      bean.await("all [a, b]", "UPDATED test/b{value=1}");
      CLUSTER.client.configMaps().withName("b").delete();
      bean.await("DELETED test/b{value=2}", "gone {value=2}", "all [a]");
      assertThat(bean.calls).filteredOn(call -> call.startsWith("gone")).hasSize(1);
    }
  }

  static class Resyncing extends Noting {
    @InformerHandler(resync = "${every}")
    void own(InformerEvent<ConfigMap> event) {
      calls.add("own " + event.type());
    }

    @InformerHandler(resync = "${unset:}")
    void inherited(InformerEvent<ConfigMap> event) {
      calls.add("inherited " + event.type());
    }

    @InformerHandler(resync = "0")
    void off(InformerEvent<ConfigMap> event) {
      calls.add("off " + event.type());
    }
  }

  @ParameterizedTest
  @CsvSource({"0,false", "20ms,true"})
  void resyncIsEachHandlersOwnOrElseTheInformers(String period, boolean inherits) {
    CLUSTER.put("test", "a", "1");
    try (App app =
        start(Resyncing.class, "every=20ms", "informers.watch.configmaps.resync=" + period)) {
      List<String> calls = app.getBean(Resyncing.class).calls;
      eventually(() -> assertThat(Collections.frequency(calls, "own RESYNC")).isGreaterThan(10));
      eventually(() -> assertThat(calls.contains("inherited RESYNC")).isEqualTo(inherits));
      assertThat(calls).contains("off ADDED").doesNotContain("off RESYNC");
    }
  }

  static class Failing extends Noting {
    @InformerHandler(maxAttempts = 3)
    void changed(InformerEvent<ConfigMap> event) throws IOException {
      calls.add("attempt " + event.attempt());
      throw new IOException("failing on purpose");
    }
  }

  @Test
  void checkedExceptionIsRetriedAndLoggedAsItself() {
    CLUSTER.put("test", "a", "private");
    try (Logs logs = new Logs();
        App app = start(Failing.class)) {
      eventually(
          () ->
              assertThat(app.informer("configmaps").status().handlers().get(0).givenUp())
                  .isEqualTo(1));
      assertThat(app.getBean(Failing.class).calls)
          .containsExactly("attempt 1", "attempt 2", "attempt 3");
      assertThat(logs.with("Failing.changed' of informer 'configmaps' failed on ADDED of 'test/a'"))
          .hasSize(3)
          .allMatch(line -> line.contains("IOException") && !line.contains("Undeclared"));
      assertThat(logs.with("private")).isEmpty();
    }
  }

  static class Placed {
    final CompletableFuture<Thread> thread = new CompletableFuture<>();
    volatile ClassLoader loader;

    @InformerHandler
    void all(List<ConfigMap> all) {
      loader = Thread.currentThread().getContextClassLoader();
      thread.complete(Thread.currentThread());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void runsOnANamedThreadWithTheApplicationsClassLoaderWhichEndsWhenIdle(boolean virtual) {
    try (App app =
        new App(
            CLUSTER.connection(),
            "informers.watch.configmaps=",
            "spring.threads.virtual.enabled=" + virtual)) {
      app.setClassLoader(new URLClassLoader(new URL[0], getClass().getClassLoader()));
      Placed bean = app.with(Placed.class).getBean(Placed.class);
      Thread thread = Waits.join(bean.thread);
      assertThat(thread.getName()).startsWith("informer-handler-");
      assertThat(bean.loader).isSameAs(app.getClassLoader());
      assertThat(thread.getClass().getSimpleName().equals("VirtualThread"))
          .isEqualTo(virtual && Runtime.version().feature() >= 21);
      eventually(() -> assertThat(thread.isAlive()).isFalse());
    }
  }

  static class Proxied extends Noting {
    @InformerHandler
    void all(List<ConfigMap> all) {
      calls.add("target");
    }
  }

  static class Hidden {
    @InformerHandler
    private void all(List<ConfigMap> all) {}
  }

  private static App withProxyOf(Class<?> type, List<String> advised) {
    App app = new App(CLUSTER.connection(), "informers.watch.configmaps=");
    app.getBeanFactory()
        .addBeanPostProcessor(
            new BeanPostProcessor() {
              @Override
              public Object postProcessAfterInitialization(Object bean, String name) {
                ProxyFactory proxy = new ProxyFactory(bean);
                proxy.addAdvice(
                    (MethodInterceptor)
                        call -> {
                          advised.add(call.getMethod().getName());
                          return call.proceed();
                        });
                return type.isInstance(bean) ? proxy.getProxy() : bean;
              }
            });
    return app.with(type);
  }

  @Test
  void callsGoThroughTheProxy() {
    List<String> advised = new CopyOnWriteArrayList<>();
    try (App app = withProxyOf(Proxied.class, advised)) {
      app.getBean(Proxied.class).await("target");
      assertThat(advised).contains("all");
    }
    assertThatThrownBy(() -> withProxyOf(Hidden.class, advised))
        .hasMessageContainingAll("Hidden.all", "private or final");
  }

  static class Bare {
    @InformerHandler
    void m(ConfigMap one) {}
  }

  static class TwoParameters {
    @InformerHandler
    void m(ConfigMap a, ConfigMap b) {}
  }

  static class NoResource {
    @InformerHandler
    void m(String text) {}
  }

  static class Undeclared {
    @InformerHandler
    void m(List<Widget> all) {}
  }

  static class Ambiguous {
    @InformerHandler
    void m(List<Pod> all) {}
  }

  static class Misspelt {
    @InformerHandler("confgmaps")
    void m(List<ConfigMap> all) {}
  }

  static class WrongType {
    @InformerHandler("pods")
    void m(List<ConfigMap> all) {}
  }

  static class SetWithOn {
    @InformerHandler(on = EventType.ADDED)
    void m(List<ConfigMap> all) {}
  }

  static class BadPeriod {
    @InformerHandler(resync = "often")
    void m(List<ConfigMap> all) {}
  }

  static class NoWorkers {
    @InformerHandler(concurrency = 0)
    void m(InformerEvent<ConfigMap> event) {}
  }

  static class UnheardResync {
    @InformerHandler(on = EventType.ADDED, resync = "1m")
    void m(ConfigMap one) {}
  }

  static class Asynchronous {
    @Async
    @InformerHandler
    void m(List<ConfigMap> all) {}
  }

  static class DeferredReconciler {
    @InformerReconciler(leaderOnly = false)
    CompletableFuture<Void> m(ConfigMap one) {
      return new CompletableFuture<>();
    }
  }

  /** As Kotlin compiles a suspend function. */
  static class SuspendingReconciler {
    @InformerReconciler(leaderOnly = false)
    Object m(ConfigMap one, Continuation<Unit> rest) {
      return Unit.INSTANCE;
    }
  }

  @org.springframework.context.annotation.Scope("prototype")
  static class Prototype {
    @InformerHandler
    void m(List<ConfigMap> all) {}
  }

  static class NoLease {
    @InformerHandler(leaderOnly = true)
    void m(List<ConfigMap> all) {}
  }

  static class NumericIndex {
    @InformerIndex
    int m(ConfigMap one) {
      return 1;
    }
  }

  static class TakenIndex {
    @InformerIndex("owner")
    String m(ConfigMap one) {
      return "";
    }
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of(Bare.class, "on = {ADDED, UPDATED}"),
        Arguments.of(TwoParameters.class, "exactly one"),
        Arguments.of(NoResource.class, "InformerEvent<Pod>, Pod or List<Pod>"),
        Arguments.of(Undeclared.class, "    widgets:\n      type: " + Widget.class.getName()),
        Arguments.of(Ambiguous.class, "Several informers hold Pod"),
        Arguments.of(Misspelt.class, "Did you mean 'configmaps'?"),
        Arguments.of(WrongType.class, "informer 'pods' holds"),
        Arguments.of(SetWithOn.class, "Remove them"),
        Arguments.of(BadPeriod.class, "resync: 'often' is not a duration"),
        Arguments.of(NoWorkers.class, "at least 1"),
        Arguments.of(UnheardResync.class, "Add RESYNC"),
        Arguments.of(Asynchronous.class, "Remove @Async"),
        Arguments.of(DeferredReconciler.class, "could not be tracked"),
        Arguments.of(SuspendingReconciler.class, "could not be tracked"),
        Arguments.of(Prototype.class, "not a singleton"),
        Arguments.of(NoLease.class, "informers.leader-election.lease"),
        Arguments.of(NumericIndex.class, "return String"),
        Arguments.of(TakenIndex.class, "already has an index 'owner'"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void methodThatCannotWorkStopsStartUpWithItsNameAndTheCure(Class<?> bean, String cure) {
    assertThatThrownBy(
            () -> start(bean, "informers.watch.pods=", "informers.watch.more.resource=pods"))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContainingAll(bean.getName() + ".m: ", cure);
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void bootShowsAMistakeAsAFailureAnalysis(CapturedOutput output) {
    assertThatThrownBy(() -> new WebApp(CLUSTER.connection(), List.of(), "informers.watch.podz="))
        .hasStackTraceContaining("podz");
    assertThat(output)
        .contains(
            "APPLICATION FAILED TO START", "informers.watch.podz.resource", "Did you mean 'pods'?");
  }

  record NeedsSecrets(Informer<Secret> secrets) {}

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void injectingAnUndeclaredInformerShowsHowToDeclareIt(CapturedOutput output) {
    assertThatThrownBy(
            () ->
                new WebApp(
                    CLUSTER.connection(), List.of(NeedsSecrets.class), "informers.watch.pods="))
        .hasStackTraceContaining("Secret");
    assertThat(output)
        .contains(
            "no declared informer fits", "    secrets:\n      type: " + Secret.class.getName());
  }

  @Test
  void fabric8HandlerIsSubscribedThroughOneCall() {
    List<String> calls = new CopyOnWriteArrayList<>();
    ResourceEventHandler<ConfigMap> old =
        new ResourceEventHandler<>() {
          @Override
          public void onAdd(ConfigMap added) {
            calls.add("add " + added.getData());
          }

          @Override
          public void onUpdate(ConfigMap before, ConfigMap after) {
            calls.add("update " + before.getData() + after.getData());
          }

          @Override
          public void onDelete(ConfigMap deleted, boolean unknown) {
            calls.add("delete " + deleted.getData() + unknown);
          }
        };
    try (App migrated =
        App.start(CLUSTER.connection(), "informers.watch.configmaps.resync=200ms")) {
      Waits.join(
          migrated
              .<ConfigMap>informer("configmaps")
              .subscribe(InformerListener.adapt(old))
              .whenCaughtUp());
      CLUSTER.put("test", "a", "1");
      eventually(() -> assertThat(calls).startsWith("add {value=1}", "update {value=1}{value=1}"));
      CLUSTER.put("test", "a", "2");
      eventually(() -> assertThat(calls).contains("update {value=1}{value=2}"));
      CLUSTER.client.configMaps().withName("a").delete();
      eventually(() -> assertThat(calls).endsWith("delete {value=2}false"));
    }
  }
}
