package io.github.kubeinformer;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaCall;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasOwner;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.Exchange;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.watch.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

  private static final String ROOT = "io.github.kubeinformer";
  private static final String INTERNAL = ROOT + ".internal.";
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages(ROOT);

  private static String layerOf(JavaClass type) {
    return type.getPackageName().replaceFirst("^" + ROOT + ".internal.", "");
  }

  @Test
  void eachPackageUsesOnlyThoseAboveItInTheManualsTable() throws IOException {
    String manual = Files.readString(Path.of("../docs/architecture.md"));
    List<String> layers =
        Pattern.compile("(?m)^\\| `([a-z.]+)` \\|")
            .matcher(manual.substring(manual.indexOf("| Package under")))
            .results()
            .map(row -> row.group(1))
            .toList();

    assertThat(SOURCE.that(JavaClass.Predicates.resideInAPackage(INTERNAL + ".")))
        .isNotEmpty()
        .allSatisfy(
            type -> {
              assertThat(layers).contains(layerOf(type));
              assertThat(type.getDirectDependenciesFromSelf())
                  .map(dependency -> dependency.getTargetClass().getBaseComponentType())
                  .filteredOn(used -> used.getPackageName().startsWith(INTERNAL))
                  .as(type.getName())
                  .allMatch(used -> layers.indexOf(layerOf(used)) <= layers.indexOf(layerOf(type)));
            });
  }

  @Test
  void clusterIsAValueThatAnInformerIsGiven() {
    noClasses()
        .that()
        .resideInAnyPackage(INTERNAL + "informer..", INTERNAL + "delivery..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.fabric8.kubernetes.client..")
        .orShould()
        .callConstructorWhere(
            JavaCall.Predicates.target(
                HasOwner.Predicates.With.owner(JavaClass.Predicates.equivalentTo(Cluster.class))))
        .check(SOURCE);
  }

  @Test
  void queueKnowsNothingOfKubernetes() {
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + "delivery.queue")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(ROOT, "io.fabric8..")
        .check(SOURCE);
  }

  @Test
  void deliveryKnowsATermOnlyAsAnOwnership() throws IOException {
    assertThat(sources().entrySet())
        .filteredOn(
            source -> source.getKey().toString().matches(".*[/\\\\](delivery|reconcile)[/\\\\].*"))
        .isNotEmpty()
        .allSatisfy(
            source -> assertThat(source.getValue()).doesNotContain("election.Term;", "isLeading"));
  }

  @Test
  void protocolSendsNothingAndSchedulesNothing() {
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + "watch.protocol")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(
            ApiServer.class, Exchange.class, Strand.class, Threads.class, Timer.Alarm.class)
        .orShould()
        .callMethod(Timer.class, "after", Duration.class, Runnable.class)
        .check(SOURCE);
  }

  @Test
  void noClassReadsAnothersFields() {
    fields()
        .that()
        .areDeclaredInClassesThat()
        .resideInAPackage(INTERNAL + ".")
        .and()
        .areNotStatic()
        .and()
        .doNotHaveModifier(JavaModifier.SYNTHETIC)
        .should()
        .bePrivate()
        .check(SOURCE);
  }

  private static Map<Path, String> sources() throws IOException {
    Map<Path, String> sources = new HashMap<>();
    try (Stream<Path> files = Files.walk(Path.of("../core/src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        sources.put(file, Files.readString(file));
      }
    }
    return sources;
  }

  /** Bytecode does not say whose lock a block takes, so this reads the source. */
  @Test
  void noClassTakesAnothersLock() throws IOException {
    assertThat(sources().values())
        .flatMap(
            source ->
                Pattern.compile("synchronized \\((.*)\\) \\{")
                    .matcher(source)
                    .results()
                    .map(block -> block.group(1))
                    .toList())
        .isNotEmpty()
        .allMatch(monitor -> monitor.matches("(\\w+\\.)?this"));
  }

  @Test
  void engineKnowsNothingOfTheContextBootOrMicrometer() {
    noClasses()
        .that()
        .resideInAPackage(ROOT + ".internal..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.springframework.context..",
            "org.springframework.beans..",
            "org.springframework.boot..",
            "io.micrometer..",
            ROOT + ".autoconfigure..")
        .check(SOURCE);
  }

  @Test
  void publicApiStandsAlone() {
    noClasses()
        .that()
        .resideInAPackage(ROOT)
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage(ROOT + ".*..", "org.springframework..")
                .and(
                    DescribedPredicate.not(
                        JavaClass.Predicates.resideInAPackage(INTERNAL + "options"))))
        .check(SOURCE);
  }

  @Test
  void onlyActuateNeedsActuator() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".autoconfigure.actuate")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.springframework.boot.health..",
            "org.springframework.boot.actuate..",
            "io.micrometer..")
        .check(SOURCE);
  }

  @Test
  void fabric8sInformerIsNotUnderneath() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(InformerListener.class)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.fabric8.kubernetes.client.informers..")
        .check(SOURCE);
  }
}
