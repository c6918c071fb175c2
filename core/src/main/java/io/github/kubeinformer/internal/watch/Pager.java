package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.watch.protocol.Signal;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the pages of one watch's lists. It asks for the next page as soon as its token has come, so
 * that the server makes one page while we take in another. The protocol still hears of the pages
 * one at a time and in order. Confined to the strand.
 */
final class Pager {

  /** Sends the request for one page. */
  interface Requests {
    /** Returns an action that cancels the request. */
    Runnable send(String token, Consumer<String> nextToken, Consumer<Signal> outcome);
  }

  private final Executor strand;
  private final Requests requests;
  private final Consumer<Signal> signals;

  /** The page after the one that the protocol is waiting for. Its items are being staged too. */
  private @Nullable Page ahead;

  Pager(Executor strand, Requests requests, Consumer<Signal> signals) {
    this.strand = strand;
    this.requests = requests;
    this.signals = signals;
  }

  /**
   * Reads one page, and returns an action that cancels it. The next page may be under way by then,
   * so a cancellation must be followed by another read or by {@link #stop}.
   */
  Runnable read(String token) {
    Page page = ahead;
    if (page == null || !page.token.equals(token)) {
      stop();
      page = new Page(token);
    }
    ahead = null;
    page.await();
    return page::cancel;
  }

  void stop() {
    if (ahead != null) {
      ahead.cancel();
      ahead = null;
    }
  }

  private final class Page {
    private final String token;
    private final Runnable hangUp;
    private String nextToken = "";
    private @Nullable Signal outcome;
    private boolean awaited;

    Page(String token) {
      this.token = token;
      this.hangUp = requests.send(token, this::leadsTo, this::ended);
    }

    void await() {
      awaited = true;
      askAhead();
      if (outcome != null) {
        strand.execute(this::report);
      }
    }

    void cancel() {
      awaited = false;
      hangUp.run();
    }

    private void leadsTo(String next) {
      nextToken = next;
      askAhead();
    }

    private void askAhead() {
      if (awaited && ahead == null && !nextToken.isEmpty() && !nextToken.equals(token)) {
        ahead = new Page(nextToken);
      }
    }

    private void ended(Signal how) {
      outcome = how;
      // Cancelling the finished request returns its permit.
      hangUp.run();
      report();
    }

    private void report() {
      if (awaited && outcome != null) {
        signals.accept(outcome);
      }
    }
  }
}
