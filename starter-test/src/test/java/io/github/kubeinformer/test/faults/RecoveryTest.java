package io.github.kubeinformer.test.faults;

import static io.github.kubeinformer.EventType.ADDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.test.InformerTest;
import jakarta.annotation.PostConstruct;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.util.Assert;

/** What a fault does to the application, and how the test brings it back. */
class RecoveryTest {
  /** It notes in the cloud how far it gets, and has all that a bean may set up when it starts. */
  @InformerTest(Witness.Operator.class)
  static class Witness extends Scenario {
    static final List<Object> SEEN = new ArrayList<>();

    @Autowired Operator operator;

    static class Operator {
      @Autowired KubernetesClient client;
      @Autowired Informer<Order> orders;
      @Autowired Cloud cloud;
      final ExecutorService pool = Executors.newSingleThreadExecutor();
      final AtomicInteger heard = new AtomicInteger();
      Subscription kept;
      volatile int calls;
      boolean ready;

      @PostConstruct
      void subscribe() {
        kept = orders.subscribe(event -> heard.incrementAndGet());
        orders.subscribe(event -> cloud.create("told"));
      }

      @EventListener(ApplicationReadyEvent.class)
      void beReady() {
        ready = true;
      }

      @InformerHandler(on = ADDED)
      synchronized void start(Order order) {
        calls++;
        cloud.create("before");
        try {
          client.resource(order.configMap("v")).serverSideApply();
          cloud.create("after");
        } catch (RuntimeException failure) {
          cloud.create(
              client.configMaps().withName("cart").get() == null
                  ? "caught, not stored"
                  : "caught, stored");
          throw failure;
        }
      }
    }

    @Override
    void play() {
      ExecutorService pool = operator.pool;
      super.play();
      SEEN.clear();
      SEEN.addAll(cloud.databases.stream().filter(note -> !note.equals("told")).toList());
      SEEN.add("calls: " + operator.calls);
      assertThat(operator.ready).isTrue();
      assertThat(operator.heard).hasValue(1);
      assertThat(pool.isShutdown()).isEqualTo(!pool.equals(operator.pool));
      assertThat(Collections.frequency(cloud.databases, "told")).isBetween(1, 2);
    }
  }

  /** It retries by a timer of its own, waits for its cache, and has one order that always fails. */
  @InformerTest(Patient.Operator.class)
  static class Patient extends Scenario {
    static final AtomicInteger CAUGHT = new AtomicInteger();

    record Operator(Informer<Secret> secrets, KubernetesClient client, Cloud cloud) {
      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        Assert.isTrue(!order.name().equals("bad"), "It is bad.");
        try {
          run.apply(order.configMap("v"));
          run.againAfter(Duration.ofHours(1));
          cloud.create(order.name());
        } catch (KubernetesClientException failure) {
          CAUGHT.incrementAndGet();
          run.againAfter(Duration.ofSeconds(30));
        }
      }

      @InformerHandler(on = ADDED)
      void copy(ConfigMap settings) {
        Secret written = client.resource(Order.named("copy", "1").secret("v")).serverSideApply();
        secrets.whenSeen(written, Duration.ofSeconds(20)).toCompletableFuture().join();
      }
    }

    @Override
    void play() {
      super.play();
      assertThat(cloud.databases).contains("cart");
      cloud.databases.clear();
      cluster.advance(Duration.ofMinutes(59));
      assertThat(cloud.databases).isEmpty();
      cluster.advance(Duration.ofMinutes(1));
      assertThat(cloud.databases).containsExactly("cart");
      cluster.apply(Order.named("bad", "1"));
    }
  }

  /** It uses the cluster only for its client. */
  @InformerTest(BuggyReconcilers.SkipsLaterWrites.Operator.class)
  static class Polling extends BuggyReconcilers.SkipsLaterWrites {
    @Override
    void play() {
      cluster.client().resource(Order.named("cart", "1")).create();
      await()
          .pollInterval(Duration.ofMillis(20))
          .until(() -> cluster.client().secrets().withName("cart").get() != null);
    }
  }

  private static List<Object> seenIn(String fault) {
    Runs.ofFault(Witness.class, fault + ": apply ConfigMap shop/cart").assertAllPassed();
    return Witness.SEEN;
  }

  @Test
  void crashCutsTheCallOffAndRenewsItsBeanButNoOther() {
    assertThat(seenIn("crash after")).containsExactly("before", "before", "after", "calls: 1");
  }

  @Test
  void refusedWriteIsNotStored() {
    assertThat(seenIn("refused"))
        .containsExactly("before", "caught, not stored", "before", "after", "calls: 2");
  }

  @Test
  void writeWhoseReplyIsLostIsStored() {
    assertThat(seenIn("reply lost"))
        .containsExactly("before", "caught, stored", "before", "after", "calls: 2");
  }

  @Test
  void timeMovesOverTheTimersOfTheFaultAndNoOthers() {
    Patient.CAUGHT.set(0);
    Runs runs = Runs.of(Patient.class);
    runs.assertAllPassed();
    assertThat(Patient.CAUGHT).as("a refusal and a lost reply, but no crash").hasValue(2);
    assertThat(runs.names).contains("refused: apply ConfigMap shop/cart", "late informer: secrets");
  }

  @Test
  void whatIsLeftFailingIsTheCause() {
    Scenario.mended = false;
    String fault = "refused: patch Order shop/cart #2";
    assertThat(
            Runs.ofFault(BuggyReconcilers.CannotRepeatItsFinalizer.class, fault).failed.get(fault))
        .cause()
        .hasMessage("There is no such database.");
  }

  @Test
  void applicationRecoversWhileTheTestPolls() {
    Scenario.mended = true;
    Runs runs = Runs.of(Polling.class);
    runs.assertAllPassed();
    assertThat(runs.names)
        .contains("crash after: apply ConfigMap shop/cart", "late informer: orders");
  }
}
