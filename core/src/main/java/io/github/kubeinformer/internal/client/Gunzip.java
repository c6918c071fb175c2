package io.github.kubeinformer.internal.client;

import io.github.kubeinformer.internal.client.wire.MalformedResponseException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.function.ObjIntConsumer;
import java.util.zip.DataFormatException;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks a gzip stream as its chunks come, which the JDK's GZIPInputStream can do only by blocking
 * a thread. The trailer is passed over: the JSON inside shows whether it is whole. Not thread-safe.
 */
final class Gunzip {
  private static final int LONGEST_HEADER = 4096;

  private final Inflater inflater = new Inflater(true);
  private final byte[] piece = new byte[16 * 1024];

  /** The gzip header so far, or null once all of it has been read. */
  private @Nullable ByteArrayOutputStream header = new ByteArrayOutputStream();

  private boolean closed;

  /**
   * The receiver gets a reused array and the number of bytes in it. The receiver may call {@link
   * #close}.
   */
  void feed(byte[] chunk, ObjIntConsumer<byte[]> receiver) {
    try {
      inflater.setInput(pastHeader(chunk));
      for (int size; !closed && (size = inflater.inflate(piece)) > 0; ) {
        receiver.accept(piece, size);
      }
    } catch (DataFormatException | IOException corrupt) {
      throw new MalformedResponseException("a corrupt gzip stream");
    }
  }

  /** Frees the memory outside the heap. */
  void close() {
    closed = true;
    inflater.end();
  }

  private byte[] pastHeader(byte[] chunk) throws IOException {
    if (header == null) {
      return chunk;
    }
    header.writeBytes(chunk);
    ByteArrayInputStream seen = new ByteArrayInputStream(header.toByteArray());
    try {
      // This reads the header, and no further.
      new GZIPInputStream(seen).close();
      header = null;
    } catch (EOFException unfinished) {
      if (header != null && header.size() > LONGEST_HEADER) {
        throw unfinished;
      }
    }
    return seen.readAllBytes();
  }
}
