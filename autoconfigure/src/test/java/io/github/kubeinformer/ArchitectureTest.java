package io.github.kubeinformer;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaCall;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasOwner;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.Exchange;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.election.Ownership;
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
          .importPackages(ROOT);

  /** What each package under internal may use, beside text and concurrent. */
  private static final Map<String, String> MAY_USE =
      Map.ofEntries(
          Map.entry("text", ""),
          Map.entry("concurrent", ""),
          Map.entry("http", ""),
          Map.entry("kubeconfig", "http"),
          Map.entry("resource", ""),
          Map.entry("dispatch", ""),
          Map.entry("wire", "resource"),
          Map.entry("transport", "http wire"),
          Map.entry("store", "wire"),
          Map.entry("watch", "resource transport"),
          Map.entry("cluster", "resource wire transport watch store"),
          Map.entry("lease", "resource wire transport watch dispatch"),
          Map.entry("subscription", "resource store dispatch lease"),
          Map.entry("tracking", "resource store"),
          Map.entry("informer", "resource watch store tracking cluster dispatch subscription"),
          Map.entry(
              "reconcile",
              "resource wire transport store tracking cluster dispatch lease subscription"
                  + " informer"),
          Map.entry(
              "secrets", "kubeconfig resource store tracking cluster subscription informer engine"),
          Map.entry(
              "engine",
              "resource transport watch store tracking cluster dispatch lease subscription informer"
                  + " reconcile"));

  private static String layerOf(JavaClass type) {
    return type.getPackageName().replaceFirst("^" + ROOT + ".internal.", "");
  }

  @Test
  void eachPackageUsesOnlyThoseBelowIt() {
    assertThat(SOURCE.that(JavaClass.Predicates.resideInAPackage(INTERNAL + ".")))
        .isNotEmpty()
        .allSatisfy(
            type -> {
              assertThat(MAY_USE).containsKey(layerOf(type));
              String allowed = layerOf(type) + " text concurrent " + MAY_USE.get(layerOf(type));
              assertThat(type.getDirectDependenciesFromSelf())
                  .map(dependency -> dependency.getTargetClass().getBaseComponentType())
                  .filteredOn(used -> used.getPackageName().startsWith(INTERNAL))
                  .as(type.getName())
                  .allMatch(used -> List.of(allowed.split(" ")).contains(layerOf(used)));
            });
  }

  @Test
  void clusterIsAValueThatAnInformerIsGiven() {
    noClasses()
        .that()
        .resideInAnyPackage(INTERNAL + "informer", INTERNAL + "subscription", INTERNAL + "engine")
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
  void queueKnowsNothingOfWhatItRuns() {
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + "dispatch")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(ROOT, "io.fabric8..")
        .check(SOURCE);
  }

  @Test
  void whoMayActIsOneQuestion() {
    assertThat(Ownership.class.getDeclaredMethods())
        .filteredOn(method -> !method.isSynthetic())
        .hasSize(1);
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + "subscription")
        .should()
        .callMethod(Leadership.class, "isLeading")
        .check(SOURCE);
  }

  @Test
  void protocolSendsNothingAndSchedulesNothing() {
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + "watch")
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

  @Test
  void manualNamesEveryClassThatHasALock() throws IOException {
    String manual = Files.readString(Path.of("../docs/architecture.md"));
    assertThat(sources().entrySet())
        .filteredOn(source -> source.getValue().contains("synchronized "))
        .map(source -> "`" + source.getKey().getFileName().toString().replace(".java", "`"))
        // A subclass shares its parent's.
        .filteredOn(name -> !name.matches("`(Set|Reconcile)Delivery`"))
        .isNotEmpty()
        .allSatisfy(
            name -> assertThat(manual.substring(manual.indexOf("## Locks"))).contains(name));
  }

  private static Map<Path, String> sources() throws IOException {
    Map<Path, String> sources = new HashMap<>();
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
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
        .dependOnClassesThat()
        .resideInAnyPackage(ROOT + ".*..", "org.springframework..")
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

  @Test
  void packagesHaveNoCycles() {
    slices().matching(ROOT + ".(**)").should().beFreeOfCycles().check(SOURCE);
  }
}
