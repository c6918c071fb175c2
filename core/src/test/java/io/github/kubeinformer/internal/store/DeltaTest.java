package io.github.kubeinformer.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class DeltaTest {

  /** Made of a few words, so that copies overlap, jump, and run from the base into the object. */
  @Provide
  Arbitrary<byte[]> texts() {
    return Arbitraries.oneOf(
            Arbitraries.of("a", "aaaaaaaaa", "abcabc", "\"name\":\"é\",", "x".repeat(200)),
            Arbitraries.strings().ofMaxLength(12))
        .list()
        .ofMaxSize(40)
        .map(words -> String.join("", words).getBytes(UTF_8));
  }

  @Property(tries = 500)
  void anyTextComesBackFromAnyBase(@ForAll("texts") byte[] json, @ForAll("texts") byte[] base) {
    assertThat(Delta.decode(Delta.encode(json, base), base, json.length)).isEqualTo(json);
  }

  @Example
  void onlyAnObjectThatIsLikeItsBaseIsKeptAsADelta() {
    byte[] base = new byte[Packed.LONGEST_BASE];
    new Random(1).nextBytes(base);
    byte[] like = Arrays.copyOfRange(base, 3, base.length);
    like[1000]++;
    byte[] unlike = new byte[base.length];
    new Random(2).nextBytes(unlike);

    Packed packed = Packed.of(like, base);

    assertThat(packed.delta()).isTrue();
    assertThat(packed.bytes()).hasSizeLessThan(30);
    assertThat(Delta.decode(packed.bytes(), base, like.length)).isEqualTo(like);
    assertThat(Packed.of(unlike, base).delta()).isFalse();
  }
}
