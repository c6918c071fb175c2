package io.github.kubeinformer;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {

  private static final String ROOT = "io.github.kubeinformer";
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(ROOT);

  @ParameterizedTest
  @CsvSource({
    "wire, watch store dispatch leader spec runtime",
    "watch, store dispatch leader spec runtime",
    "store, dispatch leader spec runtime",
    "dispatch, watch leader spec runtime",
    "leader, watch store dispatch spec runtime"
  })
  void dataFlowsOneWay(String layer, String later) {
    String[] forbidden =
        Stream.of(later.split(" ")).map(name -> ROOT + ".internal." + name).toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(ROOT + ".internal." + layer)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(forbidden)
        .check(SOURCE);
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
