package io.github.kubeinformer.internal.client.resource;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.support.Text;

/** Identifies an object among those of all clusters. */
public record ObjectId(String cluster, ResourceKey key) {

  /** The name of the application's own cluster. */
  public static final String LOCAL = "local";

  /** Returns words such as " in cluster 'east'", or none for the application's own. */
  public static String in(String cluster) {
    return cluster.equals(LOCAL) ? "" : " in cluster " + Text.quoted(cluster);
  }

  /** Returns words for the log. */
  @Override
  public String toString() {
    return Text.quoted(key) + in(cluster);
  }
}
