package io.github.kubeinformer.internal.client.wire;

import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one page of a list, handing on each item as soon as its last byte has come. */
public final class ListReader {

  /**
   * What a page says about its list.
   *
   * @param continueToken empty on the last page
   */
  public record Page(String version, String continueToken) {}

  private final StringMembers metadata =
      new StringMembers(Set.of("resourceVersion", "continue")) {
        @Override
        public void ended() {
          tokens.accept(get("continue"));
        }
      };
  private final Envelope envelope = new Envelope();
  private final JsonScanner scanner = new JsonScanner(this::begin);
  private final ObjectAssembler assembler;
  private final Consumer<ScannedObject> items;
  private final Consumer<String> tokens;
  private boolean begun;
  private boolean hasItems;

  /**
   * {@code tokens} receives the continue token as soon as it is read, which in a built-in
   * resource's list is before the items.
   */
  public ListReader(
      ObjectAssembler assembler, Consumer<ScannedObject> items, Consumer<String> tokens) {
    this.tokens = tokens;
    this.assembler = assembler;
    this.items = items;
  }

  public void feed(byte[] bytes, int from, int to) {
    scanner.feed(bytes, from, to);
  }

  /** Ends the page. Only a whole list passes, so that nothing else is taken for an empty one. */
  public Page finish() {
    if (!begun || !scanner.isBetweenValues()) {
      throw new MalformedResponseException("a list that was cut off");
    }
    if (!hasItems && !envelope.get("kind").endsWith("List")) {
      throw new MalformedResponseException("something other than a list");
    }
    if (metadata.get("resourceVersion").isEmpty()) {
      throw new MalformedResponseException.UnversionedList();
    }
    return new Page(metadata.get("resourceVersion"), metadata.get("continue"));
  }

  private JsonVisitor begin(String key, Bytes rawKey, byte first) {
    if (begun || first != '{') {
      throw new MalformedResponseException("something other than a list");
    }
    begun = true;
    return envelope;
  }

  private final class Envelope extends StringMembers {
    Envelope() {
      super(Set.of("kind"));
    }

    @Override
    public @Nullable JsonVisitor member(String key, Bytes rawKey, byte first) {
      if (key.equals("metadata") && first == '{') {
        return metadata;
      }
      if (key.equals("items") && first != 'n') {
        if (first != '[') {
          throw new MalformedResponseException("a list whose items are not an array");
        }
        hasItems = true;
        return (index, raw, start) -> start == '{' ? assembler.begin(items) : null;
      }
      return super.member(key, rawKey, first);
    }
  }
}
