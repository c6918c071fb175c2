package io.github.kubeinformer.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.testing.Deliberate;
import io.github.kubeinformer.testing.Widget;
import java.time.Duration;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** A fabric8 handler is told of a deleted object's last state before its deletion. */
class AdapterTest implements ResourceEventHandler<Widget> {

  private static final Duration HOUR = Duration.ofHours(1);

  private final Bench bench = new Bench();
  private Predicate<String> fails = call -> false;

  @Override
  public void onAdd(Widget added) {
    note("add " + added.getSpec().size());
  }

  @Override
  public void onUpdate(Widget before, Widget after) {
    note("update " + before.getSpec().size() + ">" + after.getSpec().size());
  }

  @Override
  public void onDelete(Widget deleted, boolean finalStateUnknown) {
    note("delete " + deleted.getSpec().size());
  }

  private void note(String call) {
    bench.calls.add(call);
    if (fails.test(call)) {
      throw new Deliberate();
    }
  }

  private void add(HandlerOptions options) {
    bench.subscribe(options, InformerListener.adapt(this));
    bench.put("a", 1);
    assertThat(bench.run()).containsExactly("add 1");
  }

  private void updateAndDelete() {
    bench.put("a", 2);
    bench.delete("a");
  }

  @Test
  void updateThatMergedWithTheDeletionComesFirst() {
    add(Bench.ALL);
    updateAndDelete();
    assertThat(bench.run()).containsExactly("update 1>2", "delete 2");
  }

  @Test
  void newVersionOfTheDeletionItselfIsNoUpdate() {
    add(Bench.ALL);
    bench.delete("a");
    assertThat(bench.run()).containsExactly("delete 1");
  }

  @Test
  void retryOfTheDeletionDoesNotRepeatTheUpdate() {
    add(Bench.ALL);
    updateAndDelete();
    fails = call -> call.startsWith("delete");
    assertThat(bench.run()).containsExactly("update 1>2", "delete 2");
    fails = call -> false;
    assertThat(bench.run(HOUR)).containsExactly("delete 2");
  }

  @Test
  void additionThatFailedComesFirstToo() {
    fails = call -> true;
    add(Bench.ALL);
    fails = call -> false;
    updateAndDelete();
    assertThat(bench.run()).containsExactly("add 2", "delete 2");
  }

  @Test
  void updateThatAlwaysFailsHoldsUpNeitherTheDeletionNorTheNextObjectForLong() {
    add(Bench.ALL);
    fails = call -> call.startsWith("update");
    updateAndDelete();
    bench.put("a", 3);
    assertThat(bench.run(Duration.ofSeconds(3)))
        .hasSize(7)
        .endsWith("update 1>2", "delete 1", "add 3");
    assertThat(bench.stats.failed()).isEqualTo(5);
  }

  @Test
  void additionThatAlwaysFailsStillGetsItsCleanUp() {
    fails = call -> call.startsWith("add");
    add(Bench.ALL);
    bench.delete("a");
    assertThat(bench.run(HOUR)).hasSize(6).endsWith("add 1", "delete 1");
  }

  @Test
  void lastAttemptIsNotSpentOnTheUpdateAlone() {
    add(Bench.ALL.withMaxAttempts(1));
    fails = call -> call.startsWith("update");
    updateAndDelete();
    assertThat(bench.run()).containsExactly("update 1>2", "delete 1");
  }
}
