package io.github.kubeinformer.internal.client.wire;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Follows a sequence of JSON values through chunks that may end at any byte. Visitors choose where
 * to look inside; the rest passes as text, which is checked for structure but never decoded.
 *
 * <p>Jackson's non-blocking parser would decode every token and could not hand back the original
 * bytes, which is where most of a list's CPU time would go.
 */
final class JsonScanner {

  /**
   * A limit on nesting that only bounds this class's own memory. It is far above what an object may
   * have.
   */
  private static final int DEEPEST = 1 << 24;

  private enum State {
    VALUE,
    VALUE_OR_END,
    KEY,
    KEY_OR_END,
    COLON,
    AFTER_VALUE,
    STRING,
    ESCAPE,
    LITERAL
  }

  /** The root visitor, then one for each open container that is being looked into. */
  private final List<JsonVisitor> visitors = new ArrayList<>(6);

  private final BitSet isArray = new BitSet();
  private final Bytes key = new Bytes();
  private State state = State.VALUE;
  private int depth;
  private boolean inKey;

  // A key or a value is being passed on, from this offset of the current chunk.
  private boolean capturing;
  private int mark;
  private int deepest;

  JsonScanner(JsonVisitor root) {
    visitors.add(root);
  }

  boolean isBetweenValues() {
    return depth == 0 && state == State.VALUE;
  }

  void feed(byte[] in, int from, int to) {
    mark = from;
    int i = from;
    while (i < to) {
      switch (state) {
        case STRING -> i = string(in, i, to);
        case ESCAPE -> {
          state = State.STRING;
          i++;
        }
        case LITERAL -> {
          if (isLiteral(in[i])) {
            i++;
          } else {
            valueEnded(in, i);
          }
        }
        default -> punctuation(in, i++);
      }
    }
    if (capturing) {
      pass(in, to);
    }
  }

  private int string(byte[] in, int from, int to) {
    for (int i = from; i < to; i++) {
      byte c = in[i];
      if (c == '"') {
        if (inKey) {
          keyEnded(in, i + 1);
        } else {
          valueEnded(in, i + 1);
        }
        return i + 1;
      } else if (c == '\\') {
        state = State.ESCAPE;
        return i + 1;
      } else if ((c & 0xE0) == 0) {
        throw notJson();
      }
    }
    return to;
  }

  private void punctuation(byte[] in, int i) {
    byte c = in[i];
    if (c == ' ' || c == '\n' || c == '\r' || c == '\t') {
      return;
    }
    switch (state) {
      case COLON -> {
        expect(c == ':');
        state = State.VALUE;
      }
      case AFTER_VALUE -> {
        if (c == ',') {
          state = isArray.get(depth) ? State.VALUE : State.KEY;
        } else {
          close(in, i);
        }
      }
      case KEY, KEY_OR_END -> {
        if (c == '"') {
          keyBegins(i);
        } else {
          expect(state == State.KEY_OR_END);
          close(in, i);
        }
      }
      default -> {
        if (c == ']' && state == State.VALUE_OR_END) {
          close(in, i);
        } else {
          valueBegins(c, i);
        }
      }
    }
  }

  private void keyBegins(int i) {
    state = State.STRING;
    inKey = true;
    if (!capturing) {
      key.clear();
      capturing = true;
      mark = i;
    }
  }

  private void keyEnded(byte[] in, int end) {
    if (isVisited()) {
      pass(in, end);
      capturing = false;
    }
    inKey = false;
    state = State.COLON;
  }

  private void valueBegins(byte c, int i) {
    boolean container = c == '{' || c == '[';
    expect(
        container
            || c == '"'
            || c == '-'
            || (c >= '0' && c <= '9')
            || c == 't'
            || c == 'f'
            || c == 'n');
    if (!capturing) {
      String name = depth == 0 || isArray.get(depth) ? "" : key.asString();
      JsonVisitor inside = visitor().member(name, key, c);
      if (inside != null) {
        visitors.add(inside);
      } else {
        capturing = true;
        mark = i;
        deepest = depth;
      }
    }
    if (container) {
      expect(++depth < DEEPEST);
      deepest = Math.max(deepest, depth);
      isArray.set(depth, c == '[');
      state = c == '[' ? State.VALUE_OR_END : State.KEY_OR_END;
    } else {
      state = c == '"' ? State.STRING : State.LITERAL;
    }
  }

  private void close(byte[] in, int i) {
    expect(in[i] == (isArray.get(depth) ? ']' : '}'));
    depth--;
    if (capturing) {
      valueEnded(in, i + 1);
    } else {
      state = depth == 0 ? State.VALUE : State.AFTER_VALUE;
      visitors.remove(visitors.size() - 1).ended();
    }
  }

  private void valueEnded(byte[] in, int end) {
    state = depth == 0 ? State.VALUE : State.AFTER_VALUE;
    if (isVisited()) {
      pass(in, end);
      capturing = false;
      visitor().textEnded(deepest - depth);
    }
  }

  private void pass(byte[] in, int end) {
    if (inKey && isVisited()) {
      key.add(in, mark, end);
      expect(key.length() <= ObjectAssembler.LARGEST);
    } else {
      visitor().text(in, mark, end);
    }
    mark = end;
  }

  /** Tells whether the innermost open container has a visitor of its own. */
  private boolean isVisited() {
    return depth == visitors.size() - 1;
  }

  private JsonVisitor visitor() {
    return visitors.get(visitors.size() - 1);
  }

  private static boolean isLiteral(byte c) {
    return (c >= '0' && c <= '9')
        || (c >= 'a' && c <= 'z')
        || c == '.'
        || c == '-'
        || c == '+'
        || c == 'E';
  }

  private static void expect(boolean condition) {
    if (!condition) {
      throw notJson();
    }
  }

  private static MalformedResponseException notJson() {
    return new MalformedResponseException("something other than JSON");
  }
}
