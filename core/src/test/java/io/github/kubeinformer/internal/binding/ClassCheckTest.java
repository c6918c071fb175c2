package io.github.kubeinformer.internal.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.testing.Wire;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.OverridingClassLoader;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** A fault of a class is found without any object, and named with its place and its cure. */
class ClassCheckTest {

  @JsonNaming(SnakeCaseStrategy.class)
  record Team(List<String> memberNames) {}

  static class OldNaming extends Holder<Team> {}

  record Sized(@JsonDeserialize(as = Long.class) Number size) {}

  record Deep(Map<String, List<Optional<Sized>>> sizes) {}

  static class OldOnAMember extends Holder<Deep> {}

  @Retention(RetentionPolicy.RUNTIME)
  @JacksonAnnotationsInside
  @JsonNaming(SnakeCaseStrategy.class)
  @interface Snake {}

  @Snake
  interface Named {}

  record Crew(String firstMate) implements Named {}

  static class OldInABundleOfASupertype extends Holder<Crew> {}

  record Free(com.fasterxml.jackson.databind.JsonNode values) {}

  static class OldTree extends Holder<Free> {}

  static class Pair {
    Pair(String left, String right) {}

    Pair(int left, int right) {}
  }

  static class NoCreator extends Holder<Pair> {}

  class Inner extends Holder<String> {}

  sealed interface Shape {}

  record Circle(int radius) implements Shape {}

  record Drawing(List<Shape> shapes) {}

  static class NoTypeInfo extends Holder<Drawing> {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  interface Open {}

  static class NoSubtypes extends Holder<Open> {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  sealed interface Choice {}

  record Chosen(Pair pair) implements Choice {}

  static class FaultInASubtype extends Holder<Choice> {}

  static class Flat {
    @JsonUnwrapped public Team team;
  }

  static class FaultInAnUnwrapped extends Holder<Flat> {}

  static class Fluent {
    private String image;

    public String image() {
      return image;
    }
  }

  static class NoAccessors extends Holder<Fluent> {}

  static class HiddenStatus extends Holder<String> {
    Circle status;
  }

  static class Flags {
    private boolean isPublic;

    public boolean isPublic() {
      return isPublic;
    }

    public void setPublic(boolean isPublic) {
      this.isPublic = isPublic;
    }
  }

  static class AmbiguousName extends Holder<Flags> {}

  static class FrozenFlags {
    private final boolean isPublic;

    public FrozenFlags(boolean isPublic, int size) {
      this.isPublic = isPublic;
    }

    public boolean isPublic() {
      return isPublic;
    }
  }

  static class AmbiguousGetter extends Holder<FrozenFlags> {}

  record Keyed(Map<Circle, String> byCircle) {}

  static class NoKeyReader extends Holder<Keyed> {}

  static class Throwing extends Holder<String> {
    Throwing() {
      throw new IllegalStateException("no default");
    }
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments(
            OldNaming.class,
            "$Team, at field 'spec', has Jackson 2's"
                + " @com.fasterxml.jackson.databind.annotation.JsonNaming on the class",
            "Use @tools.jackson.databind.annotation.JsonNaming"),
        arguments(OldOnAMember.class, "at field 'spec.sizes'", "JsonDeserialize on member 'size'"),
        arguments(OldInABundleOfASupertype.class, "$Crew", "JsonNaming"),
        arguments(OldTree.class, "'spec.values', belongs to Jackson 2", "tools.jackson.databind"),
        arguments(NoCreator.class, "$Pair, at field 'spec', has no constructor", "@JsonCreator"),
        arguments(Inner.class, "it has no constructor", "static"),
        arguments(NoTypeInfo.class, "$Shape, at field 'spec.shapes', is abstract", "@JsonTypeInfo"),
        arguments(NoSubtypes.class, "is abstract", "@JsonSubTypes"),
        arguments(FaultInASubtype.class, "'spec.pair'", "no constructor"),
        arguments(FaultInAnUnwrapped.class, "$Team", "JsonNaming"),
        arguments(NoAccessors.class, "field 'image' that Jackson cannot see", "getter"),
        arguments(HiddenStatus.class, "field 'status' that Jackson cannot see", "getter"),
        arguments(
            AmbiguousName.class, "'isPublic' whose accessors name it 'public'", "@JsonProperty"),
        arguments(
            AmbiguousGetter.class, "'isPublic' whose accessors name it 'public'", "@JsonProperty"),
        arguments(NoKeyReader.class, "Key deserializer", "$Circle"),
        arguments(Throwing.class, "no default", "Correct the class"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void faultIsRefusedWithItsCause(Class<?> type, String cause, String detail) {
    assertThatThrownBy(() -> Wire.BINDING.check(type))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageStartingWith(type.getName() + " cannot be bound: ")
        .hasMessageContainingAll(cause, detail);
  }

  @Test
  void faultyClassIsNotWrittenEither() {
    assertThatThrownBy(() -> Wire.BINDING.toJson(new OldNaming()))
        .isInstanceOf(TerminalReconcileException.class)
        .hasMessageContaining("JsonNaming");
  }

  @Test
  void oldAnnotationIsFoundWithoutJackson2OnTheClassPath() throws Exception {
    ClassLoader without =
        new OverridingClassLoader(getClass().getClassLoader()) {
          @Override
          public Class<?> loadClass(String name) throws ClassNotFoundException {
            if (name.startsWith("com.fasterxml.jackson.databind.")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name);
          }
        };
    Class<?> team = without.loadClass(Team.class.getName());
    assertThat(team.getAnnotations()).isEmpty();
    assertThat(OldAnnotations.findIgnored(team))
        .contains(new OldAnnotations.Use("JsonNaming", "the class"));
  }

  @JsonNaming(SnakeCaseStrategy.class)
  @tools.jackson.databind.annotation.JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  record BothTeam(List<String> memberNames) {}

  static class Both extends Holder<BothTeam> {}

  @tools.jackson.databind.annotation.JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  interface TeamMixIn {}

  private static <S> S checkedSpec(Binding binding, Class<? extends Holder<S>> type, String spec) {
    binding.check(type);
    return binding.bind(Mappers.TREES.readTree(Wire.json("{'spec':" + spec + "}")), type).getSpec();
  }

  @Test
  void annotationsOfBothGenerationsOrAMixInAreFine() {
    String spec = "{'member_names':['a','b']}";
    assertThat(checkedSpec(Wire.BINDING, Both.class, spec).memberNames()).containsExactly("a", "b");
    Binding mixedIn =
        new Binding(
            new KubernetesSerialization(
                JsonMapper.builder().addMixIn(Team.class, TeamMixIn.class).build(), true));
    assertThat(checkedSpec(mixedIn, OldNaming.class, spec).memberNames()).containsExactly("a", "b");
  }

  @JsonIgnoreProperties("ignoredByName")
  static class Unusual {
    public class Part {
      public int size;
    }

    public Part part;
    public Shape ignoredByName;
    @JsonIgnore public Shape ignored;

    @tools.jackson.databind.annotation.JsonDeserialize(as = Circle.class)
    public Shape refined;

    public Unusual next;
    public Object anything;
    private int cachedHash;

    public Shape getComputed() {
      return refined;
    }
  }

  static class WithUnusual extends Holder<Unusual> {}

  @Test
  void whatJacksonNeverReadsIsNoFault() {
    Unusual spec =
        checkedSpec(
            Wire.BINDING, WithUnusual.class, "{'part':{'size':1},'next':{'refined':{'radius':2}}}");
    assertThat(spec.part.size).isEqualTo(1);
    assertThat(spec.next.refined).isEqualTo(new Circle(2));
  }
}
