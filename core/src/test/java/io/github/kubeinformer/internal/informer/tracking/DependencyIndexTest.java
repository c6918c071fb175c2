package io.github.kubeinformer.internal.informer.tracking;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.testing.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which changes concern which reads. */
class DependencyIndexTest {

  private final Store store = new Store(false);
  private final DependencyIndex index =
      new DependencyIndex(
          new InformerId("widgets", "local"), () -> "Widget", Runnable::run, store::listenFromNow);
  private final List<String> told = new ArrayList<>();
  private final DependencyIndex.Dependent dependent = cause -> told.add(cause.toString());
  private int version;

  private String widget(String name, String labels) {
    return Wire.json(
        "{'metadata':{'namespace':'ns','name':'%s','uid':'%1$s','resourceVersion':'%d','labels':{%s}}}",
        name, ++version, Wire.json(labels));
  }

  private void put(String name, String labels) {
    store.put(Wire.scan(widget(name, labels)));
  }

  @Test
  void readOfAKeyHearsOfThatObjectAloneUntilItIsRemoved() {
    DependencyIndex.Dependency dependency =
        index.add(new Read(Selection.Key.of(new ResourceKey("ns", "a")), Lens.OBJECTS), dependent);

    put("a", "");
    put("b", "");
    put("a", "");
    dependency.remove(dependent);
    put("a", "");

    assertThat(told).containsExactly("Widget ns/a appeared", "Widget ns/a changed");
  }

  @Test
  void readOfKeysHearsOfNoUpdate() {
    index.add(new Read(Selection.ALL, Lens.KEYS), dependent);

    put("a", "");
    put("a", "");
    store.remove(Wire.scan(widget("a", "")));

    assertThat(told).containsExactly("Widget ns/a appeared", "Widget ns/a went");
  }

  @ParameterizedTest
  @ValueSource(strings = {"app=web,site=one", "site in (one,two)", "site=one"})
  void selectorHearsOfObjectsThatMatchedBeforeOrMatchAfter(String selector) {
    index.add(
        new Read(
            new Selection.Labelled("", LabelSelector.parse(selector).toString()), Lens.OBJECTS),
        dependent);

    put("other", "'app':'web','site':'other'");
    put("a", "'app':'web','site':'one'");
    put("a", "'app':'web'");
    put("a", "'app':'web','more':''");

    assertThat(told).containsExactly("Widget ns/a appeared", "Widget ns/a changed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"app=web", "app in (db,web)", "app", ""})
  void selectorOfOneNamespaceHearsOfNoOther(String selector) {
    index.add(new Read(new Selection.Labelled("other", selector), Lens.OBJECTS), dependent);
    put("a", "'app':'web'");
    assertThat(told).isEmpty();

    index.add(new Read(new Selection.Labelled("ns", selector), Lens.OBJECTS), dependent);
    put("a", "'app':'web'");
    assertThat(told).containsExactly("Widget ns/a changed");
  }

  @Test
  void selectorWithSeveralValuesIsFiledUnderEachUntilItIsRemoved() {
    DependencyIndex.Dependency dependency =
        index.add(new Read(new Selection.Labelled("", "app in (db,web)"), Lens.OBJECTS), dependent);
    assertThat(List.of("app=db", "app=web")).map(index::readsFiledUnder).containsExactly(1, 1);

    dependency.remove(dependent);
    assertThat(index.isEmpty()).isTrue();
  }

  @Test
  void dependentIsToldOnceOfAChangeThatConcernsSeveralOfItsReads() {
    index.add(new Read(Selection.ALL, Lens.OBJECTS), dependent);
    index.add(new Read(Selection.ALL, Lens.KEYS), dependent);

    put("a", "");

    assertThat(told).hasSize(1);
  }

  @Test
  void labelThatAllSelectorsShareDoesNotMakeEachOfThemACandidate() {
    List<DependencyIndex.Dependency> all =
        IntStream.range(0, 500)
            .mapToObj(
                i ->
                    index.add(
                        new Read(new Selection.Labelled("", "app=web,site=s" + i), Lens.OBJECTS),
                        dependent))
            .toList();
    assertThat(index.readsFiledUnder("app=web")).isLessThan(2);

    put("first", "'app':'web','site':'s0'");
    put("last", "'app':'web','site':'s499'");
    all.forEach(dependency -> dependency.remove(dependent));
    put("last", "'app':'web','site':'s499'");

    assertThat(told).hasSize(2);
  }
}
