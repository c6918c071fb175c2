package io.github.kubeinformer.internal.binding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.Nulls;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.testing.Wire;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonPOJOBuilder;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** The classes that people bring give the stored values, and write them back unchanged. */
class BindingTest {

  private static final String POD =
      "{'apiVersion':'v1','kind':'Pod','metadata':{'name':'a'},'spec':{'nodeName':'n','priority':1}}";

  private Binding binding = Wire.BINDING;

  private <T> T read(Class<T> type, String json) {
    binding.check(type);
    return binding.bind(Wire.json(json).getBytes(UTF_8), type);
  }

  private <S> S spec(Class<? extends Holder<S>> type, String spec) {
    return read(type, "{'metadata':{'name':'a'},'spec':" + spec + "}").getSpec();
  }

  /** Also checks that the spec is written as it was stored. */
  private <S> S roundTrip(Class<? extends Holder<S>> type, String spec) {
    Holder<S> object = read(type, "{'metadata':{'name':'a'},'spec':" + spec + "}");
    assertThat(binding.toJson(object).path("spec")).isEqualTo(tree(spec));
    return object.getSpec();
  }

  private static JsonNode tree(String json) {
    return Mappers.TREES.readTree(Wire.json(json));
  }

  record Placed(String nodeName) {}

  @Group("")
  @Version("v1")
  @Kind("Pod")
  @JsonIgnoreProperties(value = "kind", allowGetters = true)
  static class SlimPod implements HasMetadata {
    private ObjectMeta metadata;
    public Placed spec;

    @Override
    public ObjectMeta getMetadata() {
      return metadata;
    }

    @Override
    public void setMetadata(ObjectMeta metadata) {
      this.metadata = metadata;
    }

    @Override
    public void setApiVersion(String version) {}
  }

  @Group("acme.test")
  @Version("v1")
  record Job(ObjectMeta metadata, Placed spec) implements HasMetadata {
    @Override
    public ObjectMeta getMetadata() {
      return metadata;
    }

    @Override
    public void setMetadata(ObjectMeta metadata) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void setApiVersion(String version) {
      throw new UnsupportedOperationException();
    }
  }

  @Test
  void slimClassOfABuiltInKindIsNotReplacedByFabric8s() {
    SlimPod pod = read(SlimPod.class, POD);
    assertThat(pod.spec).isEqualTo(new Placed("n"));
    assertThat(binding.toJson(pod)).isEqualTo(tree(POD.replace(",'priority':1", "")));
    assertThat(binding.bind(tree(POD), SlimPod.class).spec).isEqualTo(pod.spec);
  }

  @Test
  void recordCanBeTheResource() {
    String json =
        "{'apiVersion':'acme.test/v1','kind':'Job','metadata':{'name':'a'},'spec':{'nodeName':'n'}}";
    Job job = read(Job.class, json);
    assertThat(job.getMetadata().getName()).isEqualTo("a");
    assertThat(binding.toJson(job)).isEqualTo(tree(json));
  }

  @Test
  void ourClientKeepsToTheDeclaredClassToo() {
    String json = Wire.json(POD.replace(",'priority':1", ""));
    assertThat(Mappers.defaultSerialization().unmarshal(json, SlimPod.class).spec)
        .isEqualTo(new Placed("n"));
    assertThat(Mappers.defaultSerialization().<HasMetadata>unmarshal(json)).isInstanceOf(Pod.class);
  }

  record Ref(String apiVersion, String kind, String name) implements KubernetesResource {}

  record Refs(Ref one, List<Ref> many, HasMetadata any) implements KubernetesResource {}

  static class WithRefs extends Holder<Refs> {}

  @Test
  void fieldIsOfItsDeclaredClassAndOnlyFabric8sInterfaceIsChosenByKind() {
    String ref = "{'apiVersion':'v1','kind':'Secret','name':'s'}";
    Refs refs = spec(WithRefs.class, "{'one':" + ref + ",'many':[" + ref + "],'any':" + POD + "}");
    assertThat(refs.many())
        .containsExactly(refs.one())
        .containsExactly(new Ref("v1", "Secret", "s"));
    assertThat(refs.any()).isInstanceOf(Pod.class);
  }

  record Bundle(List<HasMetadata> objects) {}

  static class WithBundle extends Holder<Bundle> {}

  @Test
  void embeddedObjectWithNoKindIsAMisfitAndNotAnItemOfAnotherClass() {
    assertThat(spec(WithBundle.class, "{'objects':[" + POD + "]}").objects())
        .hasOnlyElementsOfType(Pod.class)
        .hasSize(1);
    assertThatThrownBy(() -> spec(WithBundle.class, "{'objects':[{'name':'a'}]}"))
        .hasMessageEndingWith("at field 'spec.objects[0]'");
  }

  /** As Lombok's Data, NoArgsConstructor and AllArgsConstructor write it. */
  static class Data {
    private int replicas = 3;
    private boolean xRay;

    @JsonProperty("isPublic")
    private boolean isPublic = true;

    public Data() {}

    public Data(int replicas, boolean xRay, boolean isPublic) {
      this.replicas = replicas;
      this.xRay = xRay;
      this.isPublic = isPublic;
    }

    public int getReplicas() {
      return replicas;
    }

    public void setReplicas(int replicas) {
      this.replicas = replicas;
    }

    public boolean isXRay() {
      return xRay;
    }

    public void setXRay(boolean xRay) {
      this.xRay = xRay;
    }

    public boolean isPublic() {
      return isPublic;
    }

    public void setPublic(boolean isPublic) {
      this.isPublic = isPublic;
    }
  }

  static class WithData extends Holder<Data> {}

  @Test
  void propertyHasTheNameOfItsField() {
    Data data = roundTrip(WithData.class, "{'replicas':1,'xRay':true,'isPublic':false}");
    assertThat(List.of(data.isXRay(), data.isPublic())).containsExactly(true, false);
  }

  @Test
  void initializerAppliesToAFieldThatIsNotStored() {
    assertThat(spec(WithData.class, "{}").getReplicas()).isEqualTo(3);
  }

  /** As Lombok's Value writes it. */
  static final class Value {
    private final String image;
    private final int xSize;

    public Value(String image, int xSize) {
      this.image = image;
      this.xSize = xSize;
    }

    public String getImage() {
      return image;
    }

    public int getXSize() {
      return xSize;
    }
  }

  static class WithValue extends Holder<Value> {}

  @Test
  void immutableClassIsMadeByItsConstructor() {
    assertThat(roundTrip(WithValue.class, "{'image':'i','xSize':2}").getXSize()).isEqualTo(2);
    assertThat(spec(WithValue.class, "{'image':'i'}").getXSize()).isZero();
  }

  @JsonDeserialize(builder = Built.Builder.class)
  static final class Built {
    private String image;

    private Built(Builder from) {
      image = from.image;
    }

    public String getImage() {
      return image;
    }

    @JsonPOJOBuilder(withPrefix = "")
    static class Builder {
      private String image;

      public Builder image(String image) {
        this.image = image;
        return this;
      }

      public Built build() {
        return new Built(this);
      }
    }
  }

  static class WithBuilt extends Holder<Built> {}

  @Test
  void classIsMadeByItsBuilder() {
    assertThat(roundTrip(WithBuilt.class, "{'image':'i'}").getImage()).isEqualTo("i");
  }

  /** As fabric8's generator writes it: 7 with Jackson 2's annotation, which has no effect. */
  @com.fasterxml.jackson.databind.annotation.JsonDeserialize(
      using = com.fasterxml.jackson.databind.JsonDeserializer.None.class)
  @JsonInclude(JsonInclude.Include.NON_NULL)
  static class Generated implements KubernetesResource {
    @JsonProperty("kind")
    @JsonSetter(nulls = Nulls.SKIP)
    private String kind;

    @JsonProperty("xRay")
    @JsonSetter(nulls = Nulls.SKIP)
    private Boolean xRay = false;

    public String getKind() {
      return kind;
    }

    public void setKind(String kind) {
      this.kind = kind;
    }

    public Boolean getXRay() {
      return xRay;
    }

    public void setXRay(Boolean xRay) {
      this.xRay = xRay;
    }
  }

  @JsonDeserialize(using = ValueDeserializer.None.class)
  static class GeneratedForJackson3 extends Generated {}

  static class WithGenerated extends Holder<Generated> {}

  static class WithGeneratedForJackson3 extends Holder<GeneratedForJackson3> {}

  @Test
  void generatedClassesOfBothGenerationsAreRead() {
    String spec = "{'kind':'Secret','xRay':true}";
    assertThat(roundTrip(WithGenerated.class, spec).getXRay()).isTrue();
    assertThat(roundTrip(WithGeneratedForJackson3.class, spec).getXRay()).isTrue();
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
  sealed interface Source extends KubernetesResource {}

  @JsonTypeName("git")
  record Git(String url) implements Source {}

  @JsonTypeName("none")
  record None() implements Source {}

  interface Sink {}

  record Bucket(String bucket) implements Sink {}

  record Topic(String topic) implements Sink {}

  record Pipe(
      Source source,
      Optional<Source> spare,
      @JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION)
          @JsonSubTypes({@JsonSubTypes.Type(Bucket.class), @JsonSubTypes.Type(Topic.class)})
          List<Sink> sinks,
      Map<String, Pipe> branches) {}

  static class WithPipe extends Holder<Pipe> {}

  @Test
  void sealedAndPolymorphicTypesGetTheirSubtypes() {
    assertThat(
            roundTrip(
                WithPipe.class,
                "{'source':{'type':'git','url':'u'},'spare':{'type':'none'},'sinks':[{'topic':'t'},{'bucket':'b'}]}"))
        .isEqualTo(
            new Pipe(
                new Git("u"),
                Optional.of(new None()),
                List.of(new Topic("t"), new Bucket("b")),
                null));
  }

  static class Union {
    public String type;

    @JsonTypeInfo(
        use = JsonTypeInfo.Id.NAME,
        include = JsonTypeInfo.As.EXTERNAL_PROPERTY,
        property = "type")
    @JsonSubTypes({
      @JsonSubTypes.Type(value = Bucket.class, name = "bucket"),
      @JsonSubTypes.Type(value = Topic.class, name = "topic")
    })
    public Sink sink;
  }

  static class WithUnion extends Holder<Union> {}

  static class Inline {
    @JsonUnwrapped public Placed placed;
    public int size;
  }

  static class WithInline extends Holder<Inline> {}

  @Test
  void siblingFieldCanNameTheSubtypeAndFieldsCanBeInline() {
    assertThat(roundTrip(WithUnion.class, "{'type':'topic','sink':{'topic':'t'}}").sink)
        .isEqualTo(new Topic("t"));
    assertThat(roundTrip(WithInline.class, "{'nodeName':'n','size':1}").placed)
        .isEqualTo(new Placed("n"));
  }

  @Test
  void valueThatTheClassCannotHoldIsAMisfitThatIsNotQuoted() {
    assertThatThrownBy(() -> spec(WithPipe.class, "{'source':{'type':'private'}}"))
        .isInstanceOf(ResourceBindingException.class)
        .hasMessage("does not fit " + WithPipe.class.getName() + " at field 'spec.source'")
        .hasNoCause();
    assertThatThrownBy(() -> spec(WithData.class, "{'replicas':1.5}"))
        .hasMessageEndingWith("at field 'spec.replicas'");
  }

  static class Host {
    private final String name;

    public Host(String name) {
      this.name = name;
    }

    @JsonValue
    public String getName() {
      return name;
    }
  }

  static class Port {
    private final String name;

    public Port(String name) {
      this.name = name;
    }

    public String getName() {
      return name;
    }
  }

  record Empty() {}

  record Address(Host host, List<Port> ports, Empty marker) {}

  static class WithAddress extends Holder<Address> {}

  @Test
  void classWithAConstructorForOneValueIsReadFromTextOrFromAnObject() {
    assertThat(roundTrip(WithAddress.class, "{'host':'h','marker':{}}").host().getName())
        .isEqualTo("h");
    assertThat(spec(WithAddress.class, "{'ports':['text',{'name':'object'}]}").ports())
        .map(Port::getName)
        .containsExactly("text", "object");
  }

  record Hours(int from, int to) {}

  record Shop(Hours open, int staff, JSONSchemaProps schema) {}

  static class WithShop extends Holder<Shop> {}

  @Test
  void moduleOfTheSerializationIsUsedWhateverTheDefaultsOfItsMapper() {
    SimpleModule hours =
        new SimpleModule()
            .addDeserializer(
                Hours.class,
                new ValueDeserializer<>() {
                  @Override
                  public Hours deserialize(JsonParser parser, DeserializationContext context) {
                    String[] ends = parser.getString().split("-");
                    return new Hours(Integer.parseInt(ends[0]), Integer.parseInt(ends[1]));
                  }
                });
    binding =
        new Binding(
            new KubernetesSerialization(JsonMapper.builder().addModule(hours).build(), true));
    assertThat(spec(WithShop.class, "{'open':'9-17'}"))
        .isEqualTo(new Shop(new Hours(9, 17), 0, null));
    assertThat(spec(WithData.class, "{}").getReplicas()).isEqualTo(3);
  }

  @Test
  void fabric8sOwnFieldsKeepTheirNames() {
    String spec =
        "{'staff':1,'schema':{'x-kubernetes-list-type':'map','$ref':'r','items':{'type':'string'}}}";
    assertThat(roundTrip(WithShop.class, spec).schema().getXKubernetesListType()).isEqualTo("map");
  }
}
