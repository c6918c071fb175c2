package io.github.kubeinformer.internal.manifest;

import tools.jackson.databind.JsonNode;

/** One value of a manifest, and the line on which it begins. */
record Document(int line, JsonNode json) {
  /**
   * Says what is wrong on which line. It replaces the parser's exception, whose message would quote
   * text that may be a Secret's.
   */
  static final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int line;

    Malformed(int line, String what) {
      super(what);
      this.line = line;
    }
  }
}
