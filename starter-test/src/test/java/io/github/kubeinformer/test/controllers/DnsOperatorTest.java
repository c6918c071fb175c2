package io.github.kubeinformer.test.controllers;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.FaultTest;
import io.github.kubeinformer.test.InformerTest;
import io.github.kubeinformer.test.Wiretap;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.Autowired;

@InformerTest(
    value = {DnsOperator.class, DnsProvider.class},
    properties = {
      "spring.config.name=controller",
      "informers.watch.records.type=io.github.kubeinformer.test.controllers.DnsRecord"
    },
    roles = {"controllers/common.roles.yaml", "controllers/dns.roles.yaml"})
class DnsOperatorTest {

  private static final Duration MINUTE = Duration.ofMinutes(1);

  @Autowired EmbeddedCluster cluster;
  @Autowired Informer<DnsRecord> records;
  @Autowired DnsProvider provider;

  @BeforeEach
  void resetTheProvider() {
    provider.reset();
  }

  private HasMetadata create() {
    return cluster
        .applyManifest(
            "apiVersion: acme.test/v1\nkind: DnsRecord\nmetadata: {name: cart}\nspec: {address: a}")
        .get(0);
  }

  private void assertPublished(String address) {
    DnsRecord record = records.list().get(0);
    assertThat(provider.entries.values())
        .containsExactly(
            new DnsProvider.Entry(record.getStatus().id(), record.getMetadata().getUid(), address));
  }

  @FaultTest
  void keepsExactlyOneEntryFromCreationToDeletion() {
    create();
    assertPublished("a");

    provider.beBusyFor(MINUTE);
    DnsRecord record = records.list().get(0);
    record.setSpec(new DnsRecord.Spec("b"));
    cluster.apply(record);
    cluster.advance(MINUTE);
    assertPublished("b");

    cluster.delete(record);
    assertThat(provider.entries).isEmpty();
  }

  @Test
  void providerThatAsksForAPauseGetsNoCallDuringIt() {
    provider.beBusyFor(MINUTE);
    HasMetadata record = create();
    cluster.advance(MINUTE);
    assertPublished("a");

    provider.beBusyFor(MINUTE);
    cluster.delete(record);
    cluster.advance(MINUTE);

    assertThat(provider.entries).isEmpty();
    assertThat(provider.turnedAway).hasValue(2);
  }

  @Test
  void sendsNoWriteOnceConverged(@Autowired BeanFactory beans) {
    create();
    try (Wiretap wire = new Wiretap(beans)) {
      cluster.advance(Duration.ofHours(1));

      assertThat(wire.take()).isEmpty();
      assertThat(wire.ofRestart()).isEmpty();
    }
  }
}
