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
import org.jspecify.annotations.Nullable;

/**
 * Notes the requests that the test's roles do not allow. They are carried out all the same, so that
 * one run finds every missing rule, and code that swallows a 403 cannot hide one. Thread-safe.
 */
public final class RoleCheck {
  private record Denial(ApiCall call, Access access) {}

  private final @Nullable Roles roles;
  private final Set<Denial> denied = ConcurrentHashMap.newKeySet();

  /** With no roles, everything is allowed. */
  public RoleCheck(@Nullable Roles roles) {
    this.roles = roles;
  }

  void check(ApiCall call, String ownNamespace) {
    check(call, Access.of(call), ownNamespace);
  }

  /** A patch or an update that creates its object needs the right to create too. */
  void answered(ApiCall call, String ownNamespace, int code) {
    if (code == 201 && call.path().subresource().isEmpty()) {
      check(call, Access.of(call).withVerb("create"), ownNamespace);
    }
  }

  private void check(ApiCall call, Access access, String ownNamespace) {
    if (roles != null && !roles.allow(access, ownNamespace)) {
      denied.add(new Denial(call, access));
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
    return (namespace.isEmpty() ? "cluster-wide" : "in namespace " + Text.quoted(namespace))
        + ObjectId.in(denial.call().cluster());
  }
}
