package io.github.kubeinformer.internal.watch;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The callers who wait for a list. Only a list that began after they asked answers them. */
final class Relists {
  private final List<CompletableFuture<Void>> wanted = new ArrayList<>(0);
  private final List<CompletableFuture<Void>> begun = new ArrayList<>(0);

  void want(CompletableFuture<Void> done) {
    wanted.add(done);
  }

  boolean areWanted() {
    return !wanted.isEmpty();
  }

  void listBegan() {
    begun.addAll(wanted);
    wanted.clear();
  }

  void listApplied() {
    begun.forEach(done -> done.complete(null));
    begun.clear();
  }
}
