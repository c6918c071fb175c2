package io.github.kubeinformer.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTTP and SOCKS5 proxy that leads to one loopback port, whichever host it is asked for. */
public final class Tunnel implements AutoCloseable {

  private static final Pattern LOGIN = Pattern.compile("(?i)proxy-authorization: Basic (\\S+)");

  /** Each protocol that was used, with the proxy login if there was one. */
  public final Set<String> uses = ConcurrentHashMap.newKeySet();

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  public Tunnel(int target) throws IOException {
    threads.submit(
        () -> {
          while (true) {
            Socket client = listener.accept();
            threads.submit(() -> serve(client, target));
          }
        });
  }

  public int port() {
    return listener.getLocalPort();
  }

  private long serve(Socket client, int target) throws IOException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      DataInputStream in = new DataInputStream(client.getInputStream());
      OutputStream out = client.getOutputStream();
      int first = in.read();
      if (first == 5) {
        socks(in, out);
      } else if (first == 'C') {
        connect(in, out);
      } else {
        return 0;
      }
      threads.submit(() -> server.getInputStream().transferTo(out));
      return in.transferTo(server.getOutputStream());
    }
  }

  private void connect(DataInputStream in, OutputStream out) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      head.append((char) in.readByte());
    }
    Matcher login = LOGIN.matcher(head);
    uses.add(
        login.find()
            ? "http " + new String(Base64.getDecoder().decode(login.group(1)), ISO_8859_1)
            : "http");
    out.write("HTTP/1.1 200 OK\r\n\r\n".getBytes(ISO_8859_1));
  }

  private void socks(DataInputStream in, OutputStream out) throws IOException {
    in.skipNBytes(in.read());
    out.write(new byte[] {5, 0});
    in.skipNBytes(3);
    in.skipNBytes((in.read() == 1 ? 4 : in.read()) + 2);
    uses.add("socks5");
    out.write(new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0});
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
