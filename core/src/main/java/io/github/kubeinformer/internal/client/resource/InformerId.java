package io.github.kubeinformer.internal.client.resource;

import io.github.kubeinformer.internal.support.Text;

/** Which informer. A fleet's have one name, and the fleet itself is in {@link #SEVERAL}. */
public record InformerId(String name, String cluster) {
  public static final String SEVERAL = "*";

  /** Returns words such as " in cluster 'east'", or none for the application's own or a fleet. */
  public String place() {
    return cluster.equals(SEVERAL) ? "" : ObjectId.in(cluster);
  }

  @Override
  public String toString() {
    return "Informer " + Text.quoted(name) + place();
  }

  /** Tells whether a cluster's name, or {@link #SEVERAL}, stands for a given cluster. */
  public static boolean covers(String filter, String cluster) {
    return filter.equals(SEVERAL) || filter.equals(cluster);
  }
}
