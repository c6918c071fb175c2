package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What is written of a status whose class has values that the server has never had. */
@SideBySide
class StatusIT extends OperatorCase {

  /** Its schema has no {@code count}. */
  record State(String seen, int count) {}

  @Group("sites.test")
  @Version("v1")
  @Kind("Site")
  static class Initialised extends CustomResource<Site.Spec, State> implements Namespaced {
    @Override
    protected State initStatus() {
      return new State("nothing", 0);
    }
  }

  @Test
  void statusThatTheClassBeginsWithIsWrittenOnce() {
    operator.reconcile(
        (site, run) -> {
          Initialised same = new Initialised();
          same.setMetadata(site.getMetadata());
          run.updateStatus(same);
        });
    create("a", "1");
    operator.settle();
    assertThat(live(Site.class, "a").get().getStatus())
        .isEqualTo(new Site.State("nothing", "Running"));

    setText("a", "2");
    assertThat(operator.settle()).containsExactly("a");
    assertThat(operator.requests.writes).hasSize(1);
  }

  private void patchStatus(String json) {
    CLUSTER
        .admin
        .genericKubernetesResources("sites.test/v1", "Site")
        .inNamespace(ns)
        .withName("a")
        .subresource("status")
        .patch(PatchContext.of(PatchType.JSON_MERGE), Wire.json(json));
  }

  @Test
  void changeOfTheMetadataOrOfOthersStatusDuringEachRunIsNoConflict() {
    List<Throwable> thrown = new CopyOnWriteArrayList<>();
    operator.reconcile(
        (site, run) -> {
          if (site.getStatus() == null || site.getStatus().seen() == null) {
            patch(
                Site.class,
                "a",
                "{'metadata':{'annotations':{'tick':'" + UUID.randomUUID() + "'}}}");
            patchStatus("{'status':{'theirs':'kept','phase':'Theirs'}}");
            for (String seen : List.of("first", "second")) {
              site.setStatus(new Site.State(seen, null));
              thrown.add(catchThrowable(() -> run.updateStatus(site)));
            }
            thrown.add(catchThrowable(() -> CLUSTER.admin.resource(site).update()));
          }
        });
    create("a", "1");
    operator.settle();

    assertThat(CLUSTER.admin.raw("/apis/sites.test/v1/namespaces/" + ns + "/sites/a"))
        .contains(Wire.json("'phase':'Theirs','seen':'second','theirs':'kept'"));
    assertThat(thrown)
        .as("The old object must not pass for the latest")
        .hasSize(3)
        .last()
        .asString()
        .contains("has been modified");
  }

  @Test
  void changeOfTheSameFieldDuringEachRunIsAConflictThatIsReported() {
    operator.reconcile(
        (site, run) -> {
          patchStatus("{'status':{'seen':'" + UUID.randomUUID() + "'}}");
          Waits.join(operator.sites.whenSeen(live(Site.class, "a").get(), Duration.ofMinutes(1)));
          site.setStatus(new Site.State("ours", "Running"));
          run.updateStatus(site);
        });
    create("a", "1");

    awaitLogged("keep ending in a conflict");
    assertThat(live(Site.class, "a").get().getStatus().seen()).isNotEqualTo("ours");
  }

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Part(String type, String state) {}

  record Parts(List<Part> parts) {}

  @Group("parts.test")
  @Version("v1")
  static class Machine extends CustomResource<Void, Parts> implements Namespaced {}

  @Test
  void fieldsThatTheClassLacksSurviveWithinAList() {
    GenericKubernetesResource first = Samples.generic("parts.test/v1", "Machine", ns, "m");
    CLUSTER.install(Samples.crd("Machine", "parts.test", "v1"), first);
    CLUSTER
        .admin
        .resource(first)
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            Wire.json(
                "{'status':{'parts':[{'type':'a','state':'old','since':1},{'type':'b','since':2}]}}"));

    operator
        .app
        .open(InformerSpec.of(Machine.class))
        .reconcile(
            Operator.ANY_REPLICA,
            (machine, run) -> {
              machine.setStatus(new Parts(List.of(new Part("b", null), new Part("a", "new"))));
              run.updateStatus(machine);
            });

    eventually(
        () ->
            assertThat(CLUSTER.admin.raw("/apis/parts.test/v1/namespaces/" + ns + "/machines/m"))
                .contains(
                    Wire.json(
                        "'parts':[{'since':2,'type':'b'},{'since':1,'state':'new','type':'a'}]")));
  }
}
