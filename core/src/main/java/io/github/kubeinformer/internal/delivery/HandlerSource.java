package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.store.ChangeFeed;
import io.github.kubeinformer.internal.support.Wait;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An informer, as its handlers see it. Each {@code cluster} is the one that a handler is for, or
 * {@link InformerId#SEVERAL} for a whole fleet.
 */
public interface HandlerSource {

  ChangeFeed feed();

  /** Tells whether the feed has all the objects, so that a handler may start. */
  boolean isSynced(String cluster);

  /** Tells whether reads have ever stopped throwing. */
  boolean hasBeenReadable(String cluster);

  /**
   * Tells whether the cache of an object, or with null of the whole set, has not caught up since
   * this replica took over. Takes no lock.
   */
  boolean isBehind(String cluster, @Nullable ObjectId object);

  /** Names the caches that have not synced and, if asked, those that are behind. Takes no lock. */
  List<Wait> waits(String cluster, boolean withThoseBehind);

  /**
   * Says that a handler has come or gone, or that its last call has ended. The caller may hold a
   * queue's lock, so this must not take the control lock.
   */
  void handlersChanged();
}
