package io.github.kubeinformer.test.others;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@Import({ClockTest.OwnClock.class, ClockTest.OwnKindOfClock.class})
class ClockTest extends OthersCase {

  private static final ZoneId TOKYO = ZoneId.of("Asia/Tokyo");
  private static final Set<Instant> STARTS = new HashSet<>();

  static class OwnClock {
    @Bean
    @Primary
    Clock wallClock() {
      return Clock.fixed(Instant.EPOCH, TOKYO);
    }
  }

  @Autowired Clock clock;

  @TestBean(name = "fixed")
  Clock fixed;

  @MockitoBean(name = "mock")
  Clock mock;

  @RepeatedTest(2)
  void applicationsClockKeepsItsZoneAndBeginsEachTestAtThePresent() {
    Instant start = clock.instant();
    STARTS.add(start);
    cluster.advance(Duration.ofDays(3));

    assertThat(clock.getZone()).isEqualTo(TOKYO);
    assertThat(clock.instant()).isEqualTo(start.plus(Duration.ofDays(3)));
    assertThat(start).isBetween(Instant.now().minus(Duration.ofHours(1)), Instant.now());
    assertThat(STARTS).hasSize(1);
  }

  @Test
  void objectsAndConditionsAreStampedWithIt() {
    reconcile(
        SHARDED.withCondition("Ready"), (it, run) -> {}, (it, run) -> run.notReady("Busy", ""));
    cluster.advance(Duration.ofDays(1));
    String created = clock.instant().toString();
    HasMetadata shelf = put("Shelf", "a", "spec: {}");
    cluster.advance(Duration.ofDays(1));
    cluster.delete(shelf);

    assertThat(shelf.getMetadata().getCreationTimestamp()).isEqualTo(created);
    assertThat(stored("a", "/metadata/deletionTimestamp").asString())
        .isEqualTo(stored("a", "/status/conditions/0/lastTransitionTime").asString())
        .isEqualTo(clock.instant().toString());
  }

  static class OwnKindOfClock {
    @Bean
    Stopped stopped() {
      return new Stopped();
    }
  }

  static class Stopped implements InstantSource {
    @Override
    public Instant instant() {
      return Instant.EPOCH;
    }
  }

  @Test
  void mockAndBeanOfAnotherTypeAreLeftAlone(@Autowired Stopped stopped) {
    assertThat(stopped.instant()).isEqualTo(Instant.EPOCH);
    assertThat(fixed.instant()).isEqualTo(Instant.EPOCH);
    assertThat(mock.instant()).isNull();
  }

  static Clock fixed() {
    return Clock.fixed(Instant.EPOCH, TOKYO);
  }
}
