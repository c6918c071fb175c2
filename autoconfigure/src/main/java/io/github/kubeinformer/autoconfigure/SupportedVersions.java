package io.github.kubeinformer.autoconfigure;

import io.fabric8.kubernetes.client.Version;
import io.github.kubeinformer.internal.support.ConfigurationException;
import org.springframework.boot.SpringBootVersion;

/** Refuses libraries that are too old, before a class or method of theirs is found missing. */
final class SupportedVersions {

  private SupportedVersions() {}

  static void check() {
    require("Spring Boot", SpringBootVersion.getVersion(), 4, "Upgrade the application.");
    require(
        "fabric8's Kubernetes client",
        Version.clientVersion(),
        8,
        "Import io.github.kubeinformer:informer-spring-boot-bom before any other BOM, such as"
            + " Spring Cloud's, and remove any version that you have given fabric8. To find what"
            + " brings the old one: mvn dependency:tree -Dincludes=io.fabric8");
  }

  private static void require(String library, String found, int major, String cure) {
    if (found.matches("[0-" + (major - 1) + "]\\..*")) {
      throw new ConfigurationException(
          "The informer starter needs "
              + library
              + " "
              + major
              + ".0 or later, and found "
              + found
              + ".",
          cure);
    }
  }
}
