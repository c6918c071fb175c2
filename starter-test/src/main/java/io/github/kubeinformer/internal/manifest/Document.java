package io.github.kubeinformer.internal.manifest;

import tools.jackson.databind.JsonNode;

/** One value of a manifest, and the line on which it begins. */
record Document(int line, JsonNode json) {
  /** A parser's own message would quote the text, which may be a Secret's. */
  static final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int line;

    Malformed(int line, String what) {
      super(what);
      this.line = line;
    }
  }
}
