package io.github.kubeinformer.testing;

import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.Response;
import io.fabric8.mockwebserver.http.WebSocket;
import io.fabric8.mockwebserver.http.WebSocketListener;

/**
 * fabric8's, less a deadlock. When a watch ends during a send, the event loop waits for the sender
 * and the sender for the event loop, so that the server answers nobody for 30 s.
 */
final class CrudDispatcher extends KubernetesCrudDispatcher {

  @Override
  public MockResponse handleWatch(String path) {
    MockResponse response = super.handleWatch(path);
    WebSocketListener watch = response.getWebSocketListener();
    return response.withWebSocketUpgrade(
        new WebSocketListener() {
          @Override
          public void onOpen(WebSocket socket, Response upgrade) {
            watch.onOpen(socket, upgrade);
          }

          @Override
          public void onClosing(WebSocket socket, int code, String reason) {
            watch.onClosing(socket, code, reason);
          }

          @Override
          public void onClosed(WebSocket socket, int code, String reason) {
            withoutWaiting(() -> watch.onClosed(socket, code, reason));
          }

          @Override
          public void onFailure(WebSocket socket, Throwable failure, Response upgrade) {
            withoutWaiting(() -> watch.onFailure(socket, failure, upgrade));
          }
        });
  }

  private static void withoutWaiting(Runnable ending) {
    Thread.currentThread().interrupt();
    try {
      ending.run();
    } finally {
      Thread.interrupted();
    }
  }
}
