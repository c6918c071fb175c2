package io.github.kubeinformer.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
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
}
