package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.wire.ScannedObject;

/** Where a watch puts what it learns. Called on the watch's strand. */
public interface Sink {

  /** A list that is being gathered, out of readers' sight. It may be dropped at any point. */
  interface Staging {
    void add(ScannedObject object);

    /** Makes this list the whole content. */
    void publish();
  }

  Staging stage();

  void put(ScannedObject object);

  void remove(ScannedObject lastState);

  /** Everything up to this version is applied. Only a list can take the version backwards. */
  void reached(String version, boolean byList);

  void conditionChanged(Condition condition);
}
