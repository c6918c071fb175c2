package io.github.kubeinformer.internal.embedded;

import io.fabric8.mockwebserver.http.Response;
import io.fabric8.mockwebserver.http.WebSocket;
import io.fabric8.mockwebserver.http.WebSocketListener;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The embedded server's recent changes, and the watches that hear of them. A watch begins at the
 * version that it asks for, so unlike the mock's own it misses no deletion. Thread-safe.
 */
final class Watches {
  private static final int REMEMBERED = 10_000;

  private record Change(long version, @Nullable Entry before, @Nullable Entry after) {}

  /** Sends may block, and must stay in order. */
  private final ExecutorService sender =
      Executors.newSingleThreadExecutor(
          task -> {
            Thread thread = new Thread(task, "embedded-cluster");
            thread.setDaemon(true);
            return thread;
          });

  // Guarded by this.
  private final Deque<Change> history = new ArrayDeque<>();
  private final Set<Watch> open = new HashSet<>();
  private long forgotten;

  synchronized void changed(long version, @Nullable Entry before, @Nullable Entry after) {
    Change change = new Change(version, before, after);
    history.add(change);
    if (history.size() > REMEMBERED) {
      forgotten = history.remove().version();
    }
    open.forEach(watch -> watch.tell(change));
  }

  /**
   * Returns a watch that first gets the initial objects, and then the changes after the version.
   */
  synchronized WebSocketListener from(
      long version, List<Entry> initial, Query query, boolean bookmarks) {
    Watch watch = new Watch(query, bookmarks);
    if (version < forgotten) {
      watch.send("ERROR", Refusal.status("Failure").put("code", 410));
      return watch;
    }
    initial.forEach(entry -> watch.send("ADDED", query.show(entry)));
    history.stream().filter(change -> change.version() > version).forEach(watch::tell);
    open.add(watch);
    return watch;
  }

  /** Ends the watches of resources that are no longer served. */
  synchronized void endUnless(Predicate<ResourceType> served) {
    for (Watch watch : List.copyOf(open)) {
      if (!served.test(watch.query.type())) {
        open.remove(watch);
        watch.whenOpen(socket -> socket.close(1000, ""));
      }
    }
  }

  synchronized void close() {
    open.clear();
    sender.shutdownNow();
  }

  private final class Watch extends WebSocketListener {
    final Query query;
    private final boolean bookmarks;
    private final List<Consumer<WebSocket>> early = new ArrayList<>();
    private @Nullable WebSocket socket;

    Watch(Query query, boolean bookmarks) {
      this.query = query;
      this.bookmarks = bookmarks;
    }

    void tell(Change change) {
      Entry before = query.matches(change.before()) ? change.before() : null;
      Entry after = query.matches(change.after()) ? change.after() : null;
      if (after != null) {
        send(before == null ? "ADDED" : "MODIFIED", query.show(after));
      } else if (before != null) {
        ObjectNode last = query.show(before);
        last.withObjectProperty("metadata").put("resourceVersion", Long.toString(change.version()));
        send("DELETED", last);
      } else if (bookmarks) {
        // This is how the test learns that an informer has seen everything.
        send("BOOKMARK", query.versioned("", change.version()));
      }
    }

    void send(String type, ObjectNode object) {
      String event =
          JsonMapper.shared().createObjectNode().put("type", type).set("object", object).toString();
      whenOpen(opened -> opened.send(event));
    }

    void whenOpen(Consumer<WebSocket> action) {
      WebSocket opened = socket;
      if (opened == null) {
        early.add(action);
      } else if (!sender.isShutdown()) {
        sender.execute(() -> action.accept(opened));
      }
    }

    @Override
    public void onOpen(WebSocket opened, Response response) {
      synchronized (Watches.this) {
        socket = opened;
        early.forEach(this::whenOpen);
        early.clear();
      }
    }

    @Override
    public void onClosing(WebSocket closing, int code, String reason) {
      onClosed(closing, code, reason);
    }

    @Override
    public void onClosed(WebSocket closed, int code, String reason) {
      synchronized (Watches.this) {
        open.remove(this);
      }
    }
  }
}
