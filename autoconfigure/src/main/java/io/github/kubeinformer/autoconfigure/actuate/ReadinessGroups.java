package io.github.kubeinformer.autoconfigure.actuate;

import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.web.AdditionalPathsMapper;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.boot.health.actuate.endpoint.AdditionalHealthEndpointPath;
import org.springframework.boot.health.actuate.endpoint.HealthEndpointGroup;
import org.springframework.boot.health.actuate.endpoint.HealthEndpointGroups;
import org.springframework.boot.health.actuate.endpoint.HttpCodeStatusMapper;
import org.springframework.boot.health.actuate.endpoint.StatusAggregator;

/** Wraps the application's health groups, and changes the members of the readiness group. */
final class ReadinessGroups implements HealthEndpointGroups, AdditionalPathsMapper {

  static final String CONTRIBUTOR = "informers";
  private static final String READINESS = "readiness";

  private final HealthEndpointGroups groups;
  private final BiPredicate<HealthEndpointGroup, String> membership;

  private ReadinessGroups(
      HealthEndpointGroups groups, BiPredicate<HealthEndpointGroup, String> membership) {
    this.groups = groups;
    this.membership = membership;
  }

  /** Adds the informers to the readiness group. */
  static HealthEndpointGroups joined(HealthEndpointGroups groups) {
    return new ReadinessGroups(
        groups, (group, name) -> name.equals(CONTRIBUTOR) || group.isMember(name));
  }

  /** Leaves the readiness group with the one member that Boot gives it when nothing is set. */
  static HealthEndpointGroups asWithoutInformers(HealthEndpointGroups groups) {
    return new ReadinessGroups(groups, (group, name) -> name.equals("readinessState"));
  }

  @Override
  public HealthEndpointGroup getPrimary() {
    return groups.getPrimary();
  }

  @Override
  public Set<String> getNames() {
    return groups.getNames();
  }

  @Override
  public @Nullable HealthEndpointGroup get(String name) {
    HealthEndpointGroup group = groups.get(name);
    return group != null && name.equals(READINESS) ? new Changed(group, membership) : group;
  }

  @Override
  public @Nullable List<String> getAdditionalPaths(
      EndpointId endpoint, WebServerNamespace namespace) {
    return groups instanceof AdditionalPathsMapper mapper
        ? mapper.getAdditionalPaths(endpoint, namespace)
        : null;
  }

  private record Changed(
      HealthEndpointGroup group, BiPredicate<HealthEndpointGroup, String> membership)
      implements HealthEndpointGroup {
    @Override
    public boolean isMember(String name) {
      return membership.test(group, name);
    }

    @Override
    public boolean showComponents(SecurityContext security) {
      return group.showComponents(security);
    }

    @Override
    public boolean showDetails(SecurityContext security) {
      return group.showDetails(security);
    }

    @Override
    public StatusAggregator getStatusAggregator() {
      return group.getStatusAggregator();
    }

    @Override
    public HttpCodeStatusMapper getHttpCodeStatusMapper() {
      return group.getHttpCodeStatusMapper();
    }

    @Override
    public @Nullable AdditionalHealthEndpointPath getAdditionalPath() {
      return group.getAdditionalPath();
    }
  }
}
