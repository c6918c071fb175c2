package io.github.kubeinformer.internal.watch;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * The callers who wait for one watch to catch up. A caller is answered only by an attempt that
 * began after it asked, so all callers who ask during one attempt share the next attempt. Confined
 * to the strand.
 */
final class CatchUpWaiters {
  private final Executor strand;
  private final Runnable begin;
  private final List<CompletableFuture<Void>> wanted = new ArrayList<>(0);
  private final List<CompletableFuture<Void>> begun = new ArrayList<>(0);
  private boolean closed;

  CatchUpWaiters(Executor strand, Runnable begin) {
    this.strand = strand;
    this.begin = begin;
  }

  void add(CompletableFuture<Void> done) {
    // A watch that never catches up is asked at every change of leader, so drop the callers who
    // have given up.
    wanted.removeIf(CompletableFuture::isDone);
    wanted.add(done);
    if (closed) {
      close();
    } else {
      beginNext();
    }
  }

  /** Says that the attempt has begun again with a new request, which answers all who have asked. */
  void restarted() {
    if (!wanted.isEmpty()) {
      begun.removeIf(CompletableFuture::isDone);
      begun.addAll(wanted);
      wanted.clear();
    }
  }

  /** Says that the watch has caught up, which answers the callers of the present attempt. */
  void caughtUp() {
    if (!begun.isEmpty()) {
      begun.forEach(done -> done.complete(null));
      begun.clear();
      strand.execute(this::beginNext);
    }
  }

  /** Nobody reads the watch any more, so there is nothing to wait for. */
  void close() {
    closed = true;
    begun.addAll(wanted);
    wanted.clear();
    caughtUp();
  }

  private void beginNext() {
    if (begun.isEmpty() && !wanted.isEmpty()) {
      begun.addAll(wanted);
      wanted.clear();
      begin.run();
    }
  }
}
