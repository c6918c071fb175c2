package io.github.kubeinformer.internal.client.kubeconfig;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.PreferHeapByteBufAllocator;
import io.vertx.core.impl.transports.NioTransport;
import io.vertx.core.net.TcpConfig;
import io.vertx.core.transport.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Java's own sockets, with their buffers on the heap. Netty would keep about 3 MB of direct memory
 * for each network thread, and Spring Boot's buildpack allows 10 MB in all. Java's TLS copies every
 * byte to the heap anyway. Loaded only if Vert.x is in use.
 */
final class HeapTransport extends NioTransport implements Transport {
  private static final ByteBufAllocator HEAP =
      new PreferHeapByteBufAllocator(new UnpooledByteBufAllocator(false));

  @Override
  public void configure(TcpConfig config, boolean domainSocket, Bootstrap bootstrap) {
    super.configure(config, domainSocket, bootstrap);
    bootstrap.option(ChannelOption.ALLOCATOR, HEAP);
  }

  @Override
  public String name() {
    return NIO.name();
  }

  @Override
  public boolean available() {
    return true;
  }

  @Override
  public @Nullable Throwable unavailabilityCause() {
    return null;
  }

  @Override
  public NioTransport implementation() {
    return this;
  }
}
