package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The promises about what a reconciler writes. */
@SideBySide
class ChildrenIT extends OperatorCase {

  @Test
  void children() {
    operator.reconcile(
        (site, run) ->
            run.apply(
                site.getSpec().text().isEmpty()
                    ? childOf(site).edit().removeFromData("value").build()
                    : childOf(site)));
    Site site = create("a", "1");
    assertThat(operator.settle()).containsExactly("a");
    ObjectMeta child = live(ConfigMap.class, "a").get().getMetadata();
    assertThat(child.getOwnerReferences())
        .containsExactly(
            new OwnerReference(
                "sites.test/v1", true, true, "Site", "a", site.getMetadata().getUid()));
    assertThat(child.getManagedFields())
        .extracting(one -> one.getManager() + " " + one.getOperation())
        .containsExactly("informer-reconciler/shop/reconciler Apply");

    live(ConfigMap.class, "a").delete();
    assertThat(operator.settle()).containsExactly("a");
    assertThat(dataOf("a")).isEqualTo(Map.of("value", "1"));

    patch(ConfigMap.class, "a", "{'data':{'value':'edited','theirs':'kept'}}");
    assertThat(operator.settle()).containsExactly("a");
    assertThat(dataOf("a")).isEqualTo(Map.of("value", "1", "theirs", "kept"));

    setText("a", "");
    operator.settle();
    assertThat(dataOf("a")).isEqualTo(Map.of("theirs", "kept"));
  }

  @Test
  void childOfAnEarlierOwnerWithTheSameNameIsNotTaken() {
    operator.reconcile((site, run) -> run.apply(childOf(site)));
    create("a", "earlier");
    operator.settle();
    live(Site.class, "a").delete();
    create("a", "later");
    operator.settle();
    assertThat(dataOf("a")).isEqualTo(Map.of("value", "earlier"));
    assertThat(loggedOf("a"))
        .singleElement()
        .asString()
        .contains("is controlled by Site 'a' with UID");

    // The garbage collector's part.
    live(ConfigMap.class, "a").delete();
    operator.settle();
    assertThat(dataOf("a")).isEqualTo(Map.of("value", "later"));
  }

  @Test
  void objectOutOfTheCachesSightIsAdoptedOnlyIfNothingControlsIt() {
    restart("informers.watch.configmaps.label-selector=ours");
    ConfigMap foreign = Samples.configMap(ns, "foreign", "theirs");
    foreign
        .getMetadata()
        .setOwnerReferences(
            List.of(
                new OwnerReference("v1", true, true, "Pod", "p", UUID.randomUUID().toString())));
    CLUSTER.put(foreign);
    CLUSTER.put(ns, "orphan", "nobody's");
    operator.reconcile(
        (site, run) ->
            run.apply(Samples.labelled(childOf(site), Map.of("ours", "")), ApplyOption.ADOPT));
    create("foreign", "1");
    create("orphan", "1");

    eventually(() -> assertThat(dataOf("orphan")).isEqualTo(Map.of("value", "1")));
    eventually(
        () ->
            assertThat(loggedOf("foreign"))
                .first()
                .asString()
                .contains("is controlled by Pod 'p'"));
    assertThat(dataOf("foreign")).isEqualTo(Map.of("value", "theirs"));
    assertThat(new Inspection(operator.app.getBean(Engine.class)).needs("local"))
        .as("a server may ask this of whoever adopts")
        .anyMatch(need -> need.plural().equals("configmaps") && need.verbs().contains("delete"));
  }

  @Test
  void runWritesNothingOnceItsInformerIsClosed() {
    CloseableInformer<Site> sites = operator.app.open(InformerSpec.of(Site.class));
    CompletableFuture<Throwable> refusal = new CompletableFuture<>();
    sites.reconcile(
        Operator.ANY_REPLICA,
        (site, run) -> {
          sites.close();
          refusal.complete(catchThrowable(() -> run.apply(childOf(site))));
        });
    create("a", "1");

    assertThat(Waits.join(refusal)).hasMessageContaining("may not write");
    assertThat(operator.requests.writes).isEmpty();
  }

  @Test
  void childThatNoInformerCoversOrThatCannotHaveThisOwnerFailsForGood() {
    operator.app.open(InformerSpec.of(Namespace.class));
    operator.reconcile(
        (site, run) ->
            run.apply(
                switch (site.name()) {
                  case "uncovered" -> serverOf(site);
                  case "elsewhere" -> Samples.configMap("default", "child", "");
                  default ->
                      new NamespaceBuilder()
                          .withNewMetadata()
                          .withName("child")
                          .endMetadata()
                          .build();
                }));
    Stream.of("uncovered", "elsewhere", "wider").forEach(name -> create(name, ""));

    assertThat(operator.settle()).hasSize(3);
    assertThat(operator.status().failing()).isEqualTo(3);
    assertThat(loggedOf("uncovered"))
        .singleElement()
        .asString()
        .contains("informers:\n  watch:\n    deployments:\n      resource: Deployment.apps");
    assertThat(Stream.of("elsewhere", "wider").map(this::loggedOf))
        .allMatch(lines -> lines.get(0).contains("only within its namespace"));
    assertThat(operator.requests.writes).isEmpty();
  }

  @Test
  void pruneDeletesOnlyItsOwnChildrenThatTheRunHasNotApplied() {
    CLUSTER.put(ns, "unowned", "");
    operator.reconcile(
        (site, run) -> {
          Stream.of(site.getSpec().text().split(" "))
              .forEach(name -> run.apply(Samples.configMap(null, name, "")));
          run.prune(ConfigMap.class);
        });
    create("a", "a1 a2 a3");
    create("b", "b1");
    operator.settle();
    setText("a", "a2 a4");

    assertThat(operator.settle()).containsExactly("a");
    assertThat(CLUSTER.versions(ns).keySet())
        .map(ResourceKey::name)
        .containsExactlyInAnyOrder("unowned", "a2", "a4", "b1");
  }

  private void operateWholly(String... settings) {
    restart(settings);
    operator.reconcile(
        (site, run) -> {
          Deployment server = run.apply(serverOf(site));
          run.apply(childOf(site));
          run.apply(Samples.secret(null, site.name(), "key", "private"));
          site.setStatus(new Site.State("replicas " + server.getSpec().getReplicas(), null));
          run.updateStatus(site);
          run.againAfter(Duration.ofSeconds(1));
        },
        (site, run) -> {});
  }

  private List<String> versions() {
    return Stream.of(Site.class, Deployment.class, ConfigMap.class, Secret.class)
        .map(type -> live(type, "a").get().getMetadata().getResourceVersion())
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void quietWhenNothingChanged(boolean metadataOnly) {
    String deployments = "informers.watch.deployments.metadata-only=" + metadataOnly;
    // The server does not skip time, so a shorter watch would seem to have outlived its end.
    operateWholly(deployments, "informers.longest-watch=30m");
    create("a", "1");
    eventually(
        () ->
            assertThat(live(Site.class, "a").get().getStatus())
                .isEqualTo(new Site.State("replicas 1", "Running")));
    List<String> converged = versions();

    for (int round = 0; round < 60; round++) {
      int runs = operator.runs.size();
      eventually(
          () -> {
            operator.time.skip(Duration.ofSeconds(1));
            assertThat(operator.runs).hasSizeGreaterThan(runs);
          });
    }
    assertThat(operator.requests.writes).hasSize(5);

    operateWholly(deployments);
    eventually(() -> assertThat(operator.runs).hasSizeGreaterThan(2));
    // The server rewrites the Deployment's quantity, and gives the status a default.
    assertThat(operator.requests.writes).startsWith("PATCH deployments/a").hasSize(2);
    assertThat(versions()).isEqualTo(converged);
  }

  @Test
  void ownWritesCauseNoRunAndOthersFieldsOfTheStatusStay() {
    create("a", "1");
    CLUSTER
        .admin
        .genericKubernetesResources("sites.test/v1", "Site")
        .inNamespace(ns)
        .withName("a")
        .subresource("status")
        .patch(PatchContext.of(PatchType.JSON_MERGE), Wire.json("{'status':{'theirs':'kept'}}"));
    restart();
    Reconciler<Site> writing =
        (site, run) -> {
          run.apply(childOf(site));
          site.setStatus(new Site.State(site.getSpec().text(), "Running"));
          run.updateStatus(site);
        };
    operator.reconcile(writing, (site, run) -> {});

    assertThat(operator.settle()).containsExactly("a");
    assertThat(CLUSTER.admin.raw("/apis/sites.test/v1/namespaces/" + ns + "/sites/a"))
        .contains(Wire.json("'seen':'1','theirs':'kept'"));

    restart();
    operator.reconcile(writing, (site, run) -> {});
    operator.settle();
    assertThat(operator.requests.writes).isEmpty();
  }

  @Test
  void restartAppliesJustTheChildrenThatWouldChange() {
    String env = "env: [{name: A, value: a}, {name: B, value: b}]";
    Map<String, String> before = new HashMap<>();
    Stream.of(
            "same",
            "shared",
            "edited",
            "widened",
            "changed",
            "reordered",
            "shorter",
            "dropped",
            "added")
        .forEach(name -> before.put(name, env));
    applyAll(before);
    create("a", "1");
    operator.settle();
    operator.close();
    patch(
        Deployment.class, "shared", "{'metadata':{'labels':{'theirs':''}},'spec':{'replicas':3}}");
    patch(Deployment.class, "edited", "{'spec':{'minReadySeconds':9}}");
    patch(
        Deployment.class, "widened", "{'spec':{'template':{'spec':{'nodeSelector':{'more':''}}}}}");

    Map<String, String> after = new HashMap<>(before);
    after.put("changed", "env: [{name: A, value: a}, {name: B, value: c}]");
    after.put("reordered", "env: [{name: B, value: b}, {name: A, value: a}]");
    after.put("shorter", "env: [{name: A, value: a}]");
    after.put("dropped", "");
    after.put("added", env + ", tty: true");
    applyAll(after);
    operator.settle();

    after.keySet().removeAll(Set.of("same", "shared"));
    assertThat(operator.requests.writes)
        .containsExactlyInAnyOrderElementsOf(
            after.keySet().stream().map(name -> "PATCH deployments/" + name).toList());
  }

  /** Starts an operator whose children have these names, and these fields in their container. */
  private void applyAll(Map<String, String> containers) {
    String yaml =
        """
        metadata: {name: %s, finalizers: [acme.test/kept]}
        spec:
          minReadySeconds: 1
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              nodeSelector: {disk: fast}
              terminationGracePeriodSeconds: 5
              containers: [{name: web, image: web, args: [x], ports: [{containerPort: 80}], %s}]
        """;
    restart("informers.watch.deployments.metadata-only=false");
    operator.reconcile(
        (site, run) ->
            containers.forEach(
                (name, fields) ->
                    run.apply(
                        new KubernetesSerialization()
                            .unmarshal(yaml.formatted(name, fields), Deployment.class))));
  }

  @Test
  void textThatYamlWouldRefuseOrFoldIsAppliedAsItIs() {
    String text =
        IntStream.of(0, 0x7f, 0x80, 0x85, 0x9f, 0x2028, 0x2029, 0xfeff, 0xfffe, 0xffff, 0x1f600)
            .mapToObj(Character::toString)
            .collect(Collectors.joining(" ", "a ", " $1 \\ b"));
    operator.reconcile((site, run) -> run.apply(Samples.configMap(null, "a", text)));
    create("a", "");

    eventually(() -> assertThat(dataOf("a")).isEqualTo(Map.of("value", text)));
  }

  @Test
  void additionToAValueThatIsReplacedWholeIsUndone() {
    Waits.join(operator.app.open(InformerSpec.of(PodDisruptionBudget.class)).whenSynced());
    operator.reconcile(
        (site, run) ->
            run.apply(
                new KubernetesSerialization()
                    .unmarshal(
                        "metadata: {name: a}\nspec: {selector: {matchLabels: {a: b}}}",
                        PodDisruptionBudget.class)));
    create("a", "");
    operator.settle();

    patch(
        PodDisruptionBudget.class,
        "a",
        "{'spec':{'selector':{'matchExpressions':[{'key':'x','operator':'Exists'}]}}}");

    eventually(
        () ->
            assertThat(
                    live(PodDisruptionBudget.class, "a")
                        .get()
                        .getSpec()
                        .getSelector()
                        .getMatchExpressions())
                .isEmpty());
  }

  @Test
  void childThatWasJustOrphanedIsNotAdoptedAgain() {
    operator.reconcile(
        (site, run) -> {
          if (site.getSpec().text().equals("2")) {
            live(Site.class, "a").withPropagationPolicy(DeletionPropagation.ORPHAN).delete();
            // The garbage collector's part.
            ConfigMap orphan = patch(ConfigMap.class, "a", "{'metadata':{'ownerReferences':null}}");
            Waits.join(operator.configMaps.whenSeen(orphan, Duration.ofMinutes(1)));
          }
          run.apply(childOf(site));
        });
    create("a", "1");
    operator.settle();

    setText("a", "2");
    operator.settle();

    assertThat(live(ConfigMap.class, "a").get().getMetadata().getOwnerReferences()).isEmpty();
    assertThat(loggedOf("a")).isEmpty();
  }

  @Test
  void childThatIsReplacedJustBeforeAnApplyIsAQuietConflict() {
    operator.reconcile((site, run) -> run.apply(childOf(site), ApplyOption.ADOPT));
    create("a", "1");
    operator.settle();

    operator.requests.beforeNextWrite(
        () -> {
          CLUSTER.delete(ns, "a");
          CLUSTER.put(ns, "a", "another");
        });
    setText("a", "2");

    eventually(() -> assertThat(dataOf("a")).isEqualTo(Map.of("value", "2")));
    assertThat(loggedOf("a")).isEmpty();
  }

  @Test
  void refusedWriteNamesTheFieldAndNotTheValue() {
    operator.reconcile(
        (site, run) ->
            run.apply(Samples.labelled(childOf(site), Map.of("key", "private, and no label"))));
    create("a", "");

    eventually(
        () ->
            assertThat(loggedOf("a"))
                .first()
                .asString()
                .contains("(422)", "metadata.labels")
                .doesNotContain("private"));
  }

  @Test
  void genericClusterScopedOptionalResourceOwnsChildrenInSelectedNamespaces() {
    String group = ns + ".test";
    Informer<GenericKubernetesResource> tenants =
        operator.app.open(InformerSpec.of("tenants." + group).optional());
    operator.app.open(InformerSpec.of(ServiceAccount.class).inNamespacesMatching("of=" + ns));
    tenants.reconcile(
        Operator.ANY_REPLICA,
        (tenant, run) -> {
          run.apply(Samples.account(ns, "tenant"));
          tenant.setAdditionalProperty("status", Map.of("ready", true));
          run.updateStatus(tenant);
        });
    CLUSTER.install(
        Samples.crd("Cluster", "Tenant", group, List.of("v1")),
        Samples.generic(group + "/v1", "Tenant", null, "t"));
    eventually(() -> assertThat(tenants.status().handlers().get(0).failing()).isOne());

    CLUSTER.label(ns, Map.of("of", ns));
    eventually(
        () ->
            assertThat(tenants.get(null, "t").orElseThrow().<Boolean>get("status", "ready"))
                .isTrue());
    assertThat(live(ServiceAccount.class, "tenant").get().getMetadata().getOwnerReferences())
        .extracting(OwnerReference::getKind)
        .containsExactly("Tenant");
  }

  @Test
  void editThatTheServerTurnsIntoTheStoredValueIsNotSentEveryTime() {
    Informer<Deployment> servers = operator.app.open(InformerSpec.of(Deployment.class));
    CLUSTER.admin.resource(serverOf(create("a", "1"))).inNamespace(ns).create();
    eventually(() -> assertThat(servers.keys()).hasSize(1));
    operator.reconcile(
        (site, run) ->
            run.edit(
                servers.get(ns, "a").orElseThrow(),
                server ->
                    server
                        .getSpec()
                        .getTemplate()
                        .getSpec()
                        .getContainers()
                        .get(0)
                        .getResources()
                        .getLimits()
                        .put("cpu", new Quantity("0.5"))));
    operator.settle();

    setText("a", "2");

    assertThat(operator.settle()).containsExactly("a");
    assertThat(operator.requests.writes).hasSize(1);
  }

  @Test
  void builtInResourceIsReconciled() {
    operator.secrets.reconcile(
        Operator.ANY_REPLICA,
        (secret, run) ->
            run.apply(Samples.configMap(null, "keys", secret.getData().keySet().toString())));
    putSecret("tls", "1");

    eventually(() -> assertThat(dataOf("keys")).isEqualTo(Map.of("value", "[value]")));
  }
}
