package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.MockCluster;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Widget;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.util.ClassUtils;

@Patient
class BeansTest {

  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  record ByType(
      Informer<Pod> anyName,
      Informer<Widget> custom,
      Informer<PartialObjectMetadata> hollow,
      Informer<GenericKubernetesResource> generic) {}

  record ByName(Informer<ConfigMap> cartConfig, @Qualifier("other") Informer<ConfigMap> second) {}

  @Test
  void eachEntryIsOneBeanThatInjectsByGenericTypeOrName() {
    try (App app =
        new App(
                CLUSTER.connection(),
                "informers.watch.pods=",
                "informers.watch.widgets.type=" + Widget.class.getName(),
                "informers.watch.secrets.metadata-only=true",
                "informers.watch.gadgets.resource=gadgets.acme.test",
                "informers.watch.cart-config.resource=configmaps",
                "informers.watch.other.resource=configmaps")
            .with(ByType.class, ByName.class)) {
      assertThat(app.getBean(ByType.class))
          .isEqualTo(
              new ByType(
                  app.synced("pods"),
                  app.synced("widgets"),
                  app.synced("secrets"),
                  app.synced("gadgets")));
      assertThat(app.getBean(ByName.class))
          .isEqualTo(new ByName(app.informer("cart-config"), app.informer("other")));
      assertThat(app.getBean("pods")).isNotInstanceOf(AutoCloseable.class);
    }
  }

  @Test
  void switchedOffThereIsNoInformerAndNoClient() {
    try (App app =
        App.start(CLUSTER.connection(), "informers.enabled=false", "informers.watch.pods=")) {
      assertThat(Stream.of(Informer.class, Informers.class, KubernetesClient.class))
          .allSatisfy(type -> assertThat(app.getBeanNamesForType(type)).isEmpty());
    }
    assertThatThrownBy(() -> App.start(CLUSTER.connection(), "informers.enabled=ture"))
        .hasStackTraceContaining("informers.enabled: 'ture'");
  }

  @Test
  void applicationsOwnClientIsUsedAndLeftOpen() {
    CLUSTER.put("test", "a", "1");
    try (App app = new App(List.of(), "informers.watch.configmaps=")) {
      app.getBeanFactory().registerSingleton("mine", CLUSTER.client);
      assertThat(app.with().synced("configmaps").keys()).hasSize(1);
      assertThat(app.getBeanNamesForType(KubernetesClient.class)).containsExactly("mine");
    }
    assertThat(CLUSTER.client.configMaps().list().getItems()).hasSize(1);
  }

  static class Early {
    final int found;

    Early(Informer<ConfigMap> informer) {
      assertThatThrownBy(informer::list).isInstanceOf(InformerNotSyncedException.class);
      Waits.join(informer.whenSynced());
      found = informer.list().size();
    }
  }

  @Test
  void beanCanWaitForTheSyncWhileItIsBeingCreated() {
    CLUSTER.put("test", "a", "1");
    try (App app = new App(CLUSTER.connection(), "informers.watch.configmaps=").with(Early.class)) {
      assertThat(app.getBean(Early.class).found).isEqualTo(1);
    }
  }

  private static final List<String> HEARD = new CopyOnWriteArrayList<>();

  record Namesake(
      Informer<Pod> byType,
      @Qualifier("configmaps") Informer<ConfigMap> byName,
      @Qualifier("cartConfig") Informer<ConfigMap> byCamelCase) {
    @InformerHandler("configmaps")
    void changed(InformerEvent<ConfigMap> event) {
      HEARD.add(event.key().name());
    }
  }

  @Test
  void beanKeepsItsNameAndTheInformerOfThatNameIsStillFound() {
    CLUSTER.put("test", "a", "1");
    try (App app =
        new App(
            CLUSTER.connection(),
            "informers.watch.pods=",
            "informers.watch.configmaps=",
            "informers.watch.cart-config.resource=configmaps")) {
      app.setAllowBeanDefinitionOverriding(false);
      app.registerBean("pods", Namesake.class);
      app.registerBean("cartConfig", Object.class);
      app.getBeanFactory().registerSingleton("configmaps", "mine");

      Namesake bean = app.with().getBean("pods", Namesake.class);

      assertThat(app.getBean("configmaps")).isEqualTo("mine");
      assertThat(List.of(bean.byType(), bean.byName(), bean.byCamelCase()))
          .map(informer -> informer.status().name())
          .containsExactly("pods", "configmaps", "cart-config");
      assertThat(app.getBeanNamesForType(Informer.class))
          .containsExactlyInAnyOrder(
              "informers.watch.pods", "informers.watch.configmaps", "cart-config");
      eventually(() -> assertThat(HEARD).contains("a"));
    }
  }

  @Test
  void everythingButHealthWorksWithoutActuatorMicrometerOrAWebServerAndTheJvmStaysAlive()
      throws Exception {
    List<String> arguments = CLUSTER.connection().stream().map(setting -> "--" + setting).toList();
    Predicate<String> lean =
        jar ->
            !jar.matches(
                ".*(actuator|health|micrometer-(core|metrics|jakarta|registry)|boot-micrometer|tomcat|spring-web|boot-web|servlet|boot-http).*");
    try (Jvm jvm = new Jvm(Plain.class, "64m", arguments, lean)) {
      eventually(() -> assertThat(jvm.output()).contains("main has ended"));
      throughout(Duration.ofSeconds(6), () -> assertThat(jvm.process.isAlive()).isTrue());
      CLUSTER.put("test", "late", "1");
      eventually(() -> assertThat(jvm.output()).contains("heard ADDED test/late"));
    }
  }

  @EnableAutoConfiguration
  static class Plain {
    public static void main(String[] arguments) {
      assertThat(ClassUtils.isPresent("org.springframework.boot.health.contributor.Health", null))
          .isFalse();
      new SpringApplicationBuilder(Plain.class)
          .properties("informers.watch.configmaps=")
          .run(arguments);
      System.out.println("main has ended");
    }

    @InformerHandler
    void changed(InformerEvent<ConfigMap> event) {
      System.out.println("heard " + event);
    }
  }
}
