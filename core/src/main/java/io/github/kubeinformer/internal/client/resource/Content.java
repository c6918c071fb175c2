package io.github.kubeinformer.internal.client.resource;

/** How much of each object is kept. */
public enum Content {
  WHOLE,
  WHOLE_WITH_MANAGED_FIELDS,
  METADATA,
  METADATA_WITH_MANAGED_FIELDS,

  /**
   * {@link ClusterApi}'s kubeconfigs whole. Any other Secret is kept as an empty object, so that
   * the store still has the keys and versions that the server has.
   */
  CLUSTER_API_KUBECONFIGS;

  public static Content of(boolean metadataOnly, boolean managedFields) {
    if (metadataOnly) {
      return managedFields ? METADATA_WITH_MANAGED_FIELDS : METADATA;
    }
    return managedFields ? WHOLE_WITH_MANAGED_FIELDS : WHOLE;
  }

  public boolean isMetadataOnly() {
    return this == METADATA || this == METADATA_WITH_MANAGED_FIELDS;
  }

  public boolean hasManagedFields() {
    return this == WHOLE_WITH_MANAGED_FIELDS || this == METADATA_WITH_MANAGED_FIELDS;
  }
}
