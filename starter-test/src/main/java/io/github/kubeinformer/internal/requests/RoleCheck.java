package io.github.kubeinformer.internal.requests;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.support.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Notes the requests that the test's roles do not allow. They are carried out all the same, so that
 * one run finds every missing rule, and code that swallows a 403 cannot hide one. Thread-safe.
 */
public final class RoleCheck {
  private record Denial(ApiCall call, Access access, boolean inOwnNamespace) {}

  private final @Nullable Roles roles;
  private final Set<Denial> denied = ConcurrentHashMap.newKeySet();

  /** With no roles, everything is allowed. */
  public RoleCheck(@Nullable Roles roles) {
    this.roles = roles;
  }

  void check(ApiCall call, String ownNamespace) {
    if (roles == null) {
      return;
    }
    Access access = Access.of(call);
    // Events about cluster-scoped objects go to "default", even if the application lives elsewhere.
    boolean ofClusterScoped =
        call.isEngines()
            && call.path().resource().equals("events")
            && call.verb().equals("create")
            && call.body().at("/involvedObject/namespace").asString("").isEmpty();
    String own = ofClusterScoped ? "" : ownNamespace;
    Stream.concat(Stream.of(access), followUpTo(call, access).stream())
        .forEach(needed -> check(call, needed, own));
    if (call.isWrite() && !roles.allow(access.withVerb("escalate"), own)) {
      access.grantedBy(call.body()).forEach(granted -> check(call, granted, own));
    }
  }

  /**
   * Returns what the engine asks for after this request on a bad day, which few tests have: it
   * reads an object after a conflict, and counts the repeats of an Event.
   */
  private static Optional<Access> followUpTo(ApiCall call, Access access) {
    if (!call.isEngines()) {
      return Optional.empty();
    } else if (call.path().resource().equals("events")) {
      return Optional.of(access.withVerb("patch"));
    }
    // A create has the object's name only in its body.
    return Optional.of(access.toRead(call.body().at("/metadata/name").asString(access.name())));
  }

  /** A patch or an update that creates its object needs the right to create too. */
  void answered(ApiCall call, String ownNamespace, int code) {
    if (code == 201 && call.path().subresource().isEmpty()) {
      check(call, Access.of(call).withVerb("create"), ownNamespace);
    }
  }

  private void check(ApiCall call, Access access, String ownNamespace) {
    if (roles != null && !roles.allow(access, ownNamespace)) {
      denied.add(new Denial(call, access, access.namespace().equals(ownNamespace)));
    }
  }

  public void forget() {
    denied.clear();
  }

  /**
   * Returns the message for all that was not allowed since {@link #forget}, if anything was that
   * the application cannot do without.
   */
  public Optional<String> verdict(Predicate<ApiCall> dispensable) {
    Map<String, List<Denial>> byPlace =
        denied.stream()
            .filter(it -> !dispensable.test(it.call()))
            .collect(
                Collectors.groupingBy(
                    it -> it.access().rule(List.of()) + where(it),
                    TreeMap::new,
                    Collectors.toList()));
    return byPlace.isEmpty()
        ? Optional.empty()
        : Optional.of(
            byPlace.values().stream()
                .map(this::advice)
                .collect(
                    Collectors.joining(
                        "\n",
                        "The application has made requests that its roles do not allow. Add these"
                            + " rules:\n",
                        "\n"
                            + "A request of the test's own belongs on EmbeddedCluster.client(),"
                            + " which is not checked.")));
  }

  private String advice(List<Denial> alike) {
    Denial first = alike.get(0);
    Set<String> verbs =
        alike.stream().map(it -> it.access().verb()).collect(Collectors.toCollection(TreeSet::new));
    String elsewhere =
        alike.stream()
            .flatMap(it -> requireNonNull(roles).withRuleFor(it.access()).stream())
            .sorted()
            .findFirst()
            .map(role -> ", where the files do not grant " + role)
            .orElse("");
    return "  - " + first.access().rule(verbs) + "  # " + where(first) + elsewhere;
  }

  private static String where(Denial denial) {
    String namespace = denial.access().namespace();
    String place =
        denial.inOwnNamespace()
            ? "the application's own namespace"
            : "namespace " + Text.quoted(namespace);
    return (namespace.isEmpty() ? "cluster-wide" : "in " + place)
        + ObjectId.in(denial.call().cluster());
  }
}
