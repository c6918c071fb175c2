package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.awaitProblem;
import static io.github.kubeinformer.testing.Waits.awaitState;
import static io.github.kubeinformer.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.api.model.ComponentStatus;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceConversionBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What is served is found, and what fails is blamed on its real cause. */
@SideBySide
@Patient
class DiagnosisIT {

  private static final HttpServer AUTHORIZER = authorizer();

  @RegisterExtension
  static final RealCluster CLUSTER =
      new RealCluster(
          "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
          "--feature-gates=MutatingAdmissionPolicy=true",
          "--authorization-mode=Webhook",
          "--authorization-webhook-version=v1",
          "--authorization-webhook-cache-unauthorized-ttl=0",
          "--authorization-webhook-config-file=" + authorizerConfig());

  private final String ns = CLUSTER.namespace();

  /** Beside RBAC, it allows whatever selects the label "mine". */
  private static HttpServer authorizer() {
    try {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.createContext(
          "/",
          exchange -> {
            JsonNode selector =
                Wire.MAPPER
                    .readTree(exchange.getRequestBody())
                    .at("/spec/resourceAttributes/labelSelector");
            exchange.sendResponseHeaders(200, 0);
            exchange
                .getResponseBody()
                .write(
                    Wire.json(
                            "{'apiVersion':'authorization.k8s.io/v1','kind':'SubjectAccessReview','status':{'allowed':%b}}",
                            selector.toString().contains("\"mine\""))
                        .getBytes(UTF_8));
            exchange.close();
          });
      server.start();
      return server;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static Path authorizerConfig() {
    try {
      Path file = Files.createTempFile("authorizer", ".yaml");
      file.toFile().deleteOnExit();
      return Files.writeString(
          file,
          """
          current-context: c
          clusters: [{name: c, cluster: {server: "http://127.0.0.1:%d"}}]
          contexts: [{name: c, context: {cluster: c}}]
          """
              .formatted(AUTHORIZER.getAddress().getPort()));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @AfterAll
  static void stopAuthorizer() {
    AUTHORIZER.stop(0);
  }

  private GenericKubernetesResource thing(String apiVersion) {
    return new GenericKubernetesResourceBuilder()
        .withApiVersion(apiVersion)
        .withKind("Thing")
        .withNewMetadata()
        .withNamespace(ns)
        .withName("a")
        .endMetadata()
        .build();
  }

  @ParameterizedTest
  @CsvSource({
    "things.v2.groups.test, v2.groups.test, v1",
    "things.v1.v2.versions.test, v2.versions.test, v1",
    "things.v3.test, v3.test, v1",
    "things.v1api20200601.azure.test, azure.test, v1api20200601",
    "th.short.test, short.test, v1"
  })
  void servedResourceIsFoundByAnyNameThatKubectlTakes(String name, String group, String version) {
    CustomResourceDefinition crd = (CustomResourceDefinition) Samples.crd("Thing", group, version);
    crd.getSpec().getNames().setShortNames(List.of("th"));
    CLUSTER.install(crd, thing(group + "/" + version));

    try (App app = App.start(CLUSTER.connection(ns), "informers.watch.things.resource=" + name)) {
      assertThat(app.synced("things").keys()).hasSize(1);
    }
  }

  @Test
  void builtInKindThatIsServedOnlyAtABetaVersionIsFollowedThere() {
    try (App app =
        App.start(CLUSTER.connection(ns), "informers.watch.mutatingadmissionpolicies=")) {
      Informer<HasMetadata> informer = app.synced("mutatingadmissionpolicies");
      CLUSTER.post(
          "/apis/admissionregistration.k8s.io/v1beta1/mutatingadmissionpolicies",
          Wire.json(
              "{'metadata':{'name':'a'},'spec':{'reinvocationPolicy':'Never','matchConstraints':{'resourceRules':[{'apiGroups':['none.test'],'apiVersions':['v1'],'resources':['none'],'operations':['CREATE']}]},'mutations':[{'patchType':'JSONPatch','jsonPatch':{'expression':'[JSONPatch{}]'}}]}}"));

      eventually(
          () ->
              assertThat(informer.get(null, "a").map(HasMetadata::getApiVersion))
                  .contains("admissionregistration.k8s.io/v1beta1"));
      assertThat(app.states("mutatingadmissionpolicies")).containsExactly(InformerState.SYNCED);
    }
  }

  @Test
  void versionThatIsNotServedIsNamedBesideThoseThatAre() {
    try (App app =
        App.start(CLUSTER.connection(ns), "informers.watch.old.resource=cronjobs.v1beta1.batch")) {
      assertThat(awaitProblem(app.informer("old"), "does not serve").cure())
          .contains("served at v1");
    }
  }

  @Test
  void conversionWebhookThatIsDownIsNamed() throws IOException {
    CustomResourceDefinition crd =
        (CustomResourceDefinition) Samples.crd("Thing", "converted.test", "v2", "v1");
    CLUSTER.install(crd, thing("converted.test/v1"));
    try (Relay webhook = new Relay(0)) {
      webhook.setDown(true);
      crd.getSpec()
          .setConversion(
              new CustomResourceConversionBuilder()
                  .withStrategy("Webhook")
                  .withNewWebhook()
                  .withConversionReviewVersions("v1")
                  .withNewClientConfig()
                  .withUrl(RealCluster.url(webhook.port()))
                  .endClientConfig()
                  .endWebhook()
                  .build());
      CLUSTER.put(crd);
      eventually(
          () ->
              assertThatThrownBy(
                  () -> CLUSTER.admin.raw("/apis/converted.test/v2/things?limit=1")));

      try (App app =
          App.start(
              CLUSTER.connection(ns), "informers.watch.things.resource=things.v2.converted.test")) {
        assertThat(awaitProblem(app.informer("things"), "its conversion webhook fails").toString())
            .contains("127.0.0.1:" + webhook.port(), "Repair the webhook")
            .doesNotContain("proxy", "network");
      } finally {
        CLUSTER.admin.resource(crd).delete();
      }
    }
  }

  @Test
  void resourceThatCanBeListedButNotWatchedSaysSo() {
    try (App app = App.start(CLUSTER.connection(ns))) {
      assertThat(
              awaitProblem(app.open(InformerSpec.of(ComponentStatus.class)), "cannot be watched")
                  .cure())
          .contains("with the client")
          .doesNotContain("proxy");
    }
  }

  @Test
  void requestThatIsQueuedIsBlamedOnPriorityAndFairness() throws Exception {
    String user = CLUSTER.user();
    CLUSTER.grant(user, ns, "configmaps", "list", "watch");
    String api = "/apis/flowcontrol.apiserver.k8s.io/v1/";
    CLUSTER.post(
        api + "prioritylevelconfigurations",
        Wire.json(
            "{'metadata':{'name':'narrow'},'spec':{'type':'Limited','limited':{'nominalConcurrencyShares':0,'borrowingLimitPercent':0,'limitResponse':{'type':'Queue','queuing':{}}}}}"));
    String schema =
        Wire.json(
            "{'metadata':{'name':'narrow'},'spec':{'priorityLevelConfiguration':{'name':'narrow'},'matchingPrecedence':100,'rules':[{'subjects':[{'kind':'User','user':{'name':'%s'}}],'resourceRules':[{'verbs':['*'],'apiGroups':['*'],'resources':['*'],'namespaces':['*']}],'nonResourceRules':[{'verbs':['*'],'nonResourceURLs':['*']}]}]}}",
            user);

    try (App app = App.start(CLUSTER.connection(CLUSTER.port(), user, ns))) {
      Informer<ConfigMap> informer = app.open(InformerSpec.of(ConfigMap.class));
      Waits.join(informer.whenSynced());
      // The level has no seat, so it queues all that the schema sends it.
      CLUSTER.post(api + "flowschemas", schema);

      InformerProblem problem = awaitProblem(informer, "API Priority and Fairness");
      assertThat(problem.cure()).contains("FlowSchema");
      CLUSTER.admin.raw(api + "flowschemas/narrow", "DELETE", null);
      CLUSTER.awaitEqual(ns, informer);
    }
  }

  @Test
  void probePassesAnAuthorizerThatLooksAtSelectors() throws IOException {
    try (Relay relay = new Relay(CLUSTER.port());
        App app =
            App.start(
                CLUSTER.connection(relay.port(), CLUSTER.user(), ns),
                "informers.watch.replicationcontrollers.label-selector=mine")) {
      Informer<HasMetadata> informer = app.synced("replicationcontrollers");
      relay.cut();

      eventually(() -> assertThat(answered("replicationcontrollers", "LIST", 200)).isEqualTo(2));
      assertThat(answered("replicationcontrollers", "LIST", 403)).isZero();
      awaitState(informer, InformerState.SYNCED);
    }
  }

  private static long answered(String resource, String verb, int code) {
    return sum(
        "apiserver_request_total{code=\"" + code, "\"" + resource + "\"", "\"" + verb + "\"");
  }

  private static long sum(String... parts) {
    return CLUSTER
        .admin
        .raw("/metrics")
        .lines()
        .filter(line -> Stream.of(parts).allMatch(line::contains))
        .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  @Test
  void probeOfEventsReadsNoneOfThem() throws IOException {
    for (int i = 0; i < 20; i++) {
      CLUSTER.post(
          "/api/v1/namespaces/" + ns + "/events",
          Wire.json("{'metadata':{'name':'e%d'},'involvedObject':{'namespace':'%s'}}", i, ns));
    }
    try (Relay relay = new Relay(CLUSTER.port());
        App app =
            App.start(
                CLUSTER.connection(relay.port(), "admin", ns),
                "informers.watch.events.all-namespaces=true",
                "informers.watch.events.field-selector=reason=Rare")) {
      app.synced("events");
      String[] fetched = {"apiserver_storage_list_fetched_objects_total{", "events\""};
      long byTheList = sum(fetched);
      relay.cut();

      eventually(
          () -> assertThat(sum("apiserver_storage_list_total{", "events\"")).isGreaterThan(1));
      assertThat(sum(fetched)).isEqualTo(byTheList).isGreaterThanOrEqualTo(20);
    }
  }

  @Test
  void serversWarningIsLoggedOnce() {
    try (Logs logs = new Logs();
        App app = App.start(CLUSTER.connection(ns), "informers.watch.endpoints=")) {
      Waits.join(app.synced("endpoints").relist());

      assertThat(logs.with("v1 Endpoints is deprecated"))
          .singleElement()
          .asString()
          .startsWith("WARN The API server warns: v1 Endpoints");
    }
  }

  @Test
  void certificateThatIsNotTrustedIsNotTakenForTheNetwork() {
    try (App app =
        App.start(
            CLUSTER.connection(ns), "informers.client.ca-cert-file=", "informers.watch.pods=")) {
      assertThat(awaitProblem(app.informer("pods"), "is not trusted").cure()).contains("authority");
    }
  }

  @Test
  void anonymousRequestIsNotTakenForAMissingRole() {
    try (App app =
        App.start(CLUSTER.connection(ns), "informers.client.token=", "informers.watch.pods=")) {
      assertThat(awaitProblem(app.informer("pods"), "as anonymous").cure()).contains("credentials");
    }
  }
}
