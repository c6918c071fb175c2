package io.github.kubeinformer.internal.store;

/** Which partition, of which cluster's informer, some objects are in. */
public record PartitionId(String cluster, String partition) {}
