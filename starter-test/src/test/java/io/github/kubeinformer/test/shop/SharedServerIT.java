package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestClassOrder;
import org.springframework.beans.factory.annotation.Autowired;

/** Spring turns from one cached context to another, and back. */
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class SharedServerIT {
  private static final Set<String> SERVERS = new HashSet<>();
  private static String foreignVersion;

  @InformerTest(value = Ledger.class, realServer = true)
  abstract static class WithLedger {
    @Autowired EmbeddedCluster cluster;
    @Autowired Ledger ledger;

    @Test
    void hearsOnlyOfItsOwnTests() {
      cluster.apply(Ledger.configMap("own", "v", 1));
      assertThat(ledger.calls).endsWith("ADDED own 1").noneMatch(call -> call.contains("foreign"));
      SERVERS.add(cluster.client().getMasterUrl().toString());
      assertThat(SERVERS).hasSize(1);
    }
  }

  @Nested
  @Order(1)
  class Before extends WithLedger {}

  @Nested
  @Order(2)
  @InformerTest(value = Object.class, realServer = true, properties = "informers.enabled=false")
  class Between {
    @Test
    void hasTheSameServerToItself(@Autowired EmbeddedCluster cluster) {
      for (int i = 0; i < 5; i++) {
        foreignVersion =
            cluster.apply(Ledger.configMap("foreign", "v", i)).getMetadata().getResourceVersion();
      }
      assertThat(cluster.client().leases().list().getItems()).isEmpty();
      assertThat(SERVERS).containsExactly(cluster.client().getMasterUrl().toString());
    }
  }

  @Nested
  @Order(3)
  class After extends WithLedger {
    /** Whether a watch would pass on that history before the handlers start is a matter of luck. */
    @Test
    void historyOfOtherTestsIsGone() {
      String earlier = "?resourceVersionMatch=Exact&resourceVersion=" + foreignVersion;
      assertThat(new Requests(cluster).get(Requests.MAPS + earlier).code()).isEqualTo(410);
    }
  }
}
