package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.util.ReflectionTestUtils.invokeMethod;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.test.AutoConfigureEmbeddedCluster;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslBundleRegistrar;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.boot.ssl.SslBundleRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.Order;
import org.springframework.core.io.DefaultResourceLoader;

/** Runs the code of the manual's recipes, as it stands on the page, on an embedded cluster. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RecipesTest {
  private static final Path PAGE = Path.of("../docs/recipes.md");
  private static final String POD =
      "{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: shop}, spec: {containers:"
          + " [{name: a, image: a}]}, status: {phase: %s}}";
  private static final String INGRESS =
      """
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: %1$s}
      spec:
        rules:
          - host: shop.example
            http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: %1$s, port: {number: 80}}}}]}
      """;
  private static final String SERVICE =
      "{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {clusterIP: %s}}";
  private static final String JOB =
      "apiVersion: batch/v1\nkind: Job\nmetadata: {name: %s, labels: {app: runner}}";
  private static final String FLAGS =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: flags}, data: {a: '%s', b: '%s'}}";

  @TempDir static Path folder;
  @AutoClose private static URLClassLoader recipes;

  private ConfigurableApplicationContext app;
  private EmbeddedCluster cluster;

  @EnableAutoConfiguration
  @AutoConfigureEmbeddedCluster
  static class Application {}

  @BeforeAll
  static void compile() throws IOException {
    assertThat(ManualTest.compile(List.of(PAGE), folder))
        .as("recipes that this class runs")
        .isEqualTo(7);
    Files.writeString(
        folder.resolve("recipes.yaml"),
        ManualTest.find("(?s)```yaml\n(.*?)```", PAGE).get(0).group(1));
    recipes =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, RecipesTest.class.getClassLoader());
  }

  @AfterEach
  void stop() {
    app.close();
  }

  private void start(WebApplicationType web, Class<?>... beans) {
    start(web, new SpringApplicationBuilder(new DefaultResourceLoader(recipes), beans));
  }

  private void start(WebApplicationType web, SpringApplicationBuilder builder) {
    app =
        builder
            .sources(Application.class)
            .web(web)
            .properties(
                "spring.config.location=" + folder.resolve("recipes.yaml").toUri(),
                "server.port=0",
                "server.address=127.0.0.1",
                "informers.client.namespace=shop",
                "informer-test.real-server=false")
            .run();
    cluster = app.getBean(EmbeddedCluster.class);
    cluster.awaitIdle();
  }

  private static Class<?> recipe(int block, String name) throws ClassNotFoundException {
    return recipes.loadClass("recipesmd" + block + "." + name);
  }

  @Test
  void routingTableCountsJobsFlagsAndAStreamInMvc() throws Exception {
    start(
        WebApplicationType.SERVLET,
        recipe(1, "Router"),
        recipe(2, "PodCounts"),
        recipe(3, "PodEvents"),
        recipe(5, "JobRunner"),
        recipe(6, "Flags"));

    assertFlags(app.getBean(recipe(6, "Flags")));
    assertRoutes(app.getBean(recipe(1, "Router")));
    assertRunsJobs(app.getBean(recipe(5, "JobRunner")));
    assertStreams();
    MeterRegistry meters = app.getBean(MeterRegistry.class);
    assertThat(List.of("Running", "Pending", "Failed"))
        .map(phase -> meters.get("pods").tag("phase", phase).gauge().value())
        .containsExactly(1.0, 1.0, 0.0);
    cluster.assertNothingFailing();
  }

  private void assertFlags(Object flags) {
    Supplier<List<Boolean>> states =
        () -> Stream.of("a", "b").<Boolean>map(it -> invokeMethod(flags, "isOn", it)).toList();
    assertThat(states.get()).containsExactly(false, false);
    HasMetadata configMap = cluster.applyManifest(FLAGS.formatted("true", "false")).get(0);
    assertThat(states.get()).containsExactly(true, false);
    cluster.applyManifest(FLAGS.formatted("false", "ture"));
    assertThat(states.get()).containsExactly(true, false);
    assertThatThrownBy(cluster::assertNothingFailing).hasMessageContaining("shop/flags");
    cluster.applyManifest(FLAGS.formatted("false", "true"));
    assertThat(states.get()).containsExactly(false, true);
    cluster.delete(configMap);
    assertThat(states.get()).containsExactly(false, false);
  }

  private void assertRoutes(Object router) {
    Supplier<String> address = () -> invokeMethod(router, "addressOf", "shop.example", "/");
    HasMetadata older = cluster.applyManifest(INGRESS.formatted("a")).get(0);
    cluster.applyManifest(INGRESS.formatted("b"));
    assertThat(address.get()).isNull();
    HasMetadata service = cluster.applyManifest(SERVICE.formatted("b", "192.0.2.2")).get(0);
    cluster.applyManifest(SERVICE.formatted("a", "192.0.2.1"));
    assertThat(address.get()).isEqualTo("192.0.2.1");
    cluster.delete(older);
    assertThat(address.get()).isEqualTo("192.0.2.2");
    cluster.delete(service);
    assertThat(address.get()).isNull();
  }

  private void assertRunsJobs(Object runner) {
    List<Job> jobs =
        Stream.of("completes", "fails", "deleted", "hangs")
            .map(
                name ->
                    cluster
                        .client()
                        .getKubernetesSerialization()
                        .unmarshal(JOB.formatted(name), Job.class))
            .toList();
    List<CompletableFuture<?>> results =
        jobs.stream().<CompletableFuture<?>>map(job -> invokeMethod(runner, "run", job)).toList();

    finish(jobs.get(0), "Complete");
    finish(jobs.get(1), "Failed");
    jobs.subList(0, 3).forEach(cluster::delete);
    cluster.advance(Duration.ofHours(1));

    assertThat(results)
        .map(result -> String.valueOf(result.getNow(null)))
        .containsExactly("SUCCEEDED", "FAILED", "FAILED", "UNKNOWN");
  }

  private void finish(Job job, String condition) {
    job.setStatus(
        new JobStatusBuilder()
            .addNewCondition()
            .withType(condition)
            .withStatus("True")
            .endCondition()
            .build());
    cluster.apply(job);
  }

  private void assertStreams() throws Exception {
    cluster.applyManifest(POD.formatted("cart", "Running"));
    Iterator<String> events = DefaultRunTest.events(app, "/pods");
    assertThat(List.of(events.next(), events.next()))
        .isEqualTo(
            ManualTest.find("(?m)^data:(.*)", PAGE).stream().map(it -> it.group(1)).toList());
    cluster.applyManifest(POD.formatted("new", "Pending"));
    assertThat(events.next()).contains("PUT", "new", "Pending");
  }

  @ParameterizedTest
  @CsvSource({"3,PodEvents", "4,NamedPodEvents"})
  void streamInWebFlux(int block, String controller) throws Exception {
    start(
        WebApplicationType.REACTIVE,
        NettyReactiveWebServerFactory.class,
        recipe(block, controller));

    assertStreams();
    assertBrowsersThatReadNothingCostNoThreadAndNoMeter(block == 4 ? 1000 : 10);
  }

  /** Stores the first certificate before the recipe, which needs it to start the web server. */
  @Order(0)
  record FirstCertificate(KubernetesClient client) implements SslBundleRegistrar {
    @Override
    public void registerBundles(SslBundleRegistry bundles) {
      client.resource(TlsSecrets.FIRST).create();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SERVLET", "REACTIVE"})
  void serverFollowsTheCertificateAndKeepsTheLastGoodOne(WebApplicationType web) throws Exception {
    var builder =
        new SpringApplicationBuilder(new DefaultResourceLoader(recipes), FirstCertificate.class)
            .sources(recipe(7, "ShopCertificate"))
            .properties("server.ssl.bundle=shop");
    if (web == WebApplicationType.REACTIVE) {
      builder.sources(NettyReactiveWebServerFactory.class);
    }
    start(web, builder);
    int port = app.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    assertThat(TlsSecrets.servedAt(port)).isEqualTo("CN=first");

    cluster.apply(TlsSecrets.SECOND);
    assertThat(TlsSecrets.servedAt(port)).isEqualTo("CN=second");
    cluster.assertNothingFailing();

    cluster.apply(TlsSecrets.FIRST.edit().addToData("tls.key", "YnJva2Vu").build());
    assertThatThrownBy(cluster::assertNothingFailing).hasMessageContaining("shop/shop-tls");
    assertThat(TlsSecrets.servedAt(port)).isEqualTo("CN=second");

    cluster.delete(TlsSecrets.SECOND);
    assertThat(TlsSecrets.servedAt(port)).isEqualTo("CN=second");
  }

  private void assertBrowsersThatReadNothingCostNoThreadAndNoMeter(int count) throws IOException {
    int port = app.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    int threads = Thread.activeCount();
    int meters = app.getBean(MeterRegistry.class).getMeters().size();
    List<Socket> browsers = new ArrayList<>();
    try {
      for (int i = 0; i < count; i++) {
        Socket browser = new Socket(InetAddress.getLoopbackAddress(), port);
        browsers.add(browser);
        browser
            .getOutputStream()
            .write("GET /pods HTTP/1.1\r\nHost: test\r\n\r\n".getBytes(StandardCharsets.UTF_8));
        assertThat(browser.getInputStream().read()).isEqualTo('H');
      }
      assertThat(Thread.activeCount()).isLessThan(threads + 100);
      assertThat(app.getBean(MeterRegistry.class).getMeters()).hasSizeLessThan(meters + 10);
    } finally {
      for (Socket browser : browsers) {
        browser.close();
      }
    }
  }
}
