package io.github.kubeinformer.internal.binding;

import java.util.Optional;
import java.util.ServiceLoader;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.ObjectMapper;

/** Finds Jackson's module for Kotlin, which is not a dependency of ours. */
final class Kotlin {

  private static final String MODULE = "tools.jackson.module.kotlin.KotlinModule";

  private Kotlin() {}

  /** Other modules on the class path are left out: they could change how any object is read. */
  static Optional<JacksonModule> module() {
    return ServiceLoader.load(JacksonModule.class, JacksonModule.class.getClassLoader()).stream()
        .filter(provider -> provider.type().getName().equals(MODULE))
        .findFirst()
        .map(ServiceLoader.Provider::get);
  }

  static boolean isKnownTo(ObjectMapper mapper) {
    return mapper.registeredModules().stream()
        .anyMatch(module -> module.getClass().getName().equals(MODULE));
  }
}
