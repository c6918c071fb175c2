package io.github.kubeinformer.autoconfigure;

import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.Readiness;
import io.github.kubeinformer.internal.lease.LeaseTerms;
import io.github.kubeinformer.internal.resource.Content;
import io.github.kubeinformer.internal.resource.Scope;
import io.github.kubeinformer.internal.resource.WatchedResource;
import io.github.kubeinformer.internal.text.Mistake;
import io.github.kubeinformer.internal.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * The settings under {@code informers}, checked.
 *
 * @param startupTimeout zero is off
 */
record Settings(
    List<Definition> informers, Duration startupTimeout, LeaseTerms lease, Section client) {

  private static final Duration DEFAULT_STALE_AFTER = Duration.ofMinutes(2);

  static Settings read(Environment environment) {
    Sections sections = new Sections(environment);
    // Checked here, so that a mistake is found even if no informer inherits it.
    Inherited defaults = Inherited.read(sections.defaults, Inherited.BUILT_IN);
    List<Definition> informers = new ArrayList<>();
    sections.entries.forEach((name, entry) -> informers.add(definition(name, entry, defaults)));
    return new Settings(
        List.copyOf(informers),
        sections.root.period("startup-timeout").orElse(Duration.ZERO),
        lease(sections.election, environment.getProperty("spring.application.name", "")),
        sections.client);
  }

  /** The settings that {@code informers.defaults} can supply. */
  private record Inherited(
      Scope scope, Readiness readiness, Duration staleAfter, Duration resync, Duration relist) {
    static final Inherited BUILT_IN =
        new Inherited(
            new Scope.Own(), Readiness.SYNCED, DEFAULT_STALE_AFTER, Duration.ZERO, Duration.ZERO);

    static Inherited read(Section section, Inherited fallback) {
      return new Inherited(
          readScope(section).orElse(fallback.scope()),
          section
              .parse(
                  "readiness",
                  text -> Section.choice(text, Readiness.class, "synced, handled, fresh or ignore"))
              .orElse(fallback.readiness()),
          section.period("stale-after").orElse(fallback.staleAfter()),
          section.period("resync").orElse(fallback.resync()),
          section.period("relist").orElse(fallback.relist()));
    }
  }

  private static Definition definition(String name, Section entry, Inherited defaults) {
    WatchedResource resource = resource(name, entry);
    Inherited own = Inherited.read(entry, defaults);
    Definition.Coverage coverage =
        new Definition.Coverage(
            own.scope(), readScope(entry).isEmpty(), entry.flag("optional").orElse(false));
    Optional<Mistake> conflict = coverage.conflictWith(resource.type());
    if (conflict.isPresent()) {
      throw conflict
          .get()
          .at(entry.name(own.scope() instanceof Scope.Fixed ? "namespaces" : "namespace-selector"));
    }
    Content content =
        Content.of(
            entry.flag("metadata-only").orElse(false),
            entry.flag("keep-managed-fields").orElse(false));
    return new Definition(
        name,
        resource,
        content.isMetadataOnly() ? PartialObjectMetadata.class : resource.model(),
        coverage,
        Definition.Filter.of(
            entry.text("label-selector").orElse(""),
            entry.text("field-selector").orElse(""),
            content,
            entry::name),
        own.readiness(),
        own.staleAfter(),
        own.resync(),
        own.relist(),
        Definition.indexes(
            entry.entries("indexes"), content, index -> entry.name("indexes." + index)));
  }

  private static WatchedResource resource(String name, Section entry) {
    if (entry.text("type").isPresent() && entry.text("resource").isPresent()) {
      throw new Mistake(
          entry.name("type") + " and " + entry.name("resource") + " are both set.",
          "Keep one: a class already says which resource it is.");
    }
    return entry
        .parse("type", className -> WatchedResource.of(load(className)))
        .or(() -> entry.parse("resource", WatchedResource::of))
        .orElseGet(
            () ->
                Mistake.at(
                    entry.name("resource") + " is not set, so the informer's name stands for it",
                    () -> WatchedResource.of(name)));
  }

  private static Class<?> load(String className) {
    try {
      return ClassUtils.forName(className, null);
    } catch (ClassNotFoundException | LinkageError missing) {
      throw new Mistake(
          "There is no class " + Text.quoted(className) + ".",
          "Give a model class with its package, or set 'resource' instead.");
    }
  }

  private static Optional<Scope> readScope(Section section) {
    Optional<Boolean> all = section.flag("all-namespaces");
    Map<String, Scope> chosen = new LinkedHashMap<>();
    section
        .parse("namespaces", Settings::namespaces)
        .ifPresent(scope -> chosen.put("namespaces", scope));
    all.filter(Boolean::booleanValue)
        .ifPresent(yes -> chosen.put("all-namespaces", new Scope.All()));
    section
        .parse("namespace-selector", Scope::selected)
        .ifPresent(scope -> chosen.put("namespace-selector", scope));
    if (chosen.size() > 1) {
      throw new Mistake(
          chosen.keySet().stream().map(section::name).collect(Collectors.joining(" and "))
              + " contradict each other.",
          "Keep one of namespaces, all-namespaces and namespace-selector.");
    }
    return chosen.values().stream().findFirst().or(() -> all.map(no -> new Scope.Own()));
  }

  private static Scope namespaces(String text) {
    String[] names = StringUtils.tokenizeToStringArray(text, ",");
    return Scope.fixed(names.length == 0 ? List.of(text) : List.of(names));
  }

  private static LeaseTerms lease(Section section, String applicationName) {
    LeaseTerms usual = LeaseTerms.DEFAULTS;
    LeaseTerms terms =
        new LeaseTerms(
            section
                .text("lease")
                .orElse(applicationName.strip().toLowerCase(Locale.ROOT).replaceAll("[ _]", "-")),
            section.parse("namespace", Scope::namespace).orElse(""),
            section.period("lease-duration").orElse(usual.leaseDuration()),
            section.period("renew-deadline").orElse(usual.renewDeadline()),
            section.period("retry-period").orElse(usual.retryPeriod()));
    // A Lease records whole seconds, and fabric8's elector needs room for its jitter.
    boolean ordered =
        Duration.ofSeconds(terms.leaseDuration().toSeconds()).compareTo(terms.renewDeadline()) > 0
            && terms.renewDeadline().compareTo(terms.retryPeriod().multipliedBy(2)) >= 0
            && !terms.retryPeriod().isZero();
    if (!ordered) {
      throw new Mistake(
          "The durations under " + section.prefix + " cannot work together.",
          "Make lease-duration, in whole seconds, longer than renew-deadline, and that at least"
              + " twice retry-period. The defaults are 15s, 10s and 1500ms.");
    }
    return terms;
  }
}
