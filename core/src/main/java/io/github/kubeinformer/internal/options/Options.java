package io.github.kubeinformer.internal.options;

/**
 * The base of the API's immutable options. It lets the engine read their values, through {@link
 * OptionValues}, without getters that users would see.
 *
 * @param <V> the record of values
 */
public abstract class Options<V> {

  private final V values;

  protected Options(V values) {
    this.values = values;
  }

  protected final V values() {
    return values;
  }
}
