package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.StatusCause;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a run sends, and what it is told when the server refuses or is busy. */
@SideBySide
class RefusalsIT extends OperatorCase {

  /** Applies a child, and returns what that throws. */
  private KubernetesClientException refusalOf(Informer<Site> sites, HasMetadata child) {
    CompletableFuture<KubernetesClientException> thrown = new CompletableFuture<>();
    try (Subscription ignored =
        sites.reconcile(
            Operator.ANY_REPLICA,
            (site, run) -> {
              try {
                run.apply(child);
                thrown.complete(null);
              } catch (KubernetesClientException refusal) {
                thrown.complete(refusal);
              }
            })) {
      CLUSTER.put(Site.of(ns, "a", ""));
      return Waits.join(thrown);
    }
  }

  private KubernetesClientException refusalOf(HasMetadata child) {
    Informer<?> children = operator.app.open(InformerSpec.of(child.getClass()));
    Waits.join(children.whenSynced());
    // A run that has not yet seen the test's last edit finds nothing to write.
    Waits.join(children.relist());
    return refusalOf(operator.sites, child);
  }

  @Test
  void nullInACustomResourceIsStoredAndCostsNoWriteAfterARestart() {
    String group = ns + ".test";
    CLUSTER.install(
        Samples.crd("Chart", group, "v1"), Samples.generic(group + "/v1", "Chart", ns, "first"));
    String spec = Wire.json("'spec':{'items':[{'a':null}],'values':{'limits':null}}");
    HasMetadata chart =
        parse(
            Wire.json(
                "{'apiVersion':'%s/v1','kind':'Chart','metadata':{'name':'a'},%s}", group, spec));
    for (int writes : new int[] {1, 0}) {
      restart();
      Waits.join(operator.app.open(InformerSpec.of("charts.v1." + group)).whenSynced());

      assertThat(refusalOf(operator.sites, chart)).isNull();

      assertThat(CLUSTER.admin.raw("/apis/" + group + "/v1/namespaces/" + ns + "/charts/a"))
          .contains(spec);
      assertThat(operator.requests.writes).hasSize(writes);
    }
  }

  @ParameterizedTest
  @CsvSource({"v1, Service", "sites.test/v1, Site"})
  void misspeltFieldIsRefusedAndNotDropped(String version, String kind) {
    GenericKubernetesResource child = Samples.generic(version, kind, ns, "child");
    child.setAdditionalProperty("spec", Map.of("misspelt", "private"));
    Waits.join(operator.app.open(InformerSpec.of(Service.class)).whenSynced());

    assertThat(refusalOf(operator.sites, child))
        .hasMessageContainingAll(".spec.misspelt", "not declared in schema")
        .hasMessageNotContaining("private");
  }

  @Test
  void repeatedVariableIsNamedWithItsPath() {
    HasMetadata pod =
        parse(
            """
            apiVersion: v1
            kind: Pod
            metadata: {name: twice}
            spec: {containers: [{name: c, image: i, env: [{name: A, value: private}, {name: A, value: private2}]}]}
            """);

    assertThat(refusalOf(pod))
        .hasMessageContainingAll(
            ".spec.containers[name=\"c\"].env", "duplicate entries for key [name=\"A\"]")
        .hasMessageNotContaining("private");
  }

  @Test
  void ruleIsExplainedAndItsCausesAreKept() {
    KubernetesClientException refusal =
        refusalOf(
            parse(
                "apiVersion: v1\n"
                    + "kind: Service\n"
                    + "metadata: {name: 1st}\n"
                    + "spec: {ports: [{port: 70707}]}"));

    assertThat(refusal)
        .hasMessageContainingAll("metadata.name", "a DNS-1035 label must consist of");
    assertThat(refusal.getStatus().getDetails().getName()).isEqualTo("1st");
    assertThat(refusal.getStatus().getDetails().getCauses())
        .map(StatusCause::getField)
        .contains("spec.ports[0].port");
    assertThat(refusal.getStatus().toString())
        .contains("must be between 1 and 65535")
        .doesNotContain("70707");
  }

  @Test
  void itemThatClashesWithAnEditIsNamedWithItsWriter() {
    HasMetadata service =
        parse(
            "apiVersion: v1\n"
                + "kind: Service\n"
                + "metadata: {name: edited}\n"
                + "spec: {ports: [{name: http, port: 80}]}");
    assertThat(refusalOf(service)).isNull();
    live(Service.class, "edited")
        .patch(
            new PatchContext.Builder()
                .withPatchType(PatchType.JSON_MERGE)
                .withFieldManager("kubectl-edit")
                .build(),
            Wire.json("{'spec':{'ports':[{'name':'http','port':81}]}}"));

    assertThat(refusalOf(service))
        .hasMessageContainingAll(
            "Duplicate value: \"http\"",
            "spec.ports also has fields that were set by 'kubectl-edit'");
  }

  @Test
  void roleThatGrantsTooMuchSaysWhatIsNeeded() {
    String user = CLUSTER.user();
    CLUSTER.grant(user, ns, "sites", "list", "watch");
    CLUSTER.grant(user, ns, "roles", "list", "watch", "get", "create", "patch");
    try (App app =
        App.start(
            CLUSTER.connection(CLUSTER.port(), user, ns),
            "informers.watch.sites.type=" + Site.class.getName(),
            "informers.watch.roles=")) {
      app.synced("roles");
      HasMetadata role =
          parse(
              """
              apiVersion: rbac.authorization.k8s.io/v1
              kind: Role
              metadata: {name: reader}
              rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
              """);

      assertThat(refusalOf(app.synced("sites"), role))
          .hasMessageContainingAll(
              "not currently held", "Resources:[\"pods\"]", "must hold them itself");
    }
  }

  @Test
  void secretsContentNeverShowsWhateverAPolicyQuotes() {
    CLUSTER.validateSecrets(
        ns,
        "UPDATE",
        "Deny",
        """
        {expression: "!has(object.data.ours)",
         messageExpression: "'Too weak: x' + object.data.ours.substring(2) + ' hunter2-new ' + oldObject.data.value"}
        """);
    assertThat(refusalOf(Samples.secret(null, "tls", "first", "1"))).isNull();
    patch(Secret.class, "tls", "{'stringData':{'value':'hunter2-theirs'}}");

    eventually(
        () ->
            assertThatThrownBy(
                    () ->
                        live(Secret.class, "tls")
                            .dryRun()
                            .edit(secret -> secret.edit().addToStringData("ours", "probe").build()))
                .hasMessageContaining("Too weak"));

    KubernetesClientException refusal =
        refusalOf(operator.sites, Samples.secret(null, "tls", "ours", "hunter2-new"));

    assertThat(refusal + " " + refusal.getStatus())
        .contains("Too weak")
        .doesNotContain("hunter", "VudGVyMi");
  }

  @Test
  void busyServerGetsFewRequestsAndAShortPauseRepeatsNoMethod() throws Exception {
    try (Gateway gateway = new Gateway(CLUSTER)) {
      restartBehind(gateway);
      gateway.treat("PATCH ", Gateway.Treatment.THROTTLE);
      IntStream.range(0, 40).forEach(i -> create("s" + i, ""));
      eventually(() -> assertThat(operator.sites.keys()).hasSize(40));

      operator.reconcile((site, run) -> run.apply(childOf(site)));

      // Four workers, each of which is asked to pause for two seconds.
      eventually(() -> assertThat(gateway.requests("PATCH ")).isNotEmpty());
      throughout(
          Duration.ofSeconds(1),
          () -> assertThat(gateway.requests("PATCH ")).hasSizeLessThanOrEqualTo(8));
      gateway.heal();
      assertThat(operator.settle()).hasSize(40);
      assertThat(configMaps()).hasSize(40);
    }
  }

  @Test
  void requestsAboutTheLeaseHonourRetryAfter() throws Exception {
    try (Gateway gateway = new Gateway(CLUSTER)) {
      restartBehind(gateway, "informers.leader-election.retry-period=100ms");
      gateway.treat("/leases", Gateway.Treatment.THROTTLE);

      operator.reconcile(ReconcilerOptions.defaults(), (site, run) -> {});

      eventually(() -> assertThat(gateway.requests("/leases")).isNotEmpty());
      throughout(
          Duration.ofSeconds(1), () -> assertThat(gateway.requests("/leases")).hasSizeLessThan(3));
    }
  }

  @Test
  void retriesOfOneObjectDoNotHideAnothersFailure() {
    operator.reconcile(
        (site, run) -> {
          switch (site.name()) {
            case "noisy" -> throw new IOException("failing on purpose");
            case "other" -> throw new IllegalStateException("another fault");
            default -> throw new TerminalReconcileException("the cure");
          }
        });
    create("noisy", "");
    eventually(() -> assertThat(operator.runs).hasSizeGreaterThan(4));

    Stream.of("other", "first", "second").forEach(name -> create(name, ""));

    awaitLogged("/other'", "another fault");
    awaitLogged("/first'", "the cure");
    awaitLogged("/second'", "the cure");
    assertThat(loggedOf("noisy")).hasSize(3);
  }

  @Test
  void rivalThatFightsOverTwoChildrenInTurnIsNamed() {
    // The rival strikes before the run ends, so that no delay can pass for a pause in the fight.
    operator.reconcile(
        (site, run) -> {
          applyWords(site, run);
          String child = operator.runs.size() % 2 == 0 ? "one" : "two";
          ConfigMap struck = patch(ConfigMap.class, child, "{'data':{'value':'rival'}}");
          Waits.join(operator.configMaps.whenSeen(struck, Duration.ofMinutes(1)));
        });

    create("a", "one two");

    awaitLogged("/a' keeps causing its own runs");
  }
}
