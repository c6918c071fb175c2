package io.github.kubeinformer.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.internal.store.ChangeFeed;
import io.github.kubeinformer.internal.store.PartitionId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which deletions a leader-only handler gets from the time before its term. */
class MissedDeletionsTest {
  private static final PartitionId ORIGIN = new PartitionId("local", "");

  private final Bench bench = new Bench();
  private final MissedDeletions missed =
      new MissedDeletions(key -> this.leaderSeen, Duration.ofSeconds(3), bench.stats, bench.timer);
  private OptionalLong leaderSeen = OptionalLong.empty();
  private final ChangeFeed feed = new ChangeFeed();

  MissedDeletionsTest() {
    feed.show(ORIGIN, bench.store);
    missed.follow(feed, "local");
  }

  private Delivery beginTerm() {
    Delivery term =
        new EventDelivery<>(
            bench.context(Bench.ALL.leaderOnly()), cluster -> bench.decoder, bench::note);
    term.subscribe(feed, "local", ShardSet.ALL, missed);
    term.resume();
    return term;
  }

  private void end(Delivery term) {
    term.close();
    term.filter().close();
  }

  private void comeAndGo(String name) {
    bench.put(name, 1);
    bench.delete(name);
  }

  private void leaderLivesFor(Duration time) {
    bench.run(time);
    leaderSeen = OptionalLong.of(bench.timer.nanos());
  }

  @Test
  void deletionsComeFromFiveMinutesBeforeTheLeaderWasLastSeenHoweverLongAgoThatIs() {
    comeAndGo("old");
    leaderLivesFor(Duration.ofSeconds(2));
    comeAndGo("recent");
    leaderLivesFor(Duration.ofSeconds(299));
    comeAndGo("unseen");
    bench.run(Duration.ofHours(1));

    beginTerm();
    assertThat(bench.run()).containsExactly("DELETED recent=1", "DELETED unseen=1");
  }

  @Test
  void deletionOfANameInUseAgainIsRepeatedOnlyIfTheLeaderMayHaveBeenGone() {
    comeAndGo("handled");
    bench.put("handled", 2);
    leaderLivesFor(Duration.ofSeconds(4));
    comeAndGo("unseen");
    bench.put("unseen", 2);

    beginTerm();
    assertThat(bench.run())
        .containsExactlyInAnyOrder("ADDED handled=2", "DELETED unseen=1", "ADDED unseen=2")
        .containsSubsequence("DELETED unseen=1", "ADDED unseen=2");
  }

  @Test
  void nextTermOfTheSameReplicaGetsOnlyTheDeletionsThatHadNotSucceeded() {
    Delivery first = beginTerm();
    bench.failWhen(event -> event.key().name().equals("failing"));
    comeAndGo("done");
    comeAndGo("failing");
    assertThat(bench.run()).contains("DELETED done=1", "DELETED failing=1");
    end(first);

    beginTerm();
    assertThat(bench.run()).containsExactly("DELETED failing=1");
  }

  @Test
  void objectThatGoesBeforeItsFirstCallOfATermIsStillDeleted() {
    bench.put("known", 1);
    beginTerm();
    bench.delete("known");

    assertThat(bench.run()).containsExactly("DELETED known=1");
  }

  @Test
  void objectsOfANamespaceThatLeftTheScopeAreDeleted() {
    bench.put("a", 1);
    feed.show(ORIGIN, null);

    beginTerm();
    assertThat(bench.run()).containsExactly("DELETED a=1");
  }

  @Test
  void firstEventsOfATermComeAfterAGap() {
    bench.put("kept", 1);
    comeAndGo("gone");
    List<Boolean> gaps = new ArrayList<>();
    bench.behaviour = event -> gaps.add(event.afterGap());

    beginTerm();
    bench.run();
    bench.put("kept", 2);
    bench.run();
    assertThat(gaps).containsExactly(true, true, false);
  }

  @Test
  void namesThatComeAndGoDoNotPileUpAndTheLossIsCounted() {
    IntStream.range(0, 10_101).forEach(i -> comeAndGo("w" + i));

    beginTerm();
    assertThat(bench.run()).hasSize(10_001).startsWith("DELETED w100=1");
    assertThat(bench.stats.givenUp()).isOne();
  }

  @Test
  void expiredDeletionsAreDroppedWithoutATerm() {
    comeAndGo("old");
    leaderLivesFor(Duration.ofMinutes(6));
    bench.run(Duration.ofMinutes(1));

    leaderSeen = OptionalLong.empty();
    assertThat(missed.owed(any -> true, any -> true)).isEmpty();
    assertThat(bench.timer.next()).isEmpty();
  }
}
