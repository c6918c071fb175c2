package io.github.kubeinformer.testing;

import io.fabric8.kubernetes.client.utils.Utils;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** A TCP relay to a loopback port, on which connections can be cut or go silent. */
public final class Relay implements AutoCloseable {

  private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
  private final int target;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicReference<Runnable> trap = new AtomicReference<>();
  private final AtomicLong untilTrap = new AtomicLong();
  private final AtomicInteger toSilence = new AtomicInteger();
  private volatile CompletableFuture<?> moreAllowed = CompletableFuture.completedFuture(null);
  private volatile boolean refusing;
  private volatile CompletableFuture<Void> answersAllowed = CompletableFuture.completedFuture(null);

  public Relay(int target) throws IOException {
    this.target = target;
    daemon(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Returns how many connections the client has not closed. */
  public int connections() {
    return links.size();
  }

  /** Stops forwarding on the open connections, and closes none. */
  public void silence() {
    links.forEach(link -> link.silent = true);
  }

  /** Lets the next connections open, and never answers them. */
  public void silenceNext(int count) {
    toSilence.set(count);
  }

  /** Keeps a connection waiting, if another is open, until the future completes. */
  public void onlyOneUntil(CompletableFuture<?> allowed) {
    moreAllowed = allowed;
  }

  /** Holds back all that the server sends, on new connections too, until the result is run. */
  public Runnable holdAnswers() {
    CompletableFuture<Void> allowed = new CompletableFuture<>();
    answersAllowed = allowed;
    return () -> allowed.complete(null);
  }

  public void cut() {
    links.forEach(Link::close);
  }

  /** Cuts the open connections and, until told otherwise, each new one. */
  public void setDown(boolean down) {
    refusing = down;
    if (down) {
      cut();
    }
  }

  /**
   * Runs the action once so many more bytes have come from the server, holding those back
   * meanwhile.
   */
  public void after(long bytes, Runnable action) {
    untilTrap.set(bytes);
    trap.set(action);
  }

  public boolean hasTrapSprung() {
    return trap.get() == null;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    answersAllowed.complete(null);
    cut();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Link link = new Link(listener.accept());
        if (!links.isEmpty()) {
          moreAllowed.join();
        }
        link.open();
      } catch (IOException closed) {
        continue;
      }
    }
  }

  private static void daemon(Runnable task) {
    Thread thread = new Thread(task, "relay");
    thread.setDaemon(true);
    thread.start();
  }

  private final class Link {
    final Socket client;
    final Socket server = new Socket();
    volatile boolean silent = toSilence.getAndDecrement() > 0;

    Link(Socket client) {
      this.client = client;
    }

    void open() {
      links.add(this);
      try {
        if (refusing) {
          throw new ConnectException();
        }
        server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), target));
        daemon(() -> pump(client, server));
        daemon(() -> pump(server, client));
      } catch (IOException down) {
        close();
      }
    }

    void pump(Socket from, Socket to) {
      byte[] buffer = new byte[16 * 1024];
      try {
        to.setTcpNoDelay(true);
        for (int n = from.getInputStream().read(buffer);
            n >= 0;
            n = from.getInputStream().read(buffer)) {
          Runnable sprung =
              from == server && untilTrap.addAndGet(-n) < 0 ? trap.getAndSet(null) : null;
          if (sprung != null) {
            sprung.run();
          }
          if (from == server) {
            answersAllowed.join();
          }
          if (!silent) {
            to.getOutputStream().write(buffer, 0, n);
          }
        }
      } catch (IOException broken) {
        // The same as a close.
      }
      // A silent connection does not pass on the server's close either.
      if (from == client || !silent) {
        close();
      }
    }

    void close() {
      links.remove(this);
      Utils.closeQuietly(client, server);
    }
  }
}
