package io.github.kubeinformer.internal.requests;

import io.github.kubeinformer.internal.support.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/**
 * What a request needs to be allowed.
 *
 * @param namespace empty for the whole cluster
 * @param resource with its subresource, as in {@code pods/log}, or else a path that begins with a
 *     slash
 * @param name empty if the server does not know it when it authorizes the request
 */
record Access(String verb, String group, String resource, String namespace, String name) {
  /** What every cluster lets every account that has logged in do. */
  private static final Pattern OPEN_TO_ALL =
      Pattern.compile(
          "get /(apis?|openapi)(/.*)?|get /(version|healthz|livez|readyz)/?|create"
              + " selfsubject(access|rules)?reviews");

  private static final Pattern ONE_NAME = Pattern.compile("(?:^|,)metadata\\.name==?([^,]+)");

  static Access of(ApiCall call) {
    if (!call.isAboutResource()) {
      return new Access(call.verb(), "", call.url(), "", "");
    }
    ApiPath path = call.path();
    Matcher selected = ONE_NAME.matcher(call.parameters().getOrDefault("fieldSelector", ""));
    boolean selectsByName = List.of("list", "watch").contains(call.verb()) && selected.find();
    // What follows a subresource, such as the path that a proxy is to ask for, needs no right.
    String subresource = path.subresource().replaceFirst("/.*", "");
    return new Access(
        call.verb(),
        path.group(),
        path.plural() + (subresource.isEmpty() ? "" : "/" + subresource),
        // A namespace counts as being in itself.
        path.resource().equals("namespaces") ? path.name() : path.namespace(),
        selectsByName ? selected.group(1) : path.name());
  }

  Access withVerb(String other) {
    return new Access(other, group, resource, namespace, name);
  }

  /** Returns the right to get one object of this resource. */
  Access toRead(String object) {
    return new Access("get", group, resource.replaceFirst("/.*", ""), namespace, object);
  }

  /**
   * Returns the rights that this grants, if it writes a Role or a ClusterRole. The server lets
   * nobody grant what they do not hold.
   */
  Stream<Access> grantedBy(JsonNode role) {
    if (!group.equals("rbac.authorization.k8s.io")) {
      return Stream.empty();
    }
    return role.path("rules")
        .valueStream()
        .flatMap(rule -> texts(rule, "verbs").flatMap(granted -> grantedBy(rule, granted)));
  }

  private Stream<Access> grantedBy(JsonNode rule, String granted) {
    List<Access> all = new ArrayList<>();
    texts(rule, "nonResourceURLs").forEach(url -> all.add(new Access(granted, "", url, "", "")));
    List<String> names =
        rule.path("resourceNames").isEmpty() ? List.of("") : texts(rule, "resourceNames").toList();
    for (String inGroup : texts(rule, "apiGroups").toList()) {
      for (String on : texts(rule, "resources").toList()) {
        names.forEach(one -> all.add(new Access(granted, inGroup, on, namespace, one)));
      }
    }
    return all.stream();
  }

  boolean isOpenToAll() {
    return OPEN_TO_ALL.matcher(verb + " " + resource).matches();
  }

  boolean isAllowedBy(JsonNode rule) {
    if (!has(rule, "verbs", verb, "*")) {
      return false;
    } else if (isPath()) {
      return texts(rule, "nonResourceURLs")
          .anyMatch(
              url ->
                  url.equals(resource)
                      || (url.endsWith("*")
                          && resource.startsWith(url.substring(0, url.length() - 1))));
    }
    return has(rule, "apiGroups", group, "*")
        && has(rule, "resources", resource, "*", resource.replaceFirst("^[^/]+/", "*/"))
        && (rule.path("resourceNames").isEmpty() || has(rule, "resourceNames", name));
  }

  /** Returns a rule in YAML for these verbs on the same resource. */
  String rule(Collection<String> verbs) {
    String what =
        isPath()
            ? "nonResourceURLs: [%s]".formatted(yaml(resource))
            : "apiGroups: [%s], resources: [%s]".formatted(yaml(group), yaml(resource));
    String listed = verbs.stream().map(Access::yaml).collect(Collectors.joining(", "));
    return Text.printable("{%s, verbs: [%s]}".formatted(what, listed));
  }

  /** Quotes all but a plain name. A JSON string is a YAML string. */
  private static String yaml(String text) {
    return text.matches("[a-z/][\\w./-]*") ? text : StringNode.valueOf(text).toString();
  }

  private boolean isPath() {
    return resource.startsWith("/");
  }

  private static boolean has(JsonNode rule, String field, String... any) {
    return texts(rule, field).anyMatch(List.of(any)::contains);
  }

  private static Stream<String> texts(JsonNode rule, String field) {
    return rule.path(field).valueStream().map(text -> text.asString(""));
  }
}
