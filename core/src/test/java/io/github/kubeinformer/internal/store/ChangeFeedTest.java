package io.github.kubeinformer.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.testing.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a subscriber hears as partitions come, go and move. */
class ChangeFeedTest {

  private static final PartitionId NEAR = new PartitionId("local", "ns");
  private static final PartitionId FAR = new PartitionId("east", "ns");

  private final ChangeFeed feed = new ChangeFeed();
  private final List<String> heard = new ArrayList<>();
  private final Store.Listener listener =
      (changes, cause) ->
          changes.forEach(
              change ->
                  heard.add(
                      (change.deleted() ? "-" : change.before() == null ? "+" : "~")
                          + change.key().name()
                          + " "
                          + cause));

  private static Store storeOf(String... names) {
    Store store = new Store(false);
    Stream.of(names).forEach(name -> store.put(Wire.scan(Wire.widget(name, 1))));
    return store;
  }

  @Test
  void partitionThatComesOrGoesBringsItsObjectsOnlyToSubscribersOfItsCluster() {
    feed.subscribeFromNow("east", listener);

    feed.show(NEAR, storeOf("near"));
    feed.show(FAR, storeOf("far"));
    feed.hide("local");
    feed.hide("east");

    assertThat(heard).containsExactly("+far SCOPE_CHANGE", "-far SCOPE_CHANGE");
  }

  @Test
  void partitionAtAnotherVersionBringsOnlyTheDifferences() {
    Store old = storeOf("same", "gone");
    feed.show(NEAR, old);
    feed.subscribeFromNow(InformerId.SEVERAL, listener);

    feed.show(NEAR, storeOf("same", "new"));
    old.put(Wire.scan(Wire.widget("late", 2)));

    assertThat(heard).containsExactly("-gone RELIST", "+new RELIST");
  }

  @Test
  void subscriberThatHasClosedHearsNothing() {
    Store store = storeOf("a");
    feed.show(NEAR, store);

    feed.subscribeFromNow("local", listener).close();
    store.put(Wire.scan(Wire.widget("a", 2)));
    feed.show(NEAR, null);

    assertThat(heard).isEmpty();
  }
}
