package io.github.kubeinformer.internal.store;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.testing.Wire;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PartitionIndexesTest {

  @Test
  void concurrentFirstUsesBuildAnIndexOnce() {
    Store store = new Store(false);
    store.put(Wire.scan(Wire.widget("a", 1)));
    Semaphore leave = new Semaphore(0);
    AtomicInteger builds = new AtomicInteger();
    IndexSpec<Index> index =
        new IndexSpec<>(
            () ->
                new Index(
                    object -> {
                      builds.incrementAndGet();
                      leave.acquireUninterruptibly();
                      return List.of("x");
                    }),
            false);
    PartitionIndexes pieces = new PartitionIndexes(store);
    List<Integer> found = new CopyOnWriteArrayList<>();
    List<Thread> readers =
        Stream.generate(() -> new Thread(() -> found.add(pieces.get(index).keys("x").size())))
            .limit(4)
            .toList();

    readers.forEach(Thread::start);
    eventually(
        () -> assertThat(readers).noneMatch(reader -> reader.getState() == Thread.State.RUNNABLE));
    leave.release(4);

    eventually(() -> assertThat(found).containsExactly(1, 1, 1, 1));
    assertThat(builds).hasValue(1);
  }
}
