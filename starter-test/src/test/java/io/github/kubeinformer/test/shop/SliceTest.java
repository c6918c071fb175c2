package io.github.kubeinformer.test.shop;

import static io.github.kubeinformer.test.shop.Ledger.configMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.APIResource;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ClassPathResource;

@InformerTest(Ledger.class)
class SliceTest {
  @Autowired EmbeddedCluster cluster;
  @Autowired Ledger ledger;
  @Autowired ApplicationContext context;
  @Autowired Informer<ConfigMap> configMaps;
  @Autowired Informer<GenericKubernetesResource> widgets;

  int rounds() {
    return 200;
  }

  @BeforeEach
  void forgetEarlierTests() {
    ledger.calls.clear();
  }

  @Test
  void hasOnlyTheNamedBeans() {
    assertThat(context.getBeanNamesForType(Ledger.class)).containsExactly("ledger");
    assertThat(context.getBeanNamesForType(Countdown.class)).isEmpty();
    assertThat(context.getBeanNamesForType(Clients.class)).isEmpty();
  }

  @Test
  void eachWriteReturnsOnceItsHandlersHaveRun() {
    for (int i = 0; i < rounds(); i++) {
      ConfigMap written = cluster.apply(configMap("a", "v", 1));
      assertThat(configMaps.get("shop", "a")).contains(written);
      cluster.apply(configMap("a", "v", 2));
      cluster.apply(configMap("a", "v", 2));
      cluster.delete(written);
      assertThat(ledger.calls).containsExactly("ADDED a 1", "UPDATED a 1", "DELETED a 1");
      ledger.calls.clear();
    }
  }

  @Test
  void retryAndResyncWaitForTheVirtualClock() {
    cluster.apply(configMap("a", "failures", 2));
    cluster.advance(Duration.ofMillis(50));
    assertThat(ledger.calls).containsExactly("ADDED a 1");
    cluster.advance(Duration.ofMillis(75));
    assertThat(ledger.calls).containsExactly("ADDED a 1", "ADDED a 2");
    cluster.advance(Duration.ofSeconds(1));
    cluster.apply(configMap("a", "failures", 0));
    assertThat(ledger.calls).endsWith("ADDED a 3", "UPDATED a 1");
    ledger.calls.clear();
    cluster.advance(Duration.ofHours(1));
    assertThat(ledger.calls).hasSize(6).containsOnly("RESYNC a 1");
  }

  @RepeatedTest(3)
  void eachTestBeginsWithNothingWhateverTheLastOneLeft() {
    assertThat(configMaps.keys()).isEmpty();
    assertThat(widgets.status().state()).isEqualTo(InformerState.ABSENT);
    cluster.advance(Duration.ofMinutes(9));
    assertThat(ledger.calls).isEmpty();
    ConfigMap stubborn = configMap("a", "failures", 99);
    stubborn.addFinalizer("acme.test/hold");
    cluster.apply(stubborn);
    cluster.applyManifest(new ClassPathResource("widgets.yaml"));
  }

  @RepeatedTest(2)
  @ExtendWith(OutputCaptureExtension.class)
  void failureIsLoggedWhateverEarlierTestsLogged(CapturedOutput output, RepetitionInfo repetition) {
    String name = "loud" + repetition.getCurrentRepetition();
    cluster.apply(configMap(name, "failures", 5));
    cluster.advance(Duration.ofMinutes(1));
    assertThat(output).contains("failed on ADDED of 'shop/" + name + "'");
  }

  @Test
  void appliedCrdIsServedUntilItIsDeleted() {
    List<HasMetadata> applied = cluster.applyManifest(new ClassPathResource("widgets.yaml"));
    assertThat(widgets.get(null, "first").orElseThrow().<String>get("status", "phase"))
        .isEqualTo("Made");
    assertThat(cluster.client().getApiResources("acme.test/v2").getResources())
        .extracting(APIResource::getKind)
        .containsOnly("Widget");
    cluster.delete(applied.get(0));
    assertThat(widgets.status().state()).isEqualTo(InformerState.ABSENT);
    cluster.apply(applied.get(0));
    assertThat(widgets.status().state()).isEqualTo(InformerState.SYNCED);
    assertThat(widgets.keys()).isEmpty();
  }

  @Test
  void requiredCustomResourcesNeedNoCrd(
      @Autowired Informer<Gadget> gadgets, @Autowired Informer<GenericKubernetesResource> gizmos) {
    Gadget gadget = Gadget.named("g");
    cluster.apply(gadget);
    gadget.setSpec(Map.of("size", "2"));
    cluster.apply(gadget);
    cluster.applyManifest("apiVersion: acme.test/v1\nkind: Gizmo\nmetadata: {name: z}");
    assertThat(gadgets.list()).singleElement().returns(Map.of("size", "2"), Gadget::getSpec);
    assertThat(gizmos.keys()).containsExactly(new ResourceKey("shop", "z"));
    cluster.delete(gadget);
    assertThat(gadgets.keys()).isEmpty();
  }

  @Test
  void selectorsAndNamespaceLabelsDecideWhatIsSeen(
      @Autowired Informer<Pod> running, @Autowired Informer<Secret> tenants) {
    String pod =
        "---\n"
            + "apiVersion: v1\n"
            + "kind: Pod\n"
            + "metadata: {name: %s, labels: {app: %1$s}}\n"
            + "spec: {containers: [{name: app, image: app}]}\n"
            + "status: {phase: %s}\n";
    cluster.applyManifest(
        pod.formatted("cart", "Running")
            + pod.formatted("search", "Pending")
            + pod.formatted("mail", "Running"));
    assertThat(running.keys()).map(ResourceKey::name).containsExactly("cart");
    cluster.applyManifest(pod.formatted("cart", "Failed") + pod.formatted("search", "Running"));
    assertThat(running.keys()).map(ResourceKey::name).containsExactly("search");

    cluster.apply(
        new SecretBuilder()
            .withNewMetadata()
            .withNamespace("t")
            .withName("s")
            .endMetadata()
            .build());
    assertThat(tenants.keys()).isEmpty();
    cluster.apply(
        new NamespaceBuilder()
            .withNewMetadata()
            .withName("t")
            .addToLabels("tenant", "")
            .endMetadata()
            .build());
    assertThat(tenants.keys()).containsExactly(new ResourceKey("t", "s"));
  }

  @Test
  void finalizerHoldsADeletionUntilItIsRemoved() {
    ConfigMap held = configMap("a", "v", 1);
    held.addFinalizer("acme.test/hold");
    cluster.delete(cluster.apply(held));
    assertThat(configMaps.get("shop", "a").orElseThrow().isMarkedForDeletion()).isTrue();
    cluster
        .client()
        .configMaps()
        .withName("a")
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\":{\"finalizers\":[]}}");
    cluster.awaitIdle();
    assertThat(ledger.calls).containsExactly("ADDED a 1", "UPDATED a 1", "DELETED a 1");
  }

  @Test
  void failingHandlerIsNamedUntilItSucceeds() {
    cluster.apply(configMap("a", "failures", 1));
    assertThatThrownBy(cluster::assertNothingFailing)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("'ledger.changed' of informer 'configmaps' is failing on ['shop/a']");
    cluster.advance(Duration.ofSeconds(1));
    cluster.assertNothingFailing();
  }

  @Test
  void handlerSeesAnObjectAndItsStatusArriveAsOne(
      @Autowired Informer<GenericKubernetesResource> gizmos) {
    List<String> heard = new CopyOnWriteArrayList<>();
    Subscription subscription =
        gizmos.subscribe(
            HandlerOptions.defaults(),
            event -> heard.add(event.type() + " " + event.resource().get("status")));
    cluster.applyManifest(
        "{apiVersion: acme.test/v1, kind: Gizmo, metadata: {name: z}, status: {a: 1}}");
    subscription.close();
    assertThat(heard).containsExactly("ADDED {a=1}");
  }

  @Test
  void applicationThatOnlyAsksLeadsAtOnce(@Autowired InformerLeadership leadership) {
    assertThat(leadership.isLeader()).isTrue();
  }

  @Test
  void mistakesAreNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cluster.applyManifest("widgets.yaml"))
        .withMessageContaining("pass a Resource");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cluster.delete(configMap("a", "v", 1)))
        .withMessageContaining("no ConfigMap 'a'");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cluster.apply(new ConfigMap()))
        .withMessageContaining("name");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> cluster.applyManifest("{apiVersion: v1, kind: Sekret, metadata: {name: a}}"))
        .withMessageContaining("no kind 'Sekret' in 'v1'");
  }
}
