package io.github.kubeinformer.internal.client.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** A growable run of bytes that holds no memory until it is used. */
final class Bytes {

  private static final byte[] NONE = {};
  private static final int KEPT_CAPACITY = 16 * 1024;

  private byte[] array = NONE;
  private int length;

  int length() {
    return length;
  }

  void add(char ascii) {
    reserve(1);
    array[length++] = (byte) ascii;
  }

  void add(byte[] source, int from, int to) {
    reserve(to - from);
    System.arraycopy(source, from, array, length, to - from);
    length += to - from;
  }

  void add(Bytes other) {
    add(other.array, 0, other.length);
  }

  /** Returns the prefix, then the given range of these bytes, then a closing brace. */
  byte[] closeObject(byte[] prefix, int from, int to) {
    byte[] json = Arrays.copyOf(prefix, prefix.length + to - from + 1);
    System.arraycopy(array, from, json, prefix.length, to - from);
    json[json.length - 1] = '}';
    return json;
  }

  void clear() {
    length = 0;
    if (array.length > KEPT_CAPACITY) {
      array = NONE;
    }
  }

  /** Reads these bytes as one JSON value, and gives its text if it is a string, or else nothing. */
  String asString() {
    if (length < 2 || array[0] != '"' || array[length - 1] != '"') {
      return "";
    }
    String plain = new String(array, 1, length - 2, UTF_8);
    try {
      return plain.indexOf('\\') < 0
          ? plain
          : JsonMapper.shared().readValue(array, 0, length, String.class);
    } catch (JacksonException badEscape) {
      throw new MalformedResponseException("a string with a bad escape");
    }
  }

  @Override
  public String toString() {
    return new String(array, 0, length, UTF_8);
  }

  private void reserve(int more) {
    if (length + more > array.length) {
      // Powers of two end exactly at the largest object, so growing never needs more than 24 MiB.
      int rounded =
          Math.min(Integer.highestOneBit(length + more + 31) * 2, ObjectAssembler.LARGEST);
      array = Arrays.copyOf(array, Math.max(length + more, rounded));
    }
  }
}
