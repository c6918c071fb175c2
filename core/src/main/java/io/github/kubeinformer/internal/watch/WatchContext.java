package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.protocol.WatchLength;

/** What the watches of one cluster share. */
record WatchContext(
    ApiServer server,
    RequestPermits permits,
    Probes probes,
    ServerVersion version,
    WatchLength length) {
  WatchContext(ApiServer server, WatchLength length, Threads threads) {
    this(
        server,
        new RequestPermits(threads.timer()),
        new Probes(),
        new ServerVersion(server, threads),
        length);
  }
}
