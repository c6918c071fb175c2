package io.github.kubeinformer.internal.watch.protocol;

/**
 * What is known of the way to the server.
 *
 * @param buffered something on it holds each answer back until the response ends
 */
public record Route(Transport transport, boolean buffered) {
  static final Route UNKNOWN = new Route(Transport.HTTP, false);

  /** How the server can be watched. */
  public enum Transport {
    /** Streams in bounded memory, and passes proxies that refuse upgrades. */
    HTTP,
    /**
     * A server that answers 400 to a plain watch and has not yet ended one by itself, as fabric8's
     * mock does. It gets no deadline, because the mock forgets deletions between two watches.
     */
    ENDLESS_SOCKET,
    SOCKET
  }

  boolean isEndless() {
    return transport == Transport.ENDLESS_SOCKET;
  }

  Route over(Transport changed) {
    return new Route(changed, buffered);
  }

  Route buffering(boolean changed) {
    return new Route(transport, changed);
  }
}
