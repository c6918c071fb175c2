package io.github.kubeinformer.internal.requests;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/**
 * The parts of a request's path. Those that it lacks are empty: with no plural, it is that of a
 * discovery document.
 */
public record ApiPath(
    String apiVersion, String namespace, String plural, String name, String subresource) {

  /** A namespace's own subresources look like the collections inside it. */
  private static final Pattern FORM =
      Pattern.compile(
          "/(?:api/(?=v1\\b)|apis/)(v1|[^/]+/[^/]+)"
              + "(?:(?:/namespaces/([^/]+)(?!/status$|/finalize$))?"
              + "/([^/]+)(?:/([^/]+)(?:/(.+))?)?)?/?");

  /** Returns the API group, which is empty for the core group. */
  public String group() {
    return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
  }

  /** Returns the name that kubectl gives the resource, such as {@code deployments.apps}. */
  public String resource() {
    return group().isEmpty() ? plural : plural + "." + group();
  }

  public static Map<String, String> parameters(URI uri) {
    return Stream.of(StringUtils.tokenizeToStringArray(uri.getRawQuery(), "&"))
        .map(pair -> pair.split("=", 2))
        .filter(pair -> pair.length == 2)
        .collect(
            Collectors.toMap(
                pair -> pair[0],
                pair -> URLDecoder.decode(pair[1], UTF_8),
                (first, second) -> first));
  }

  public static Optional<ApiPath> parse(String path) {
    Matcher parts = FORM.matcher(path);
    Function<Integer, String> part = number -> Objects.toString(parts.group(number), "");
    return parts.matches()
        ? Optional.of(
            new ApiPath(part.apply(1), part.apply(2), part.apply(3), part.apply(4), part.apply(5)))
        : Optional.empty();
  }
}
