package io.github.kubeinformer.internal.client.wire;

import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads a watch's events, handing on each as soon as its last byte has come. */
public final class EventReader {

  private final JsonScanner scanner = new JsonScanner(this::begin);
  private final ObjectAssembler assembler;
  private final BiConsumer<String, ScannedObject> events;

  /** The receiver gets each event's type and object. */
  public EventReader(ObjectAssembler assembler, BiConsumer<String, ScannedObject> events) {
    this.assembler = assembler;
    this.events = events;
  }

  public void feed(byte[] bytes, int from, int to) {
    scanner.feed(bytes, from, to);
  }

  public boolean isBetweenEvents() {
    return scanner.isBetweenValues();
  }

  private JsonVisitor begin(String key, Bytes rawKey, byte first) {
    if (first != '{') {
      throw new MalformedResponseException("something other than a watch event");
    }
    return new Event();
  }

  private final class Event extends StringMembers {
    private @Nullable ScannedObject object;

    Event() {
      super(Set.of("type"));
    }

    @Override
    public @Nullable JsonVisitor member(String key, Bytes rawKey, byte first) {
      return key.equals("object") && first == '{'
          ? assembler.begin(scanned -> object = scanned)
          : super.member(key, rawKey, first);
    }

    @Override
    public void ended() {
      if (object == null) {
        throw new MalformedResponseException("a watch event with no object");
      }
      events.accept(get("type"), object);
    }
  }
}
