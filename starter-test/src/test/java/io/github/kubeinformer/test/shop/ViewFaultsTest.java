package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.FaultTest;
import io.github.kubeinformer.test.InformerTest;
import org.springframework.beans.factory.annotation.Autowired;

/**
 * A reconciler that reads a derived view of its own bean, which each simulated crash makes anew.
 */
@InformerTest(value = ViewFaultsTest.Counter.class, properties = "informers.watch.serviceaccounts=")
class ViewFaultsTest {
  @Autowired EmbeddedCluster cluster;

  static class Counter {
    private final DerivedView<String, Boolean> all;

    Counter(Informer<ServiceAccount> accounts) {
      all = accounts.derive("all", (account, out) -> out.accept("accounts", true));
    }

    @InformerReconciler
    void publish(ServiceAccount account, Reconciliation run) {
      run.apply(
          new ConfigMapBuilder()
              .withNewMetadata()
              .withName(account.getMetadata().getName())
              .endMetadata()
              .addToData("count", "" + all.count("accounts"))
              .build());
    }
  }

  @FaultTest
  void viewIsRightAfterEachFault(@Autowired Informer<ServiceAccount> accounts) {
    cluster.apply(
        new ServiceAccountBuilder().withNewMetadata().withName("a").endMetadata().build());

    assertThat(cluster.client().configMaps().withName("a").require().getData())
        .containsEntry("count", "1");
    assertThat(accounts.status().handlers())
        .map(HandlerStatus::name)
        .containsOnlyOnce("all")
        .hasSize(2);
  }
}
