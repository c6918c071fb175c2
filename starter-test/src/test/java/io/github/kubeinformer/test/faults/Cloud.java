package io.github.kubeinformer.test.faults;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A fake of a system outside the cluster. */
class Cloud {
  final List<String> databases = new CopyOnWriteArrayList<>();

  void create(String name) {
    databases.add(name);
  }

  boolean has(String name) {
    return databases.contains(name);
  }

  void delete(String name) {
    if (!databases.remove(name)) {
      throw new IllegalStateException("There is no such database.");
    }
  }
}
