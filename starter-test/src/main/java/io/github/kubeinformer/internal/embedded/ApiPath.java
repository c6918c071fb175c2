package io.github.kubeinformer.internal.embedded;

import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of a request's path. Those that it lacks are empty: with no plural, it is that of a
 * discovery document.
 */
record ApiPath(
    String apiVersion, String namespace, String plural, String name, String subresource) {

  /** A namespace's own subresources look like the collections inside it. */
  private static final Pattern FORM =
      Pattern.compile(
          "/(?:api/(?=v1\\b)|apis/)(v1|[^/]+/[^/]+)"
              + "(?:(?:/namespaces/([^/]+)(?!/status$|/finalize$))?"
              + "/([^/]+)(?:/([^/]+)(?:/(.+))?)?)?/?");

  static Optional<ApiPath> parse(String path) {
    Matcher parts = FORM.matcher(path);
    Function<Integer, String> part = number -> Objects.toString(parts.group(number), "");
    return parts.matches()
        ? Optional.of(
            new ApiPath(part.apply(1), part.apply(2), part.apply(3), part.apply(4), part.apply(5)))
        : Optional.empty();
  }
}
