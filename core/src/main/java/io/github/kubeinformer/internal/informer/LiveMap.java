package io.github.kubeinformer.internal.informer;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A read-only map that others keep changing. Its sets of keys and of entries are live, and answer
 * {@code contains} with a lookup. Each iteration works on one flat copy.
 *
 * @param <K> the key
 * @param <V> the value
 */
public abstract class LiveMap<K, V> extends AbstractMap<K, V> {

  /**
   * Returns one item for each entry, as of one moment.
   *
   * @param keysOnly whether the items show nothing of the values
   */
  protected abstract <R> List<R> snapshot(boolean keysOnly, BiFunction<K, V, R> item);

  /** A lookup of a key that fails this test throws, but a set simply does not contain it. */
  protected boolean couldHave(@Nullable Object key) {
    return true;
  }

  @Override
  public abstract int size();

  @Override
  public abstract @Nullable V get(@Nullable Object key);

  @Override
  public abstract boolean containsKey(@Nullable Object key);

  /** No value is null, so one lookup is enough, and cannot disagree with a second. */
  @Override
  public @Nullable V getOrDefault(@Nullable Object key, @Nullable V fallback) {
    V value = get(key);
    return value == null ? fallback : value;
  }

  @Override
  public Set<K> keySet() {
    return new LiveSet<>(true, (key, value) -> key, key -> couldHave(key) && containsKey(key));
  }

  @Override
  public Set<Entry<K, V>> entrySet() {
    return new LiveSet<>(
        false,
        Map::entry,
        it ->
            it instanceof Entry<?, ?> entry
                && entry.getValue() != null
                && couldHave(entry.getKey())
                && entry.getValue().equals(get(entry.getKey())));
  }

  @Override
  public Collection<V> values() {
    return Collections.unmodifiableList(snapshot(false, (key, value) -> value));
  }

  /** The inherited bulk methods would take the size and the items at different moments. */
  private final class LiveSet<E> extends AbstractSet<E> {
    private final boolean keysOnly;
    private final BiFunction<K, V, E> item;
    private final Predicate<@Nullable Object> lookUp;

    LiveSet(boolean keysOnly, BiFunction<K, V, E> item, Predicate<@Nullable Object> lookUp) {
      this.keysOnly = keysOnly;
      this.item = item;
      this.lookUp = lookUp;
    }

    private List<E> copy() {
      return Collections.unmodifiableList(snapshot(keysOnly, item));
    }

    @Override
    public boolean contains(@Nullable Object wanted) {
      return lookUp.test(wanted);
    }

    @Override
    public int size() {
      return LiveMap.this.size();
    }

    @Override
    public Iterator<E> iterator() {
      return copy().iterator();
    }

    @Override
    public Spliterator<E> spliterator() {
      return copy().spliterator();
    }

    @Override
    public Object[] toArray() {
      return copy().toArray();
    }

    @Override
    public <A> A[] toArray(A[] array) {
      return copy().toArray(array);
    }
  }
}
