package io.github.kubeinformer.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.ResourceKey;
import java.lang.reflect.RecordComponent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The additions to released types that break programs, and that japicmp cannot judge. */
class ReleasedTypesTest {

  @ParameterizedTest
  @ValueSource(
      classes = {
        InformerHandler.class,
        InformerIndex.class,
        InformerTest.class,
        AutoConfigureEmbeddedCluster.class
      })
  void everyAttributeHasADefault(Class<?> annotation) {
    assertThat(annotation.getDeclaredMethods())
        .noneMatch(attribute -> attribute.getDefaultValue() == null);
  }

  /** A switch that covers them all has no branch for a new one. */
  @Test
  void enumsGainNoConstant() {
    assertThat(EventType.values())
        .extracting(Enum::name)
        .containsExactly("ADDED", "UPDATED", "DELETED", "RESYNC");
    assertThat(EventCause.values())
        .extracting(Enum::name)
        .containsExactly("INITIAL", "WATCH", "RELIST", "SCOPE_CHANGE", "TIMER");
    assertThat(InformerState.values())
        .extracting(Enum::name)
        .containsExactly("SYNCING", "SYNCED", "STALE", "ABSENT", "STOPPED");
    assertThat(InformerProblem.Stage.values())
        .extracting(Enum::name)
        .containsExactly("DISCOVERY", "LIST", "WATCH");
  }

  /** A record pattern names every component, even if the old constructor is kept. */
  @Test
  void recordsGainNoComponent() {
    assertThat(ResourceKey.class.getRecordComponents())
        .extracting(RecordComponent::getName)
        .containsExactly("namespace", "name");
  }
}
