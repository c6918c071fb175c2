package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.wire.ScannedObject;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses what each object of one watch is compressed against. Objects of a kind repeat each other
 * far more than they repeat themselves, and those with one {@code generateName} most of all. So one
 * object with each {@code generateName} is the base, or model, for its siblings, and everything
 * else gets a dictionary of samples. Confined to the watch's strand.
 */
final class Compressor {
  private static final int MOST_MODELS = 256;

  /** A model costs each read a second unpacking, so it has to save this much. */
  private static final double WORTHWHILE = 0.75;

  private final boolean sharing;
  private final Sampler sampler = new Sampler();

  /** By {@code generateName}, the least recently used first. */
  private final Map<String, StoredObject> models = new LinkedHashMap<>(2, 0.75f, true);

  /**
   * {@code sharing} is false for Secrets, because a deleted Secret would stay in memory as the base
   * of others.
   */
  Compressor(boolean sharing) {
    this.sharing = sharing;
  }

  StoredObject compress(@Nullable StoredObject before, ScannedObject object) {
    ResourceKey key = before == null ? object.key() : before.key();
    byte[] json = object.kept();
    boolean shares = sharing && json.length > 0;
    if (!shares || object.generateName().isEmpty() || json.length > Packed.LONGEST_BASE) {
      return alone(key, object, shares);
    }
    StoredObject model = models.get(object.generateName());
    if (model == null && before != null) {
      model = before.model();
    }
    if (model != null && model.key().equals(key)) {
      // An object with no siblings would otherwise keep its own old state in memory as its model.
      return alone(key, object, true);
    }
    if (model != null) {
      Packed packed = Packed.of(json, model.kept());
      if (packed.bytes().length < model.storedBytes() * WORTHWHILE) {
        return new StoredObject(key, object, packed, Sampler.NONE, model);
      }
    }
    StoredObject stored = alone(key, object, true);
    models.put(object.generateName(), stored);
    if (models.size() > MOST_MODELS) {
      models.remove(models.keySet().iterator().next());
    }
    return stored;
  }

  private StoredObject alone(ResourceKey key, ScannedObject object, boolean sampled) {
    byte[] json = object.kept();
    byte[] dictionary = sampler.dictionary();
    Packed packed = Packed.of(json, dictionary);
    if (sampled) {
      sampler.learn(json, packed.bytes().length);
    }
    return new StoredObject(key, object, packed, dictionary, null);
  }
}
