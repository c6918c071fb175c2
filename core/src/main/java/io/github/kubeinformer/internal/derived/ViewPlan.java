package io.github.kubeinformer.internal.derived;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.internal.delivery.Delivery;
import io.github.kubeinformer.internal.delivery.DeliveryContext;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.informer.InformerSlice;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import java.util.function.BiConsumer;

/**
 * What a derived view is made of. Its handler makes one delivery from this, and keeps it for life.
 *
 * @param <T> the bound type
 * @param <K> the view's key
 * @param <V> the view's value
 */
record ViewPlan<T extends HasMetadata, K, V>(
    InformerSlice<T> slice,
    BiConsumer<? super T, DerivedView.Sink<K, V>> function,
    DerivedMap<K, V> view,
    ReadTracking tracking,
    boolean isOfStartUp)
    implements HandlerPlan.ViewFactory {

  @Override
  public Delivery make(DeliveryContext context) {
    ViewDelivery<T, K, V> delivery = new ViewDelivery<>(this, context);
    view.setDelivery(delivery);
    return delivery;
  }

  @Override
  public void ended() {
    view.ended();
  }
}
