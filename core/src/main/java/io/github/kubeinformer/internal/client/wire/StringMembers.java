package io.github.kubeinformer.internal.client.wire;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A visitor that remembers some short string members of an object, and passes over the rest. */
class StringMembers implements JsonVisitor {

  private static final int LONGEST = 64 * 1024;

  private final Set<String> wanted;
  private final Map<String, String> found = new HashMap<>(4);
  private final Bytes text = new Bytes();
  private @Nullable String current;

  StringMembers(Set<String> wanted) {
    this.wanted = wanted;
  }

  /** Returns a member's text, or nothing if it has not been seen. */
  final String get(String key) {
    return found.getOrDefault(key, "");
  }

  @Override
  public @Nullable JsonVisitor member(String key, Bytes rawKey, byte first) {
    current = wanted.contains(key) ? key : null;
    text.clear();
    return null;
  }

  @Override
  public final void text(byte[] source, int from, int to) {
    if (current != null) {
      text.add(source, from, to);
      if (text.length() > LONGEST) {
        throw new MalformedResponseException("a '" + current + "' longer than 64 KiB");
      }
    }
  }

  @Override
  public final void textEnded(int depth) {
    if (current != null) {
      found.put(current, text.asString());
    }
  }
}
