package io.github.kubeinformer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerFilter;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.testing.App;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ReconcilerMethodsTest {

  static class NoObject {
    @InformerReconciler
    void m(Reconciliation run) {}
  }

  static class TakesAnEvent {
    @InformerReconciler
    void m(InformerEvent<ConfigMap> event) {}
  }

  static class Returns {
    @InformerReconciler
    Duration m(ConfigMap one) {
      return Duration.ZERO;
    }
  }

  static class WordyConcurrency {
    @InformerReconciler(concurrency = "${unset}")
    void m(ConfigMap one) {}
  }

  static class LoneFinalizer {
    @InformerFinalizer("acme.com/dns")
    void m(ConfigMap one) {}
  }

  static class NoDomain {
    @InformerReconciler
    void reconcile(ConfigMap one) {}

    @InformerFinalizer("dns")
    void m(ConfigMap one) {}
  }

  static class Hollow {
    @InformerReconciler
    void reconcile(PartialObjectMetadata one) {}

    @InformerFinalizer("acme.com/dns")
    void m(PartialObjectMetadata one) {}
  }

  /** As Kotlin compiles a suspend function. */
  static class Suspending {
    @InformerReconciler
    Object m(ConfigMap one, Continuation<Unit> rest) {
      return Unit.INSTANCE;
    }
  }

  static class LoneFilter {
    @InformerFilter
    boolean m(ConfigMap one) {
      return true;
    }
  }

  static class MuteFilter {
    @InformerFilter
    void m(ConfigMap one) {}
  }

  static class FilterWithARun {
    @InformerReconciler
    void reconcile(ConfigMap one) {}

    @InformerFilter
    boolean m(ConfigMap one, Reconciliation run) {
      return true;
    }
  }

  static class TwoFilters {
    @InformerFilter
    boolean mine(ConfigMap one) {
      return true;
    }

    @InformerFilter
    boolean mineToo(ConfigMap one) {
      return true;
    }
  }

  static class SharedFilter {
    @InformerReconciler
    void make(ConfigMap one) {}

    @InformerReconciler
    void mend(ConfigMap one) {}

    @InformerFilter
    boolean isOurs(ConfigMap one) {
      return true;
    }
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(LoneFilter.class, "Add an @InformerReconciler"),
        arguments(MuteFilter.class, "return boolean"),
        arguments(FilterWithARun.class, "or a filter, Pod."),
        arguments(TwoFilters.class, "Test both conditions in one method."),
        arguments(SharedFilter.class, "Move one of the reconcilers"),
        arguments(NoObject.class, "It takes (Reconciliation). Have it take (Site site)"),
        arguments(TakesAnEvent.class, "It takes (InformerEvent)"),
        arguments(Returns.class, "Return void."),
        arguments(Suspending.class, "Wait inside the method, with runBlocking"),
        arguments(WordyConcurrency.class, "concurrency: '${unset}' is not a whole number."),
        arguments(LoneFinalizer.class, "Add an @InformerReconciler"),
        arguments(NoDomain.class, "'dns' is not a finalizer's name. Write a domain"),
        arguments(Hollow.class, "Remove metadata-only"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void mistakeStopsStartUpWithTheMethodAndTheCure(Class<?> bean, String words) {
    App app =
        new App(
            List.of("informers.client.master-url=http://127.0.0.1:1"),
            "spring.application.name=shop",
            "informers.watch.configmaps=",
            "informers.watch.pods.metadata-only=true");

    assertThatThrownBy(() -> app.with(bean))
        .hasMessageContainingAll(bean.getSimpleName() + ".m", words);
  }
}
