package io.github.kubeinformer.benchmarks;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A loopback relay to one loopback port, which adds a delay to each round trip. */
final class DelayedLink implements AutoCloseable {
  private static final int PIECE = 64 * 1024;

  /** What one connection may have under way in each direction, as with Linux's largest window. */
  private static final int WINDOW = 6 * 1024 * 1024;

  /** No bytes stand for the end. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Piece(byte[] bytes, long due) {}

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final long oneWay;

  DelayedLink(int serverPort, Duration roundTrip) throws IOException {
    oneWay = roundTrip.toNanos() / 2;
    untilClosed(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
            carry(client, server);
            carry(server, client);
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  private void carry(Socket from, Socket to) throws IOException {
    sockets.add(to);
    to.setTcpNoDelay(true);
    BlockingQueue<Piece> underWay = new LinkedBlockingQueue<>();
    Semaphore room = new Semaphore(WINDOW);
    untilClosed(
        () -> {
          byte[] buffer = new byte[PIECE];
          try {
            for (int size; (size = from.getInputStream().read(buffer)) > 0; ) {
              room.acquire(size);
              underWay.add(new Piece(Arrays.copyOf(buffer, size), System.nanoTime() + oneWay));
            }
          } finally {
            underWay.add(new Piece(new byte[0], 0));
          }
        });
    untilClosed(
        () -> {
          try (to) {
            for (Piece piece = underWay.take(); piece.bytes().length > 0; piece = underWay.take()) {
              TimeUnit.NANOSECONDS.sleep(piece.due() - System.nanoTime());
              to.getOutputStream().write(piece.bytes());
              room.release(piece.bytes().length);
            }
          }
        });
  }

  private interface Work {
    void run() throws IOException, InterruptedException;
  }

  private void untilClosed(Work work) {
    threads.execute(
        () -> {
          try {
            work.run();
          } catch (IOException | InterruptedException closed) {
            return;
          }
        });
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
