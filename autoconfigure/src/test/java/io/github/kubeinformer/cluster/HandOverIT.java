package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.WebApp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a replica delivers, answers and refuses while work changes hands. */
@SideBySide
@Patient
class HandOverIT extends ReplicasCase {
  HandOverIT() throws IOException {}

  @ParameterizedTest
  @EnumSource(Election.class)
  void deletionsBetweenAnOwnersDeathAndItsSuccessorsStartAreDelivered(Election mode) {
    Stream.of("gone", "kept", "remade").forEach(name -> CLUSTER.put(ns, name, "1"));
    try (App dying = App.start(settings(relay.port(), "admin"));
        App successor = start()) {
      List<String> before = handle(dying, mode);
      eventually(() -> assertThat(before).hasSize(3));
      List<String> after = handle(successor, mode);

      relay.setDown(true);
      CLUSTER.delete(ns, "gone");
      CLUSTER.delete(ns, "remade");
      CLUSTER.put(ns, "remade", "2");

      eventually(
          () ->
              assertThat(after)
                  .containsExactlyInAnyOrder(
                      "DELETED gone=1", "ADDED kept=1", "DELETED remade=1", "ADDED remade=2"));
      assertThat(after).containsSubsequence("DELETED remade=1", "ADDED remade=2");
      assertThat(before).hasSize(3);
    }
  }

  @ParameterizedTest
  @EnumSource(Election.class)
  void deletionThatWasFailingAtACleanStopIsDeliveredByTheSuccessor(Election mode) {
    CLUSTER.put(ns, "a", "1");
    try (App first = start();
        App second = start()) {
      List<String> before = new CopyOnWriteArrayList<>();
      informer(first, "configmaps")
          .subscribe(
              mode.options(),
              event -> {
                before.add(describe(event));
                if (event.type() == EventType.DELETED) {
                  throw new IOException("failing on purpose");
                }
              });
      eventually(() -> assertThat(before).contains("ADDED a=1"));
      List<String> after = handle(second, mode);
      CLUSTER.delete(ns, "a");
      eventually(() -> assertThat(before).contains("DELETED a=1"));
      first.close();

      eventually(() -> assertThat(after).containsExactly("DELETED a=1"));
    }
  }

  @ParameterizedTest
  @EnumSource(Election.class)
  void handlerThatMovesToTheOtherModeWaitsUntilTheOldReplicasAreGone(Election from)
      throws Exception {
    CLUSTER.put(ns, "a", "1");
    try (App old = start();
        WebApp next = new WebApp(settings(CLUSTER.port(), "admin"), List.of())) {
      List<String> before = handle(old, from);
      eventually(() -> assertThat(before).hasSize(1));
      List<String> after = handle(next.context, from.other());
      CLUSTER.put(ns, "a", "2");

      throughout(Duration.ofSeconds(4), () -> assertThat(after).isEmpty());
      eventually(
          () ->
              assertThat(health(next))
                  .contains("This replica takes over once", "\"status\":\"UP\""));
      eventually(() -> assertThat(before).containsExactly("ADDED a=1", "UPDATED a=2"));
      old.close();
      eventually(() -> assertThat(after).containsExactly("ADDED a=2"));
    }
  }

  static class Released {
    public static void main(String[] settings) {
      App app = new App(List.of(settings));
      app.registerShutdownHook();
      HandlerOptions options =
          Election.valueOf(app.with().getEnvironment().getProperty("mode")).options();
      app.informer("configmaps").subscribe(options, event -> System.out.println("called"));
    }
  }

  @ParameterizedTest
  @EnumSource(Election.class)
  @EnabledIfEnvironmentVariable(named = "RELEASE_JAR", matches = ".+")
  void handlerThatMovesToTheOtherModeWaitsForAReplicaOfTheReleaseToo(Election from)
      throws Exception {
    CLUSTER.put(ns, "a", "1");
    try (Jvm old =
            Jvm.withLibrary(
                System.getenv("RELEASE_JAR"),
                Released.class,
                "96m",
                settings(CLUSTER.port(), "admin", "mode=" + from));
        App next = start()) {
      eventually(() -> assertThat(old.output()).contains("called"));
      List<String> after = handle(next, from.other());

      throughout(Duration.ofSeconds(4), () -> assertThat(after).isEmpty());
      old.process.destroy();
      eventually(() -> assertThat(after).containsExactly("ADDED a=1"));
    }
  }

  @Test
  void replicasThatHaveBothKindsOfHandlerDoNotExcludeEachOther() {
    CLUSTER.put(ns, "a", "1");
    try (App app = start()) {
      List<String> sharded = handle(app, Election.SHARDS);
      eventually(() -> assertThat(sharded).hasSize(1));
      List<String> leading = handle(app, Election.LEADER);
      eventually(() -> assertThat(leading).hasSize(1));
      try (App other = start()) {
        List<String> otherSharded = handle(other, Election.SHARDS);
        List<String> otherLeading = handle(other, Election.LEADER);
        CLUSTER.put(ns, "b", "1");
        throughout(
            Duration.ofSeconds(4),
            () ->
                assertThat(logs.with("'" + ns + "/shop'"))
                    .noneMatch(line -> line.startsWith("WARN")));
        eventually(
            () -> assertThat(List.of(sharded, leading)).allMatch(calls -> calls.size() == 2));
        assertThat(List.of(otherSharded, otherLeading)).allMatch(List::isEmpty);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Election.class)
  void deploymentThatSharesALeaseWithADifferentOneSaysSoAndNamesTheSetting(Election mode)
      throws Exception {
    CLUSTER.put(ns, "a", "1");
    try (App one = start();
        WebApp other =
            new WebApp(
                settings(
                    CLUSTER.port(), "admin", "informers.watch.configmaps.label-selector=team=blue"),
                List.of())) {
      List<String> calls = handle(one, mode);
      eventually(() -> assertThat(calls).hasSize(1));
      handle(other.context, mode);

      String cure = "give each deployment its own informers.leader-election.lease";
      eventually(() -> assertThat(health(other)).contains("watches other things", cure));
      eventually(
          () ->
              assertThat(logs.with("'" + ns + "/shop'"))
                  .filteredOn(line -> line.contains(cure))
                  .hasSize(1));
    }
  }

  private static boolean ask(App app, Election mode) {
    InformerLeadership leadership = app.getBean(InformerLeadership.class);
    return mode == Election.LEADER
        ? leadership.isLeader()
        : leadership.owns(new ResourceKey("ns", "a"));
  }

  @ParameterizedTest
  @EnumSource(Election.class)
  void firstAnswerIsTrueOnOneReplicaOnlyAndOnTheSuccessorOfADeadOne(Election mode) {
    try (App first = App.start(settings(relay.port(), "admin"));
        App third = start()) {
      assertThat(ask(first, mode)).isTrue();
      try (App second = start()) {
        long asked = System.nanoTime();
        assertThat(ask(second, mode)).isFalse();
        assertThat(Duration.ofNanos(System.nanoTime() - asked))
            .as("short of the limit")
            .isLessThan(Duration.ofSeconds(25));
      }

      relay.setDown(true);
      assertThat(ask(third, mode)).isTrue();
    }
  }

  static class Early {
    final boolean answer;

    Early(InformerLeadership leadership) {
      answer = leadership.isLeader();
    }
  }

  @Test
  void questionWhileBeansAreMadeDoesNotHoldUpTheStartOrSpoilTheNextAnswer() {
    try (App app = new App(settings(CLUSTER.port(), "admin")).with(Early.class)) {
      assertThat(app.getBean(Early.class).answer).isFalse();
      assertThat(ask(app, Election.LEADER)).isTrue();
    }
  }
}
