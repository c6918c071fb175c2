package io.github.kubeinformer.controlplane;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports for servers that are stopped and started again. */
public final class Ports {

  private Ports() {}

  /** Picks below the ephemeral range, so that no outgoing connection takes it during a restart. */
  public static int free() {

    try (ServerSocket socket =
        new ServerSocket(
            ThreadLocalRandom.current().nextInt(10_000, 32_000),
            1,
            InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (BindException taken) {
      return free();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
