package io.github.kubeinformer.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.Pod;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.Readiness;
import io.github.kubeinformer.internal.store.FieldPath;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

class SettingsTest {

  private static final String CLEAN =
      """
      informers:
        watch:
          my-pods:
            resource: pods
            namespaces: [a, b]
            label-selector: app=cart,tier!=db
            metadata-only: true
            resync: 10m
            indexes:
              app: metadata.labels.app
      """;

  static StandardEnvironment environment(String yaml, Map<String, Object> variables) {
    StandardEnvironment environment = new StandardEnvironment();
    String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    environment
        .getPropertySources()
        .replace(name, new SystemEnvironmentPropertySource(name, variables));
    PropertySourceLoader loader =
        yaml.matches("(?s)[^:]*=.*")
            ? new PropertiesPropertySourceLoader()
            : new YamlPropertySourceLoader();
    assertThatCode(
            () ->
                loader
                    .load("file", new ByteArrayResource(yaml.getBytes(UTF_8)))
                    .forEach(environment.getPropertySources()::addLast))
        .doesNotThrowAnyException();
    return environment;
  }

  private static List<Definition> read(String text) {
    return Settings.read(environment(text, Map.of())).informers();
  }

  private static Definition entry(String keys) {
    return read("informers.watch.pods: {" + keys + "}").get(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "informers.watch.my-pods: {resource: Pod, namespaces: 'b, a', labelSelector: ' tier != db ,"
            + " app==cart', metadataOnly: yes, resync: PT10M, indexes: {app:"
            + " '{.metadata.labels.app}'}}",
        "informers.watch.my-pods: {resource: ' PODS ', namespaces: [' a', b, a], label_selector:"
            + " [app=cart, 'tier notin (db)'], metadata-only: 'TRUE', resync: 600s, field-selector:"
            + " '${unset:}', relist: off, indexes.app: metadata.labels.app}",
        "informers.watch.my-pods.resource = po \r\n"
            + "informers.watch.my-pods.namespaces[0]=a\r\n"
            + "informers.watch.myPods.namespaces[1]=b\r\n"
            + "informers.watch.my-pods.label-selector=app=cart,tier!=db\r\n"
            + "informers.watch.my-pods.metadata-only=true \r\n"
            + "informers.watch.my-pods.resync=10 m\r\n"
            + "informers.watch.my-pods.indexes.app=metadata.labels.app\r\n",
        "\uFEFF" + CLEAN
      })
  void spellingMakesNoDifference(String text) {
    assertThat(read(text)).isEqualTo(read(CLEAN));
  }

  @Test
  void environmentVariablesGiveTheSameResult() {
    Map<String, Object> variables =
        Map.of(
            "INFORMERS_WATCH_MY_PODS_RESOURCE", "pods",
            "INFORMERS_WATCH_MY_PODS_NAMESPACES", "a,b",
            "INFORMERS_WATCH_MY_PODS_LABEL_SELECTOR", "app=cart,tier!=db",
            "INFORMERS_WATCH_MY_PODS_METADATAONLY", "true",
            "INFORMERS_WATCH_MY_PODS_RESYNC", "10m",
            "INFORMERS_WATCH_MY_PODS_INDEXES_APP", "metadata.labels.app",
            "INFORMERS_PORT", "tcp://10.0.0.1:80");
    assertThat(Settings.read(environment("", variables)).informers()).isEqualTo(read(CLEAN));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INFORMERS_WATCH_MYPODS_NAMESPACES",
        "INFORMERS_WATCH_MY_PODS_NAMESPACES",
        "INFORMERS_WATCH_MY_PODS_NAMESPACES_0"
      })
  void environmentVariableOverridesAnEntryAndAddsNoTwin(String variable) {
    assertThat(Settings.read(environment(CLEAN, Map.of(variable, "c"))).informers())
        .isEqualTo(read(CLEAN.replace("[a, b]", "c")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "informers.watch.pods: {}",
        "informers:\n  watch:\n    pods:\n",
        "informers.watch.pods="
      })
  void nameAloneIsEnough(String text) {
    Definition pods = read(text).get(0);
    assertThat(pods.type()).isEqualTo(Pod.class);
    assertThat(pods.coverage().scope()).isEqualTo(new Scope.Own());
    assertThat(pods.readiness()).isEqualTo(Readiness.SYNCED);
    assertThat(List.of(pods.staleAfter(), pods.resync(), pods.relist()))
        .containsExactly(Duration.ofMinutes(2), Duration.ZERO, Duration.ZERO);
  }

  @Test
  void defaultsApplyUntilAnEntryReplacesThem() {
    List<Definition> all =
        read(
            """
            informers:
              defaults: {namespaces: a, resync: 1m, relist: 1h, readiness: fresh, stale-after: 5s}
              watch:
                pods: {}
                nodes: {}
                secrets: {all-namespaces: true, resync: 0, readiness: IGNORE}
            """);
    assertThat(all)
        .extracting(
            Definition::name,
            one -> one.coverage().scope(),
            Definition::resync,
            Definition::readiness)
        .containsExactly(
            tuple("pods", Scope.fixed(List.of("a")), Duration.ofMinutes(1), Readiness.FRESH),
            tuple("nodes", Scope.fixed(List.of("a")), Duration.ofMinutes(1), Readiness.FRESH),
            tuple("secrets", new Scope.All(), Duration.ZERO, Readiness.IGNORE));
    assertThat(all)
        .allMatch(one -> one.relist().toHours() == 1 && one.staleAfter().toSeconds() == 5);
  }

  @ParameterizedTest
  @CsvSource({
    "deploy, apps.Deployment, deployments.v1.apps",
    "Deployments.apps, apps.Deployment, deployments.v1.apps",
    "config-maps, model.ConfigMap, configmaps.v1",
    "events, model.Event, events.v1",
    "events.events.k8s.io, v1.Event, events.v1.events.k8s.io",
    "hpa, v2.HorizontalPodAutoscaler, horizontalpodautoscalers.v2.autoscaling",
    "hpa.v1.autoscaling, v1.HorizontalPodAutoscaler, horizontalpodautoscalers.v1.autoscaling",
    "widgets.acme.com, GenericKubernetesResource, widgets.acme.com",
    "widgets.v1beta1.acme.com, GenericKubernetesResource, widgets.v1beta1.acme.com"
  })
  void resourceIsNamedAsKubectlTakesIt(String text, String model, String name) {
    Definition definition = entry("resource: " + text);
    assertThat(definition.type().getName()).endsWith(model);
    assertThat(definition.resource().name()).hasToString(name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          label-selecter: a=b                      | pods.label-selecter is not a setting | Did you mean 'label-selector'?
          namespace: a                             | pods.namespace is not a setting      | Did you mean 'namespaces'?
          resource: podz                           | pods.resource: There is no built-in  | Did you mean 'pods'?
          resource: deploymnets.apps               | pods.resource                        | Did you mean 'deployments.apps'?
          resource: widgets                        | 'widgets'                            | with its group
          resource: pods/../secrets                | is not a resource's name             | as kubectl does
          type: com.acme.Missing                   | pods.type: There is no class         | with its package
          type: java.lang.String                   | is not a model class                 | implements
          type: a.B, resource: pods                | are both set                         | Keep one
          label-selector: 'a in b'                 | pods.label-selector: 'a in b'        | as kubectl takes it
          label-selector: 'app: cart'              | pods.label-selector                  | app=cart
          label-selector: 'a=${unset}'             | pods.label-selector                  | as kubectl takes it
          label-selector: {app: cart}              | is written as a map                  | label-selector: "app=cart"
          label-selector: {matchLabels: {a: b}}    | is written as a map                  | label-selector: "a=b"
          field-selector: status.phase             | pods.field-selector                  | status.phase!=Running
          field-selector: 'spec.nodeName=${unset}' | pods.field-selector                  | each placeholder
          resync: 30                               | pods.resync: '30' has no unit        | 30s
          resync: soon                             | is not a duration                    | 10m
          relist: -5m                              | pods.relist                          | 10m
          readiness: always                        | pods.readiness                       | synced, handled, fresh or ignore
          optional: ture                           | pods.optional                        | true or false
          namespaces: '*'                          | pods.namespaces                      | all-namespaces: true
          namespaces: a b                          | 'a b' is not a namespace             | each name by itself
          namespaces: ','                          | ',' is not a namespace               | each name by itself
          namespaces: a, all-namespaces: true      | contradict each other                | Keep one
          resource: nodes, namespaces: a           | nodes is cluster-scoped              | Remove namespaces
          indexes: {node: 'spec..x'}               | pods.indexes.node                    | spec.nodeName
          indexes: {owner: spec.x}                 | exists already                       | another name
          indexes: [spec.x]                        | is a map                             | node: spec.nodeName
          metadata-only: true, indexes.n: spec.x   | metadata-only informer has no        | under metadata
          """)
  void mistakeInAnEntryNamesTheSettingAndTheCure(String keys, String description, String cure) {
    assertMistake("informers.watch.pods: {" + keys + "}", description, cure);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          informers.wacth.pods: {}                      | informers.wacth.pods is not a setting | Did you mean 'watch'?
          informers.watch: [pods]                       | is a map                              | pods:
          informers.watch.pods: true                    | takes keys                            | {}
          informers.watch.peers: {}                     | the informer's name stands for it     | as kubectl does
          informers.watch.widgets.acme.com: {}          | is not a setting                      | choose a plain name
          informers.defaults.label-selector: a          | informers.defaults.label-selector     | The keys there are
          informers.startup-timeout: 30                 | informers.startup-timeout             | 30s
          informers.longest-watch: 2s                   | informers.longest-watch: A watch must | 20s or 5m
          informers.leader-election.renew-deadline: 20s | cannot work together                  | lease-duration
          """)
  void mistakeElsewhereNamesTheSettingAndTheCure(String yaml, String description, String cure) {
    assertMistake(yaml, description, cure);
  }

  private static void assertMistake(String yaml, String description, String cure) {
    Throwable thrown = new IllegalStateException(catchThrowable(() -> read(yaml)));
    FailureAnalysis analysis = new ConfigurationFailureAnalyzer().analyze(thrown);
    assertThat(analysis).isNotNull();
    assertThat(analysis.getDescription()).contains(description);
    assertThat(analysis.getAction()).contains(cure);
  }

  @Test
  void namesKeepTheirFirstSpellingAndABlankValueSwitchesASettingOff() {
    String yaml =
        "informers.watch.myPods: {resource: pods, resync: 1m, names: 'a,,b,', indexes: {byNode:"
            + " spec.a, by_ip: spec.b, a.b: spec.c}}";
    Map<String, Object> variables =
        Map.of(
            "INFORMERS_WATCH_MY_PODS_RESYNC",
            " ",
            "INFORMERS_WATCH_MY_PODS_INDEXES_BY_NODE",
            "spec.d",
            "INFORMERS_WATCH_MY_PODS_INDEXES_BY_IP",
            "");
    Definition pods = Settings.read(environment(yaml, variables)).informers().get(0);
    assertThat(pods.name()).isEqualTo("myPods");
    assertThat(pods.resync()).isZero();
    assertThat(pods.filter().names()).containsExactly("a", "b");
    assertThat(pods.indexes())
        .containsExactly(
            Map.entry("byNode", FieldPath.parse("spec.d")),
            Map.entry("a.b", FieldPath.parse("spec.c")));
  }

  @Test
  void specCanSayAllThatTheSettingsCan() {
    InformerSpec<Pod> base = InformerSpec.of(Pod.class);
    InformerSpec<?> spec =
        base.named("pods")
            .inNamespacesMatching("team")
            .withLabelSelector("a=b")
            .withFieldSelector("spec.nodeName=n")
            .optional()
            .metadataOnly()
            .keepingManagedFields()
            .withResync(Duration.ofMinutes(1))
            .withRelist(Duration.ofHours(1))
            .withIndex("app", "metadata.labels.app");
    assertThat(Definition.of(spec))
        .isEqualTo(
            entry(
                "namespace-selector: team, label-selector: a=b, field-selector: spec.nodeName=n,"
                    + " optional: true, metadata-only: true, keep-managed-fields: true, resync: 1m,"
                    + " relist: 1h, indexes.app: metadata.labels.app, readiness: ignore,"
                    + " stale-after: 0"));
    assertThat(Definition.of(base))
        .as("the first spec is unchanged")
        .isEqualTo(Definition.of(InformerSpec.of(Pod.class)));
  }
}
